package pagedata_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/artifact/pagedata"
	"github.com/offprint-dev/offprint/artifact/render"
)

// read gives each entry and each warning as "line: text".
func read(t *testing.T, path, source string) (entries, warnings []string) {
	t.Helper()
	info, err := render.Inspect(path, artifact.TypeByName(path), []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	valid, invalid := pagedata.Read(info.Blocks)
	for _, e := range valid {
		entries = append(entries, fmt.Sprintf("%d: %s", e.Line, e.JSON))
	}
	for _, w := range invalid {
		warnings = append(warnings, fmt.Sprintf("%d: %s", w.Line, w.Message))
	}
	return entries, warnings
}

func page(schema, data string) string {
	return "```json-schema s\n" + schema + "\n```\n```json schema=s\n" + data + "\n```\n"
}

const task = `{"type": "object", "required": ["n"], "properties": {"n": {"type": "integer", "minimum": 1}}, "additionalProperties": false}`

func TestEachEntryIsJudgedAlone(t *testing.T) {
	const data = "[\n{\"n\": 12345678901234567890},\n{\"n\": 0},\n{},\n{\"n\": \"hidden\", \"n\": 2}\n]"
	html := "<script type=application/schema+json id=s>\n" + task + "\n</script>\n<script type='Application/JSON' data-schema=s>\n" + data + "</script>" +
		`<script type="application/json">{"n": 3}</script>`
	for _, c := range [][2]string{{"a.md", page(task, data) + "```json\n{}\n```"}, {"a.html", html}, {"a.html", "\ufeff" + strings.ReplaceAll(html, "\n", "\r\n")}} {
		entries, warnings := read(t, c[0], c[1])
		if want := []string{`6: {"n":12345678901234567890}`, `9: {"n":2}`}; !slices.Equal(entries, want) {
			t.Errorf("%s: entries %q, want %q", c[0], entries, want)
		}
		const mismatch = ": the entry does not match the schema s: "
		if want := []string{"7" + mismatch + "at /properties/n, it fails the rule minimum", "8" + mismatch + "it lacks n"}; !slices.Equal(warnings, want) {
			t.Errorf("%s: warnings %q, want %q", c[0], warnings, want)
		}
	}
}

func TestSchemasThatAccept(t *testing.T) {
	for schema, data := range map[string]string{
		`{"minimum": 0.1}`: `0.1`,
		`{"type": "array", "items": {"type": "integer"}}`:                                                                            `[1,2]`,
		`{"$id": "https://example.com/tree", "properties": {"k": {"items": {"$ref": "#"}}}}`:                                         `{"k":[{"k":[]}]}`,
		`{"$schema": "http://json-schema.org/draft-07/schema#", "$ref": "#/definitions/a~1b", "definitions": {"a/b": {"const": 1}}}`: `1`,
	} {
		if entries, warnings := read(t, "a.md", page(schema, data)); !slices.Equal(entries, []string{"4: " + data}) || warnings != nil {
			t.Errorf("%s gave %q, %q", schema, entries, warnings)
		}
	}
}

func TestRefusalsNameTheCauseAndQuoteNothing(t *testing.T) {
	file := filepath.Join(t.TempDir(), "SECRET.json")
	if err := os.WriteFile(file, []byte("{}"), 0o600); err != nil {
		t.Fatal(err)
	}
	fileURL := "file://" + filepath.ToSlash(file)
	doubling := `"d60": {}`
	for i := range 60 {
		doubling += fmt.Sprintf(`, "d%d": {"allOf": [{"$ref": "#/$defs/d%d"}, {"$ref": "#/$defs/d%[2]d"}]}`, i, i+1)
	}
	for _, c := range [][3]string{
		{task, `{"n": "SECRET"}`, "at /properties/n, it is of type string, not integer"},
		{task, `{"n": 1, "SECRET": 1}`, "a property that is not declared"},
		{task, "{\n SECRET}", "not valid JSON on line 6"},
		{task, "", "not valid JSON"},
		{task, `{"n": 1e99999999}`, "out of range"},
		{`{}`, strings.Repeat("[", 100) + strings.Repeat("]", 100), "nested deeper"},
		{`{"additionalProperties": {"enum": ["SECRET too"]}}`, `{"SECRET": "SECRET"}`, "at /additionalProperties, it fails the rule enum"},
		{`{"properties": {"a SECRET": {"pattern": "^x"}}}`, `{"a SECRET": "SECRET"}`, "at /properties/*, it fails the rule pattern"},
		{`{"anyOf": [{"const": 1}, {"maxLength": 1}], "type": "string"}`, `"SECRET"`, "the rule anyOf"},
		{`{"type": "integer"}`, `"x has type \"SECRET\", want \"SECRET\""`, "of type string, not integer"},
		{`{"required": "SECRET"}`, `1`, "not a JSON Schema"},
		{`{"required": ["a SECRET"]}`, `{}`, "lacks *"},
		{`{"type": "SECRET"}`, `1`, "fails the rule type"},
		{`{"pattern": "(SECRET"}`, `1`, "cannot be used"},
		{`{"$ref": "` + fileURL + `"}`, `1`, "nothing else is loaded"},
		{`{"$schema": "` + fileURL + `"}`, `1`, "must be draft"},
		{`{"$ref": "#"}`, `1`, "without end"},
		{`{"$ref": "#/$defs/d0", "$defs": {` + doubling + `}}`, `1`, "steps"},
	} {
		entries, warnings := read(t, "a.md", page(c[0], c[1]))
		if all := strings.Join(warnings, "\n"); entries != nil || !strings.Contains(all, c[2]) || strings.Contains(all, "SECRET") {
			t.Errorf("%.80s with %.40s gave %q, %q; want %q", c[0], c[1], entries, warnings, c[2])
		}
	}
	if _, warnings := read(t, "a.md", "```json schema=SECRET\n1\n```"); len(warnings) != 1 || strings.Contains(warnings[0], "SECRET") {
		t.Errorf("an undeclared schema gave %q", warnings)
	}
}

func TestDamagedDataIsValidOrUnquoted(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 9))
	parts := []string{"SECRET", `"SECRET"`, `"SECRET":`, ",", "[", "]", "{", "}", "\n", "-", "1"}
	for range 500 {
		data := `[{"n": 1}, {"n": 2}]`
		for range random.IntN(3) {
			at := random.IntN(len(data))
			data = data[:at] + parts[random.IntN(len(parts))] + data[at+random.IntN(2):]
		}
		entries, warnings := read(t, "a.md", page(task, data))
		if all := strings.Join(slices.Concat(entries, warnings), "\n"); all == "" || strings.Contains(all, "SECRET") || !json.Valid([]byte(data)) && entries != nil {
			t.Fatalf("%s gave %s", data, all)
		}
	}
}

func TestTheLimitOnEntriesCanBeReached(t *testing.T) {
	entries, warnings := read(t, "a.md", page(task, "["+strings.Repeat("{\"n\": 1},\n", 50_000)+"{}]"))
	if len(entries) != 50_000 || len(warnings) != 1 || !strings.HasPrefix(warnings[0], "50005: nothing from here on") {
		t.Errorf("%d entries, and %q", len(entries), warnings)
	}
}
