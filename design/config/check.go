package config

import (
	"bytes"
	"cmp"
	_ "embed"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/offprint-dev/offprint/artifact"
)

// Schema is the JSON Schema of config.json.
//
//go:embed schema.json
var Schema string

// rule is the part of JSON Schema that Schema uses. A general validator would
// know neither the line of a mistake nor the key that was meant.
type rule struct {
	Type                 string
	Properties           map[string]*rule
	AdditionalProperties json.RawMessage
	Items                *rule
	Required, Enum       []string
	Pattern              string
	MinLength, MaxItems  int
	Minimum, Maximum     float64
}

// checker walks well-formed JSON beside its rule.
type checker struct {
	text []byte
	*json.Decoder
}

func check(text []byte) error {
	var root rule
	if err := json.Unmarshal([]byte(Schema), &root); err != nil {
		return err
	}
	return checker{text, json.NewDecoder(bytes.NewReader(text))}.value(&root, "")
}

func errorAt(text []byte, offset int64, format string, args ...any) *artifact.Error {
	line := 1 + bytes.Count(text[:min(offset, int64(len(text)))], []byte("\n"))
	return artifact.Errorf(artifact.CodeInvalid, "%s:%d: %s", Path, line, fmt.Sprintf(format, args...)).
		WithHint("Correct that line. docs/design-config.md describes every key.")
}

func (c checker) errorf(format string, args ...any) *artifact.Error {
	return errorAt(c.text, c.InputOffset(), format, args...)
}

func (c checker) value(r *rule, at string) error {
	token, err := c.Token()
	if err != nil {
		return err
	}
	text, isText := token.(string)
	number, isNumber := token.(float64)
	_, isBool := token.(bool)
	switch {
	case r.Type == "object" && token == json.Delim('{'):
		return c.object(r, at)
	case r.Type == "array" && token == json.Delim('['):
		return c.array(r, at)
	case r.Type == "string" && isText:
		return c.string(r, at, text)
	case r.Type == "number" && isNumber, r.Type == "integer" && isNumber && number == float64(int64(number)):
		if number < r.Minimum || number > r.Maximum {
			return c.errorf("%s must be from %v to %v", at, r.Minimum, r.Maximum)
		}
		return nil
	case r.Type == "boolean" && isBool:
		return nil
	}
	return c.errorf("%s must be a JSON %s", cmp.Or(at, "the file"), r.Type)
}

func (c checker) string(r *rule, at, text string) error {
	switch {
	case len(text) < r.MinLength:
		return c.errorf("%s is empty", at)
	case r.Enum != nil && !slices.Contains(r.Enum, text):
		return c.errorf("%s is %q, but must be %s", at, text, strings.Join(r.Enum, " or "))
	case r.Pattern != "" && !regexp.MustCompile(r.Pattern).MatchString(text):
		return c.errorf("%s is %q, but must be at most 40 letters, digits, dashes and underscores", at, text)
	}
	return nil
}

func (c checker) array(r *rule, at string) error {
	for i := 0; c.More(); i++ {
		if r.MaxItems > 0 && i == r.MaxItems {
			return c.errorf("%s has more than %d items", at, r.MaxItems)
		}
		if err := c.value(r.Items, fmt.Sprintf("%s[%d]", at, i)); err != nil {
			return err
		}
	}
	_, err := c.Token()
	return err
}

func (c checker) object(r *rule, at string) error {
	seen := map[string]bool{}
	for c.More() {
		token, err := c.Token()
		if err != nil {
			return err
		}
		key, _ := token.(string)
		if seen[key] {
			return c.errorf("the key %q appears twice", key)
		}
		seen[key] = true
		if err := c.member(r, key, strings.TrimPrefix(at+"."+key, ".")); err != nil {
			return err
		}
	}
	for _, key := range r.Required {
		if !seen[key] {
			return c.errorf("%s lacks the key %q", at, key)
		}
	}
	_, err := c.Token()
	return err
}

func (c checker) member(r *rule, key, at string) error {
	if known := r.Properties[key]; known != nil {
		return c.value(known, at)
	}
	if r.AdditionalProperties == nil {
		return c.Decode(new(json.RawMessage))
	}
	var other rule
	if json.Unmarshal(r.AdditionalProperties, &other) == nil {
		return c.value(&other, at)
	}
	keys := slices.DeleteFunc(slices.Sorted(maps.Keys(r.Properties)), func(k string) bool { return k == "$schema" })
	if meant := Nearest(key, keys); meant != "" {
		return c.errorf("unknown key %q; did you mean %q?", at, meant).WithHint("Rename it to %q.", meant)
	}
	return c.errorf("unknown key %q", at).WithHint("The keys here are %s.", strings.Join(keys, ", "))
}

// Nearest is the name that a mistyped one most likely meant, or "" if none is close.
func Nearest(typed string, names []string) string {
	typed = strings.ToLower(typed)
	best, least := "", max(2, len(typed)/3)+1
	for _, name := range names {
		lower := strings.ToLower(name)
		d := distance(typed, lower)
		if min(len(typed), len(lower)) > 3 && (strings.Contains(typed, lower) || strings.Contains(lower, typed)) {
			d = min(d, 2)
		}
		if d < least {
			best, least = name, d
		}
	}
	return best
}

// distance counts the insertions, deletions and substitutions between two words.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
