package render_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/artifact/render"
)

func decisionsIn(t *testing.T, path, source string) ([]artifact.Decision, []artifact.Warning) {
	t.Helper()
	info, err := render.Inspect(path, artifact.TypeByName(path), []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	decisions, warnings := render.Decisions(info.Blocks)
	if asks := len(decisions)+len(warnings) > 0; info.Capabilities.Decisions != asks {
		t.Errorf("the capability is %t for %q", !asks, source)
	}
	return decisions, warnings
}

func TestADecisionReadsTheSameHoweverItIsSaved(t *testing.T) {
	want := artifact.Wording{Question: "Which <b> café?", Options: []artifact.Option{
		{ID: "1.10", Label: "1.10"}, {ID: "no", Label: "no"}, {ID: "x", Label: "X & Y", Description: "Both."},
	}}
	fence := "```decision\nid: v\nquestion: Which <b> café?\noptions:\n- 1.10\n- no\n- {id: x, label: X & Y, description: Both.}\n```\n"
	script := `<script type="application/offprint-decision+json">
{"id": "v", "question": "Which <b> caf\u00e9?",
	"options": ["1.10", "no", {"id": "x", "label": "X & Y", "description": "Both."}]}</script>`
	for _, c := range []struct{ path, source string }{
		{"a.md", "# T\n\n" + fence},
		{"a.md", "\ufeff" + strings.ReplaceAll("# T\n\n"+fence, "\n", "\r\n")},
		{"a.md", "# T\n\n> " + strings.ReplaceAll(fence, "\n", "\n> ")},
		{"a.md", "# T\n\n" + strings.NewReplacer("decision", "Decision", "question: Which ", "Question: Which\n  ", "é", "e\u0301").Replace(fence)},
		{"a.md", "# T\n\n" + script},
		{"a.html", "<h1>T</h1>\n\n" + script},
	} {
		got, warnings := decisionsIn(t, c.path, c.source)
		if !reflect.DeepEqual(got, []artifact.Decision{{ID: "v", Wording: want, File: c.path, Line: 3}}) || warnings != nil {
			t.Errorf("%q gave %+v, %v", c.source, got, warnings)
		}
		page, err := render.Page(artifact.TypeByName(c.path), []byte(c.source), render.Options{Path: c.path})
		if text := string(page); err != nil || strings.Count(text, "<p>Which &lt;b&gt; café?</p>") != 1 || !strings.Contains(text, "<style>") {
			t.Errorf("%q has no card: %s, %v", c.source, page, err)
		}
	}
}

func TestMalformedDecisionsAreExplained(t *testing.T) {
	const first = "```decision\nid: a\nquestion: Q\noptions: [x, y]\n```\n\n"
	for block, reason := range map[string]string{
		"":                                              "must be a map",
		"id: b\nquestion: Pick: one":                    "not valid YAML",
		"question: Q\noptions: [x, y]":                  "needs an id",
		"id: b c\nquestion: Q\noptions: [x, y]":         "needs an id",
		"id: a\nquestion: Q\noptions: [x, y]":           `line 1 of "a.md" has taken the id`,
		"id: b\noptions: [x, y]":                        "the question is missing",
		"id: b\nquestion: Q\noptions: [x]":              "2 to 50",
		"id: b\nquestion: Q\noptions: [x, x]":           "option 2: an earlier one",
		"id: b\nquestion: Q\noptions: [x, a: b]":        "quotes around a label",
		"id: b\nmultipel: true":                         `"multipel" is not one of`,
		"id: b\nquestion: Q\nmultiple: 3":               "true or false",
		"id: b\nquestion: " + strings.Repeat("é", 1001): "the limit is 1000",
	} {
		got, warnings := decisionsIn(t, "a.md", first+"```decision\n"+block+"\n```\n")
		if len(got) != 1 || len(warnings) != 1 || warnings[0].Line != 7 || !strings.Contains(warnings[0].Message, reason) {
			t.Errorf("%.60q gave %d decisions and %+v, want %q", block, len(got), warnings, reason)
		}
	}
}

func TestAQuotedDecisionIsNone(t *testing.T) {
	script := `<script type="application/offprint-decision+json">{}</script>`
	for path, source := range map[string]string{"a.md": "````\n```decision\nid: a\n```\n````\n\n`" + script + "`", "a.html": "<!-- " + script + " -->"} {
		if got, warnings := decisionsIn(t, path, source); got != nil || warnings != nil {
			t.Errorf("%q gave %v, %v", source, got, warnings)
		}
	}
}

func TestAnyWordingStaysTextOnItsCard(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 8))
	parts := []string{"<img src=x>", `"`, "'", "&amp;", "</div>", "`", "\\", ": ", "#", "é", "-"}
	for range 200 {
		text := "w"
		for range random.IntN(6) {
			text += parts[random.IntN(len(parts))]
		}
		source := fmt.Sprintf("```decision\nid: a\nquestion: %q\noptions: [%q, z]\n```\n", text+"w", text+"w")
		page, err := render.Page(artifact.TypeMarkdown, []byte(source), render.Options{Path: "a.md"})
		got, _ := decisionsIn(t, "a.md", source)
		if err != nil || len(got) != 1 || got[0].Question != text+"w" || strings.Contains(string(page), "<img") || strings.Count(string(page), "</div>") != 1 {
			t.Fatalf("%q gave %v, %s, %v", source, got, page, err)
		}
	}
}
