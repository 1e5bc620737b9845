package service

import (
	"encoding/json"
	"path"
	"reflect"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"

	"github.com/offprint-dev/offprint/artifact"
)

// Schemas derives JSON Schemas from the operations' types, each when first needed.
type Schemas struct {
	mu       sync.Mutex
	registry huma.Registry
}

func newSchemas() *Schemas { return &Schemas{registry: NewRegistry()} }

// NewRegistry returns an empty registry of schemas, named as the OpenAPI document names them.
func NewRegistry() huma.Registry {
	return huma.NewMapRegistry("#/components/schemas/", func(t reflect.Type, hint string) string {
		name := huma.DefaultSchemaNamer(t, hint)
		for t.Kind() == reflect.Pointer {
			t = t.Elem()
		}
		if pkg := path.Base(t.PkgPath()); pkg != "api" && pkg != "." {
			return pkg + "." + name
		}
		return name
	})
}

func (s *Schemas) validate(t reflect.Type, input []byte) error {
	var value any
	if err := json.Unmarshal(input, &value); err != nil {
		return invalidJSON(err)
	}
	var result huma.ValidateResult
	s.mu.Lock()
	huma.Validate(s.registry, s.registry.Schema(t, true, ""), huma.NewPathBuffer(nil, 0), huma.ModeWriteToServer, value, &result)
	s.mu.Unlock()
	if len(result.Errors) == 0 {
		return nil
	}
	var problems []string
	for _, err := range result.Errors[:min(len(result.Errors), 5)] {
		problem := err.Error()
		if d, ok := err.(huma.ErrorDetailer); ok {
			// Without the value, which may be huge.
			problem = strings.TrimPrefix(d.ErrorDetail().Location+": "+d.ErrorDetail().Message, ": ")
		}
		problems = append(problems, problem)
	}
	return artifact.Errorf(artifact.CodeInvalid, "invalid input: %.500s", strings.Join(problems, "; "))
}

func invalidJSON(err error) error {
	return artifact.Errorf(artifact.CodeInvalid, "the input is not valid JSON for this operation: %w", err)
}
