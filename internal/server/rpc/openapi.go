package rpc

import (
	"encoding/json"
	"fmt"
	"net/http"
	"reflect"
	"strconv"

	"github.com/danielgtaylor/huma/v2"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/service"
)

// openAPI describes the operation table.
func openAPI(core *service.Core) ([]byte, error) {
	registry := service.NewRegistry()
	content := func(t reflect.Type) map[string]*huma.MediaType {
		if t == reflect.TypeFor[api.Download]() {
			return map[string]*huma.MediaType{artifact.TypeBinary: {}}
		}
		return map[string]*huma.MediaType{artifact.TypeJSON: {Schema: registry.Schema(t, true, "")}}
	}
	document := &huma.OpenAPI{
		OpenAPI: "3.1.0",
		Info:    &huma.Info{Title: "Offprint", Version: strconv.Itoa(api.Level)},
		Components: &huma.Components{
			Schemas:         registry,
			SecuritySchemes: map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}},
		},
	}
	for _, spec := range api.Table() {
		h := core.Handler(spec.Name)
		if h == nil {
			return nil, fmt.Errorf("the operation %s has no handler", spec.Name)
		}
		op := &huma.Operation{
			OperationID: spec.Name, Summary: spec.Summary, Method: http.MethodPost, Path: api.Prefix + spec.Name,
			RequestBody: &huma.RequestBody{Content: content(h.In)},
			Responses: map[string]*huma.Response{
				"200":     {Description: "Done", Content: content(h.Out)},
				"default": {Description: "Failed", Content: content(reflect.TypeFor[api.Failure]())},
			},
			Extensions: map[string]any{"x-role": spec.Role, "x-write": spec.Write},
		}
		if spec.Access != api.Anyone {
			op.Security = []map[string][]string{{"token": {}}}
		}
		if h.Uploads {
			op.RequestBody.Description = "As " + api.UploadType + ": the JSON on one line, then the raw bytes."
			op.RequestBody.Content[api.UploadType] = &huma.MediaType{}
		}
		document.AddOperation(op)
	}
	return json.Marshal(document)
}
