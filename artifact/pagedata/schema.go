package pagedata

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

const draft7 = "http://json-schema.org/draft-07/schema#"

type schema struct {
	text     []byte
	root     any
	resolved *jsonschema.Resolved
	ofArray  bool
	budget   *budget
}

func compile(text []byte, b *budget) (*schema, error) {
	if _, err := decode(newDecoder(text)); err != nil {
		return nil, err
	}
	var parsed jsonschema.Schema
	if json.Unmarshal(text, &parsed) != nil {
		return nil, errors.New("it is not a JSON Schema: a keyword has the wrong type of value")
	}
	switch {
	case strings.Contains(parsed.Schema, "json-schema.org/draft-07/"):
		parsed.Schema = draft7
	case strings.Contains(parsed.Schema, "json-schema.org/draft/2020-12/"):
		parsed.Schema = ""
	case parsed.Schema != "":
		return nil, errors.New("its $schema must be draft 2020-12 or draft-07")
	}
	parsed.ID = "" // so that errors name parts by their paths
	s := &schema{text: text, budget: b, ofArray: parsed.Type == "array"}
	// What is counted and checked is the schema as the library understood it.
	understood, err := json.Marshal(&parsed)
	if err == nil && json.Unmarshal(understood, &s.root) == nil {
		if err := checkRefs(s.root, s.root); err != nil {
			return nil, err
		}
		// With no loader, the library fetches nothing.
		if s.resolved, err = parsed.Resolve(nil); err == nil {
			return s, nil
		}
	}
	return nil, errors.New("it is not a JSON Schema: check its patterns, which are in RE2 syntax, and its anchors")
}

// check takes numbers as floats, as the library does a schema's, or 0.1 would be under a minimum of 0.1.
func (s *schema) check(text []byte) error {
	var value any
	if json.Unmarshal(text, &value) != nil {
		return errors.New("a number is out of range")
	}
	if err := s.budget.spend(s.root, s.root, value, 0); err != nil {
		return err
	}
	if err := s.resolved.Validate(value); err != nil {
		return errors.New(explain(err))
	}
	return nil
}
