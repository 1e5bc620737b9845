package config

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/offprint-dev/offprint/artifact"
)

// ReadText reads a file as UTF-8, or as its byte-order mark says.
func ReadText(path string) ([]byte, error) {
	raw, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), raw)
	return text, err
}

// Load reads the config of the folder dir. With no file, it gives the defaults.
func Load(dir string) (*Config, error) {
	c, _, err := read(dir)
	return c, err
}

func read(dir string) (*Config, []byte, error) {
	c := new(Config)
	text, err := ReadText(filepath.Join(dir, Path))
	if errors.Is(err, fs.ErrNotExist) {
		return c, nil, nil
	} else if err != nil {
		return nil, nil, err
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, nil, artifact.Errorf(artifact.CodeInvalid, "%s is empty", Path).WithHint("Write {} in it, or delete it, to use the defaults.")
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text, new(json.RawMessage))); ok {
		return nil, nil, errorAt(text, syntax.Offset, "not valid JSON: %v", syntax).
			WithHint("Correct that line. JSON allows neither comments nor a comma after the last item.")
	}
	if err := check(text); err != nil {
		return nil, nil, err
	}
	if err := json.Unmarshal(text, c); err != nil {
		return nil, nil, artifact.Errorf(artifact.CodeInvalid, "%s: %v", Path, err)
	}
	for _, glob := range c.Exclude {
		if !doublestar.ValidatePattern(glob) {
			return nil, nil, artifact.Errorf(artifact.CodeInvalid, "%s: exclude has %q, which is not a glob", Path, glob).
				WithHint("Close its brackets and braces, or put a backslash before them.")
		}
	}
	seen := map[string]bool{}
	for _, v := range c.Variants() {
		if seen[strings.ToLower(v.Name)] {
			return nil, nil, artifact.Errorf(artifact.CodeInvalid, "%s: two viewports or themes are called %q", Path, v.Name).
				WithHint("Give each a name of its own.")
		}
		seen[strings.ToLower(v.Name)] = true
	}
	return c, text, nil
}

// Save writes the config, and its schema beside it. Keys whose values are as in
// the existing file keep their place and their spelling.
func (c *Config) Save(dir string) error {
	old, text, err := read(dir)
	if err != nil {
		return err
	}
	members := split(text)
	if text == nil {
		members = []member{{"$schema", []byte(`"./config.schema.json"`)}}
	}
	before, after := reflect.ValueOf(*old), reflect.ValueOf(*c)
	for field, value := range after.Fields() {
		if reflect.DeepEqual(value.Interface(), before.FieldByIndex(field.Index).Interface()) {
			continue
		}
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if value.IsZero() {
			members = slices.DeleteFunc(members, func(m member) bool { return m.key == key })
			continue
		}
		raw, err := json.MarshalIndent(value.Interface(), "  ", "  ")
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(members, func(m member) bool { return m.key == key }); i >= 0 {
			members[i].value = raw
		} else {
			members = append(members, member{key, raw})
		}
	}
	lines := make([]string, len(members))
	for i, m := range members {
		lines[i] = `  "` + m.key + `": ` + strings.ReplaceAll(string(m.value), "\r\n", "\n")
	}
	out := "{\n" + strings.Join(lines, ",\n") + "\n}\n"
	if bytes.Contains(text, []byte("\r\n")) {
		out = strings.ReplaceAll(out, "\n", "\r\n")
	}
	if err := WriteFile(filepath.Join(dir, SchemaPath), []byte(Schema)); err != nil {
		return err
	}
	return WriteFile(filepath.Join(dir, Path), []byte(out))
}

type member struct {
	key   string
	value json.RawMessage
}

// split lists the members of a checked JSON object in their order.
func split(text []byte) (members []member) {
	d := json.NewDecoder(bytes.NewReader(text))
	_, err := d.Token()
	for err == nil && d.More() {
		var m member
		key, _ := d.Token()
		m.key, _ = key.(string)
		err = d.Decode(&m.value)
		members = append(members, m)
	}
	return members
}

// WriteFile replaces a file whole or not at all, and makes its folder.
func WriteFile(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	f, err := os.CreateTemp(filepath.Dir(path), ".writing-*")
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	_, err = f.Write(data)
	if err := errors.Join(err, f.Chmod(0o644), f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), path)
}

// MakeCache makes a cache folder that git ignores.
func MakeCache(cacheDir string) error {
	ignore := filepath.Join(cacheDir, ".gitignore")
	if _, err := os.Stat(ignore); err == nil {
		return nil
	}
	return WriteFile(ignore, []byte("*\n"))
}
