package mcp

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
)

// Tool describes a tool to the client. Its hints follow from these fields.
type Tool struct {
	Name        string
	Description string
	// Write says that it changes something, here or on the server. A read-only server refuses it.
	Write bool
	// Mixed is for a Write that may only look. A read-only server runs it, so it calls Writable before a change.
	Mixed bool
	// Destructive says that what it changes may be lost.
	Destructive bool
	// Unordered is for a Write that changes no artifact, or waits for long: later writes do not wait for it.
	Unordered bool
}

// Add offers a tool. Its schemas come from In and Out, whose fields' jsonschema tags are their descriptions.
// run may ask the person at any point, and carries on where it was with the answer.
func Add[In, Out any](s *Server, t Tool, run func(context.Context, *Call, In) (Out, error)) {
	input, output := inputSchema[In](), outputShape[Out]()
	resolved := sync.OnceValues(func() (*jsonschema.Resolved, error) { return input.Resolve(nil) })
	hints := &sdk.ToolAnnotations{ReadOnlyHint: !t.Write, DestructiveHint: &t.Destructive}
	s.sdk.AddTool(&sdk.Tool{
		Name: t.Name, Description: t.Description, InputSchema: compact(input), OutputSchema: output, Annotations: hints,
	}, s.handler(t, func(ctx context.Context, c *Call, arguments json.RawMessage) (any, error) {
		if err := c.Writable(); err != nil && t.Write && !t.Mixed {
			return nil, err
		}
		schema, err := resolved()
		if err != nil {
			return nil, err
		}
		var in In
		if err := decode(schema, arguments, &in); err != nil {
			// The validator calls the arguments "root", which is also the name of one.
			return nil, artifact.Errorf(artifact.CodeInvalid, "invalid arguments: %.500s", strings.TrimPrefix(err.Error(), "validating root: ")).
				WithHint("%s takes %s.", t.Name, cmp.Or(strings.Join(slices.Sorted(maps.Keys(input.Properties)), ", "), "no arguments"))
		}
		out, err := run(ctx, c, in)
		fill(reflect.ValueOf(&out))
		return out, err
	}))
}

func decode(schema *jsonschema.Resolved, arguments json.RawMessage, into any) error {
	if len(arguments) == 0 {
		arguments = []byte("{}")
	}
	value := map[string]any{}
	if err := json.Unmarshal(arguments, &value); err != nil {
		return err
	}
	// Models often write null for an argument that they mean to leave out.
	maps.DeleteFunc(value, func(name string, v any) bool { return v == nil && !slices.Contains(schema.Schema().Required, name) })
	if err := schema.Validate(value); err != nil {
		return err
	}
	return json.Unmarshal(arguments, into)
}

// result is a tool's answer. A failure is text alone, since clients hold structured content to the output schema.
func result(out any, err error, images []sdk.Content) *sdk.CallToolResult {
	var text []byte
	if err == nil {
		text, err = encode(out)
	}
	if err != nil {
		text, _ = encode(api.Failure{Error: Advised(err)})
		return &sdk.CallToolResult{IsError: true, Content: []sdk.Content{&sdk.TextContent{Text: string(text)}}}
	}
	return &sdk.CallToolResult{
		StructuredContent: json.RawMessage(text),
		Content:           append([]sdk.Content{&sdk.TextContent{Text: string(text)}}, images...),
	}
}

// encode leaves markup as it is, since an agent reads the text and pays for each escape.
func encode(v any) ([]byte, error) {
	var text bytes.Buffer
	e := json.NewEncoder(&text)
	e.SetEscapeHTML(false)
	err := e.Encode(v)
	return bytes.TrimSpace(text.Bytes()), err
}
