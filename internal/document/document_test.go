package document_test

import (
	"encoding/csv"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/document"
)

func TestCompact(t *testing.T) {
	nested := func(n int) string { return strings.Repeat("[", n) + strings.Repeat("]", n) }
	sized := func(n int) string { return `"` + strings.Repeat("a", n-2) + `"` }
	for text, want := range map[string]string{
		"{\r\n \"z\": 12345678901234567890123, \"a\": [1.10, \"\\u003c\\u0000\"] }\n": `{"z":12345678901234567890123,"a":[1.10,"<\u0000"]}`,
		nested(document.MaxDepth): nested(document.MaxDepth),
		sized(document.MaxSize):   sized(document.MaxSize),
	} {
		if got, err := document.Compact([]byte(text)); err != nil || string(got) != want {
			t.Errorf("%.80q gives %.80q, %v", text, got, err)
		}
	}
	for code, texts := range map[artifact.Code][]string{
		artifact.CodeInvalid: {"", " ", "{", "{} {}", "{a:1}", `{"a":1,"a":2}`, "\"caf\xe9\"", "NaN"},
		artifact.CodeLimit:   {nested(document.MaxDepth + 1), nested(100_000), sized(document.MaxSize + 1)},
	} {
		for _, text := range texts {
			if _, err := document.Compact([]byte(text)); !artifact.Is(err, code) {
				t.Errorf("%.40q gives %v, want %s", text, err, code)
			}
		}
	}
}

func TestTermsMatchEqualValuesOnly(t *testing.T) {
	groups := [][]string{{"100", "100.0", "1e2"}, {`"100"`}, {`"é"`, `"\u00e9"`}, {"9007199254740993"}, {"9007199254740992"}, {"null"}, {`"null"`}}
	for i, group := range groups {
		for j, others := range groups {
			for _, value := range group {
				terms := document.Terms([]byte(`{"in":{"v":` + others[0] + `},"w":` + others[0] + `,"v":` + value + `}`))
				if term, _ := document.Term("v", []byte(others[0])); strings.Contains(terms, term) != (i == j) {
					t.Errorf("%s against %s: want %t", value, others[0], i == j)
				}
			}
		}
	}
}

// pages gives one document a page.
func pages(data ...string) document.Source {
	return func(p api.Paging) (list api.List[api.Document], _ error) {
		i, _ := strconv.Atoi(p.Cursor)
		list.Items = []api.Document{{ID: "-" + strconv.Itoa(i), Revision: 1, Data: []byte(data[i]), Author: artifact.User{Name: "@me"}}}
		list.Items[0].UpdatedBy = api.Writer{User: artifact.User{Name: "@ed"}, Agent: true}
		if i+1 < len(data) {
			list.NextCursor = strconv.Itoa(i + 1)
		}
		return list, nil
	}
}

func TestCSV(t *testing.T) {
	var out strings.Builder
	err := document.WriteCSV(&out, pages(`{"id":7,"=a":" =1+1","n":-5}`, `{"n":"-5","more":{"b":"\u003c"},"=a":"x,\n\"y\""}`, `"+1"`))
	rows, _ := csv.NewReader(strings.NewReader(out.String())).ReadAll()
	const at = "0001-01-01T00:00:00Z"
	want := [][]string{
		{"id", "revision", "author", "updated_at", "updated_by", "data.id", "'=a", "n", "more", "data"},
		{"'-0", "1", "'@me", at, "'@ed's agent", "7", "' =1+1", "-5", "", ""},
		{"'-1", "1", "'@me", at, "'@ed's agent", "", "x,\n\"y\"", "'-5", `{"b":"<"}`, ""},
		{"'-2", "1", "'@me", at, "'@ed's agent", "", "", "", "", "'+1"},
	}
	if err != nil || fmt.Sprintf("%q", rows) != fmt.Sprintf("%q", want) {
		t.Errorf("got %v:\n%s", err, &out)
	}
}
