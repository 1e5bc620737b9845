package render

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/offprint-dev/offprint/artifact"
)

// declaration is a page's list or map of capabilities, as decoded from YAML or JSON.
type declaration struct {
	value any
	line  int
	err   error
}

// jsonDeclaration reads a script block, which may or may not wrap its declaration in "capabilities".
func jsonDeclaration(text []byte, line int) declaration {
	d := declaration{line: line}
	if !isBlank(text) {
		d.err = json.Unmarshal(text, &d.value)
	}
	if object, ok := d.value.(map[string]any); ok {
		if inner, wrapped := object["capabilities"]; wrapped {
			d.value = inner
		}
	}
	return d
}

// grant adds the declared capabilities to caps, and warns of those that do not exist.
func (d declaration) grant(path string, caps *artifact.Capabilities) ([]artifact.Warning, error) {
	names, err := d.names()
	if err != nil {
		return nil, artifact.Errorf(artifact.CodeInvalid, "the capabilities on line %d of %q cannot be read: %w", d.line, path, err).
			WithHint(`Write capabilities: [downloads] in front matter, or {"capabilities": ["downloads"]} in the script block.`)
	}
	var warnings []artifact.Warning
	for _, name := range names {
		if strings.EqualFold(name, "downloads") {
			caps.Downloads = true
			continue
		}
		warnings = append(warnings, artifact.Warning{
			Code:    "unknown_capability",
			Message: fmt.Sprintf("there is no capability %.80q, so it is ignored; a page can declare: downloads", name),
			Line:    d.line,
		})
	}
	return warnings, nil
}

func (d declaration) names() (names []string, err error) {
	switch value := d.value.(type) {
	case nil:
	case string:
		names = strings.Fields(strings.ReplaceAll(value, ",", " "))
	case []any:
		for _, item := range value {
			more, err := declaration{value: item}.names()
			if err != nil {
				return nil, err
			}
			names = append(names, more...)
		}
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			switch setting := value[name].(type) {
			case nil, map[string]any:
				names = append(names, name)
			case bool:
				if setting {
					names = append(names, name)
				}
			default:
				if strings.EqualFold(name, "downloads") {
					return nil, fmt.Errorf("%q must be true or false", name)
				}
				names = append(names, name)
			}
		}
	default:
		return nil, errors.New("they are neither a list of names nor a map")
	}
	return names, d.err
}
