package pagedata

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"github.com/offprint-dev/offprint/artifact/render"
)

const (
	schemaURL  = "offprint:///schema"
	maxReasons = 3
)

type schema struct {
	text     []byte
	root     any
	compiled *jsonschema.Schema
	ofArray  bool
	budget   *budget
}

func compile(text []byte, b *budget) (*schema, error) {
	root, err := decode(newDecoder(text))
	if err == nil {
		err = checkRefs(root, root, true)
	}
	if err != nil {
		return nil, err
	}
	keywords, _ := root.(map[string]any)
	// Draft 4 names parts by "id", which checkRefs cannot tell from a property.
	if draft, _ := keywords["$schema"].(string); strings.Contains(draft, "draft-04") {
		return nil, errors.New("$schema must name draft 6 or later")
	}
	c := jsonschema.NewCompiler()
	c.UseLoader(jsonschema.SchemeURLLoader{}) // the default reads files
	c.AssertFormat()
	s := &schema{text: text, root: root, budget: b, ofArray: keywords["type"] == "array"}
	if err = c.AddResource(schemaURL, root); err == nil {
		s.compiled, err = c.Compile(schemaURL)
	}
	if invalid, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		return nil, fmt.Errorf("it is not a JSON Schema: %s", explain(invalid.Err, func(name string) bool { return render.IsName(strings.TrimPrefix(name, "$")) }))
	}
	if err != nil {
		return nil, errors.New("its $schema is no standard draft, or a pattern or an id in it is malformed")
	}
	return s, nil
}

func (s *schema) check(value any) error {
	if err := s.budget.spend(s.root, s.root, value, 0); err != nil {
		return err
	}
	if err := s.compiled.Validate(value); err != nil {
		return errors.New(explain(err, s.declares))
	}
	return nil
}

// declares reports whether a key is an index, or a name that the schema has too.
func (s *schema) declares(key string) bool {
	return render.IsName(key) && (strings.Trim(key, "0123456789") == "" || strings.Contains(string(s.text), `"`+key+`"`))
}

// explain says which rules failed, and where. The library's own words would quote the value.
func explain(err error, showable func(string) bool) string {
	show := func(names []string) []string {
		names = slices.Clone(names)
		for i, name := range names {
			if !showable(name) {
				names[i] = "*"
			}
		}
		return names
	}
	var reasons []string
	var visit func(*jsonschema.ValidationError)
	visit = func(e *jsonschema.ValidationError) {
		var reason string
		switch k := e.ErrorKind.(type) {
		case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
			for _, cause := range e.Causes {
				visit(cause)
			}
			return
		case *kind.Type:
			reason = fmt.Sprintf("is of type %s, not %s", k.Got, strings.Join(k.Want, " or "))
		case *kind.Required:
			reason = "lacks " + strings.Join(show(k.Missing[:min(len(k.Missing), maxReasons)]), ", ")
		case *kind.AdditionalProperties:
			reason = "has a property that is not declared"
		case *kind.Not:
			reason = "fails the rule not"
		default:
			if reason = "is not allowed"; len(k.KeywordPath()) > 0 {
				reason = "fails the rule " + k.KeywordPath()[0]
			}
		}
		at := "it"
		if len(e.InstanceLocation) > 0 {
			at = fmt.Sprintf("/%.120s", strings.Join(show(e.InstanceLocation), "/"))
		}
		reasons = append(reasons, at+" "+reason)
	}
	if e, ok := errors.AsType[*jsonschema.ValidationError](err); ok {
		visit(e)
	}
	slices.Sort(reasons) // the library walks maps
	reasons = slices.Compact(reasons)
	return strings.Join(reasons[:min(len(reasons), maxReasons)], "; ")
}
