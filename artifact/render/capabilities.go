package render

import (
	"cmp"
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
	switches := map[string]*bool{"downloads": &caps.Downloads, "assets": &caps.Assets, "data": &caps.Data, "decisions": &caps.Decisions}
	var warnings []artifact.Warning
	err := eachSetting(d.value, func(name string, setting any) error {
		on, known := switches[strings.ToLower(name)]
		switch _, isMap := setting.(map[string]any); {
		case strings.EqualFold(name, "db"):
			return grantDB(caps, setting)
		case !known:
			warnings = append(warnings, artifact.Warning{
				Code:    "unknown_capability",
				Message: fmt.Sprintf("there is no capability %.80q, so it is ignored; a page can declare: assets, data, db, decisions, downloads", name),
				Line:    d.line,
			})
		case setting == nil || isMap:
			*on = true
		default:
			return fmt.Errorf("%q must be true or false", name)
		}
		return nil
	})
	if err = cmp.Or(d.err, err, caps.Check()); err != nil {
		return nil, artifact.Errorf(artifact.CodeInvalid, "the capabilities on line %d of %q cannot be read: %w", d.line, path, err).
			WithHint(`Write capabilities: {downloads: true, db: {votes: own}} in front matter, or the same as JSON in the script block.`)
	}
	return warnings, nil
}

// eachSetting visits the names in a string, a list or a map. A name that is
// only listed, or is set to true, has the setting nil; one set to false is passed over.
func eachSetting(value any, visit func(name string, setting any) error) (err error) {
	switch value := value.(type) {
	case nil:
	case string:
		for name := range strings.FieldsSeq(strings.ReplaceAll(value, ",", " ")) {
			err = cmp.Or(err, visit(name, nil))
		}
	case []any:
		for _, item := range value {
			err = cmp.Or(err, eachSetting(item, visit))
		}
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			if on, isBool := value[name].(bool); !isBool {
				err = cmp.Or(err, visit(name, value[name]))
			} else if on {
				err = cmp.Or(err, visit(name, nil))
			}
		}
	default:
		return errors.New("they are neither a list of names nor a map")
	}
	return err
}

// grantDB declares the collections that a setting names or, if it is empty or a bare rule, all of them.
func grantDB(caps *artifact.Capabilities, setting any) error {
	declare := func(name string, setting any) error {
		rule, err := readRule(setting)
		if err != nil {
			return fmt.Errorf("the collection %.80q: %w", name, err)
		}
		if earlier, twice := caps.DB[name]; twice && earlier != rule {
			return fmt.Errorf("the collection %.80q has two rules, %s and %s", name, earlier, rule)
		}
		if caps.DB == nil {
			caps.DB = map[string]artifact.Rule{}
		}
		caps.DB[name] = rule
		return nil
	}
	object, _ := setting.(map[string]any)
	if inner, wrapped := object["collections"]; wrapped && len(object) == 1 {
		if _, isRule := inner.(string); !isRule {
			return eachSetting(inner, declare)
		}
	}
	if _, err := readRule(setting); err == nil || isText(setting) {
		return declare(artifact.AnyCollection, setting)
	}
	return eachSetting(setting, declare)
}

func isText(value any) bool {
	_, ok := value.(string)
	return ok
}

// readRule takes a rule by itself or under "write". Any other key is refused,
// since one such as "read" would promise a restriction that is not there.
func readRule(setting any) (artifact.Rule, error) {
	if object, ok := setting.(map[string]any); ok {
		for _, key := range slices.Sorted(maps.Keys(object)) {
			if key != "write" && key != "writers" {
				return "", fmt.Errorf("there is no setting %.40q, only write", key)
			}
		}
		if setting = object["write"]; setting == nil {
			setting = object["writers"]
		}
	}
	if setting == nil {
		return artifact.RuleEditors, nil
	}
	text := fmt.Sprint(setting)
	switch strings.TrimSuffix(strings.ToLower(text), "s") {
	case "editor":
		return artifact.RuleEditors, nil
	case "commenter":
		return artifact.RuleCommenters, nil
	case "own":
		return artifact.RuleOwn, nil
	}
	return "", fmt.Errorf("the rule %.40q is not editors, commenters or own", text)
}
