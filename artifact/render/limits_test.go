package render_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/offprint-dev/offprint/artifact/render"
)

func TestLongTableRenders(t *testing.T) {
	got := page(t, markdown, "a|b\n-|-\n"+strings.Repeat("1|2\n", 50_000))
	if rows := strings.Count(got, "<tr"); rows != 50_001 || !strings.Contains(got, `<tr data-line="50002">`) {
		t.Errorf("%d rows, or the last has the wrong line", rows)
	}
}

func TestEscapedPipesInCode(t *testing.T) {
	expect(t, page(t, markdown, "a|b\n-|-\n`\\|x\\|\\|`|*`y\\\\|z`* \\| |\n\n`p\\|q`\n"),
		"<td><code>|x||</code></td>", `<td><em><code>y\|z</code></em> |</td>`, `<code>p\|q</code>`)
	got := page(t, markdown, "type|\n-|\n"+strings.Repeat("`a \\| b`\n", 15_000))
	if n := strings.Count(got, "<code>a | b</code>"); n != 15_000 {
		t.Errorf("%d cells have their pipe", n)
	}
}

func TestParsedMarkdownIsTheSameEachTime(t *testing.T) {
	const src = "---\ntitle: T\n---\n# H\n\n![a](/a.png)\n\n```go\nx\n```\n"
	m, err := render.ParseMarkdown("p.md", []byte(src))
	if err != nil {
		t.Fatal(err)
	}
	want, _ := render.Inspect("p.md", markdown, []byte(src))
	if got, err := m.Info(); err != nil || !reflect.DeepEqual(got, want) || m.Size() != want.Size {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
	for _, root := range []string{"/v/1/", "/v/2/", "/"} {
		expect(t, string(m.Page(render.Options{Path: "p.md", Root: root})), `src="`+root+`a.png"`, "<title>T</title>")
	}
}

func TestExcessiveMarkdownIsRefused(t *testing.T) {
	repeat := strings.Repeat
	for name, c := range map[string][2]string{
		"quotes":       {"a\n\n" + repeat("> ", 10_000) + "a", `line 3 of "p.md" is nested too deeply`},
		"lists":        {repeat("- ", 10_000) + "a", "nested too deeply"},
		"cells":        {repeat("|a", 2000) + "\n" + repeat("|-", 2000) + "\n" + repeat("a\n", 2000), "table cells"},
		"brackets":     {repeat("[", 20_000) + repeat("]", 20_000), "unclosed brackets"},
		"destinations": {repeat("[a](<b", 50_000), "unclosed brackets"},
	} {
		_, err := render.Inspect("p.md", markdown, []byte(c[0]))
		if !strings.Contains(fmt.Sprint(err), c[1]) {
			t.Errorf("%s: got %v, want %q", name, err, c[1])
		}
	}
	expect(t, page(t, markdown, "["+repeat("[1, 2], [a](<b c>), ", 5000)+"]"), `href="b%20c"`)
	expect(t, page(t, markdown, repeat("- ", 90)+"deep"), "deep")
}
