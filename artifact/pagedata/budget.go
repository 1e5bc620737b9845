package pagedata

import (
	"errors"
	"fmt"

	"github.com/offprint-dev/offprint/internal/jsonref"
)

// A few lines of schema can ask for years of checking, and a validator cannot be
// stopped. So the work is counted first, as if every branch of the schema were taken.
const (
	maxSteps     = 5_000_000
	maxRefDepth  = 8 * maxDepth
	bytesPerStep = 32
)

// budget is the steps that a version has left.
type budget int

// spend takes the cost of checking value against node, which is part of root.
func (b *budget) spend(root, node, value any, depth int) error {
	keywords, _ := node.(map[string]any)
	text, _ := value.(string)
	inside := jsonref.Children(value)
	if *b -= budget(1 + len(keywords) + len(inside) + quoting(keywords, value)*(depth+1)/bytesPerStep); *b < 0 {
		return fmt.Errorf("checking it goes over the limit of %d steps a version", maxSteps)
	}
	if depth > maxRefDepth {
		return errors.New("the schema refers to itself without end")
	}
	object, _ := value.(map[string]any)
	var err error
	apply := func(nodes []any, values ...any) {
		for _, n := range nodes {
			for _, v := range values {
				if err != nil {
					return
				}
				err = b.spend(root, n, v, depth+1)
			}
		}
	}
	for keyword, argument := range keywords {
		list, isList := argument.([]any)
		if !isList {
			list = []any{argument}
		}
		switch keyword {
		case "$ref":
			ref, _ := argument.(string)
			target, _ := jsonref.Follow(root, ref) // checkRefs has passed it
			apply([]any{target}, value)
		case "allOf", "anyOf", "oneOf", "not", "if", "then", "else":
			apply(list, value)
		case "dependentSchemas", "dependencies":
			apply(jsonref.Children(argument), value)
		case "properties":
			declared, _ := argument.(map[string]any)
			for name, v := range object {
				apply([]any{declared[name]}, v)
			}
		case "patternProperties":
			apply(jsonref.Children(argument), inside...)
		case "propertyNames":
			for name := range object {
				apply(list, name)
			}
		case "items", "prefixItems", "additionalItems", "unevaluatedItems", "contains", "additionalProperties", "unevaluatedProperties":
			apply(list, inside...)
		case "enum", "const", "required":
			*b -= budget(size(argument) / bytesPerStep)
		case "pattern":
			pattern, _ := argument.(string)
			*b -= budget(len(pattern) * len(text) / bytesPerStep)
		}
	}
	return err
}

// quoting is how much of the value a failure may quote, which the validator copies once for each level.
func quoting(keywords map[string]any, value any) int {
	_, isObject := value.(map[string]any)
	_, isArray := value.([]any)
	want := keywords["type"]
	fits := want == nil || isObject && want == "object" || isArray && want == "array"
	if (isObject || isArray) && fits && keywords["enum"] == nil && keywords["const"] == nil && keywords["contains"] == nil {
		return 0
	}
	return size(value)
}

// size is roughly a value's length as text.
func size(value any) int {
	text, _ := value.(string)
	object, _ := value.(map[string]any)
	n := 8 + len(text)
	for key := range object {
		n += len(key)
	}
	for _, child := range jsonref.Children(value) {
		n += size(child)
	}
	return n
}

// checkRefs lets a schema refer only to its own parts, by their paths.
func checkRefs(root, node any) error {
	keywords, _ := node.(map[string]any)
	for _, keyword := range []string{"$id", "$dynamicRef"} {
		if _, used := keywords[keyword].(string); used {
			return fmt.Errorf("%s is not supported within a schema; refer to a part by its path, as in #/$defs/name", keyword)
		}
	}
	if ref, used := keywords["$ref"].(string); used {
		if _, ok := jsonref.Follow(root, ref); !ok {
			return errors.New("a $ref must be the path of a part of the same schema, as in #/$defs/name; nothing else is loaded")
		}
	}
	for _, child := range jsonref.Children(node) {
		if err := checkRefs(root, child); err != nil {
			return err
		}
	}
	return nil
}
