package workflow

import (
	"encoding/json"
	"errors"
	"reflect"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/offprint-dev/offprint/internal/jsonref"
)

// schema is the shape that an answer must have.
type schema struct {
	text, canonical string
	ofString        bool
	resolved        *jsonschema.Resolved
}

func compileSchema(text []byte) (*schema, error) {
	var root map[string]any
	if json.Unmarshal(text, &root) != nil {
		return nil, errors.New("it must be an object")
	}
	var parsed jsonschema.Schema
	if err := json.Unmarshal(text, &parsed); err != nil {
		return nil, err
	}
	// The library knows two drafts, each by one spelling.
	if strings.Contains(parsed.Schema, "/draft-0") || parsed.ItemsArray != nil {
		parsed.Schema = "http://json-schema.org/draft-07/schema#"
	} else {
		parsed.Schema = ""
	}
	s := &schema{text: string(text), ofString: parsed.Type == "string"}
	var err error
	if s.resolved, err = parsed.Resolve(nil); err != nil { // with no loader, nothing is fetched
		return nil, err
	}
	if (&cycles{root: root, open: map[uintptr]bool{}}).anywhere(root) {
		return nil, errors.New("a $ref must be a path, as in #/$defs/name, that does not lead straight back to itself")
	}
	s.canonical, err = canonical(text)
	return s, err
}

func (s *schema) check(text string) error {
	var value any
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		return errors.New("it is not valid JSON: " + err.Error())
	}
	return s.resolved.Validate(value)
}

// cycles finds references that apply a schema to the same value without end,
// on which the validator would overflow the stack.
type cycles struct {
	root any
	// open is true for a schema that is being visited, and false once it is found sound.
	open map[uintptr]bool
}

func (c *cycles) anywhere(node any) bool {
	for _, child := range jsonref.Children(node) {
		if c.anywhere(child) {
			return true
		}
	}
	return c.from(node)
}

func (c *cycles) from(node any) bool {
	keywords, ok := node.(map[string]any)
	if !ok {
		return false
	}
	id := reflect.ValueOf(keywords).Pointer()
	if open, seen := c.open[id]; seen {
		return open
	}
	c.open[id] = true
	var next []any
	for keyword, value := range keywords {
		switch keyword {
		case "not", "if", "then", "else":
			next = append(next, value)
		case "allOf", "anyOf", "oneOf", "dependentSchemas", "dependencies":
			next = append(next, jsonref.Children(value)...)
		case "$ref", "$dynamicRef":
			if ref, ok := value.(string); ok {
				next = append(next, c.target(ref, node))
			}
		}
	}
	for _, n := range next {
		if c.from(n) {
			return true
		}
	}
	c.open[id] = false
	return false
}

// target follows a path from the root. Any other reference counts as leading back to self.
func (c *cycles) target(ref string, self any) any {
	if node, _ := jsonref.Follow(c.root, ref); node != nil {
		return node
	}
	return self
}
