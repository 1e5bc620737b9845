package config_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/design/config"
)

func folder(t *testing.T, text string) string {
	t.Helper()
	dir := t.TempDir()
	if err := config.WriteFile(filepath.Join(dir, config.Path), []byte(text)); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestMistakesAreNamedWithTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"{\n\"shape\": \"package\",\n\"provder\": {}}":            `:3: unknown key "provder"; did you mean "provider"?`,
		`{"defaultBranch": "main"}`:                               `did you mean "default_branch"?`,
		`{"Styles": []}`:                                          `did you mean "styles"?`,
		"{\"viewports\": [\n{\"name\": \"a\", \"widht\": 3}]}":    `:2: unknown key "viewports[0].widht"; did you mean "width"?`,
		`{"zzzzzzzz": 1}`:                                         `unknown key "zzzzzzzz"`,
		"{\r\n\"styles\": \"a.css\"}":                             `:2: styles must be a JSON array`,
		"{\n\"shape\": \"package\",\n}":                           `:3: not valid JSON`,
		`{"shape": "vue"}`:                                        `must be storybook or package`,
		`{"timeout": -1}`:                                         `must be from 0.1 to 600`,
		`{"timeout": 1, "timeout": 2}`:                            `appears twice`,
		`{"provider": {"import": "x"}}`:                           `lacks the key "export"`,
		`{"aliases": {"a": 1}}`:                                   `aliases.a must be a JSON string`,
		`{"exclude": ["[a"]}`:                                     `not a glob`,
		`{"themes": [{"name": "../x"}]}`:                          `letters, digits`,
		`{"themes": [{"name":"a"}, {"name":"b"}, {"name": "B"}]}`: `two viewports or themes`,
		" \n": `is empty`,
		`[]`:  `the file must be a JSON object`,
	} {
		if _, err := config.Load(folder(t, text)); !artifact.Is(err, artifact.CodeInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func TestEncodingsReadAlike(t *testing.T) {
	const text = "{\r\n\"package\": \"ui\"}\r\n"
	for _, saved := range []string{text, "\ufeff" + text, "\xff\xfe" + strings.Join(strings.Split(text, ""), "\x00") + "\x00"} {
		if c, err := config.Load(folder(t, saved)); err != nil || c.Package != "ui" {
			t.Errorf("%q: got %+v, %v", saved, c, err)
		}
	}
}

func TestSaveKeepsWhatTheUserWrote(t *testing.T) {
	dir := folder(t, "{\r\n  \"timeout\": 5.0,\r\n  \"styles\": [],\r\n  \"package\": \"old\",\r\n  \"entries\": [\"b\", \"a\"]\r\n}\r\n")
	c, err := config.Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	c.Project, c.Package = "https://example.com/a/1", ""
	if err := c.Save(dir); err != nil {
		t.Fatal(err)
	}
	got, _ := os.ReadFile(filepath.Join(dir, config.Path))
	want := "{\r\n  \"timeout\": 5.0,\r\n  \"styles\": [],\r\n  \"entries\": [\"b\", \"a\"],\r\n  \"project\": \"https://example.com/a/1\"\r\n}\r\n"
	if string(got) != want {
		t.Errorf("got %q", got)
	}
	if schema, _ := os.ReadFile(filepath.Join(dir, config.SchemaPath)); string(schema) != config.Schema {
		t.Error("the schema is not beside the config")
	}
}

func TestSchemaAndStructHaveTheSameKeys(t *testing.T) {
	var schema struct{ Properties map[string]any }
	if err := json.Unmarshal([]byte(config.Schema), &schema); err != nil {
		t.Fatal(err)
	}
	for field := range reflect.TypeFor[config.Config]().Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if schema.Properties[key] == nil {
			t.Errorf("the schema lacks %s", key)
		}
		delete(schema.Properties, key)
	}
	if len(schema.Properties) != 1 {
		t.Errorf("only $schema should be left: %v", schema.Properties)
	}
}

func TestVariants(t *testing.T) {
	if v := new(config.Config).Variants(); len(v) != 1 || v[0].Name != "" || v[0].Width != 800 || v[0].Height != 600 {
		t.Errorf("default: %+v", v)
	}
	c := config.Config{
		Viewports: []config.Viewport{{Name: "desk", Width: 1200, Height: 800}, {Name: "phone", Width: 390, Height: 700}},
		Themes:    []config.Theme{{Name: "light"}, {Name: "dark", Dark: true}},
	}
	v := c.Variants()
	if len(v) != 4 || v[1].Name != "dark" || v[2].Name != "phone" || v[3].Name != "phone-dark" || !v[3].Dark || v[3].Width != 390 {
		t.Errorf("got %+v", v)
	}
}
