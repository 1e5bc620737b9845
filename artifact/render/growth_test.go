package render_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/offprint-dev/offprint/artifact/render"
)

// numbered joins a format filled with each number below n.
func numbered(n int, format string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

func TestFootnotes(t *testing.T) {
	expect(t, page(t, markdown, "[^b]: Bee\n\nWow![^a] Then[^b], [^a], [^none] and `[^c]`.\n\n[^a]: Ay\n    [^n]: Nested *note*\n[^a]: Again\n[^c]: Unused\n\n[^n]\n"),
		`Wow!<sup id="fnref:1">`, `<sup id="fnref:2">`, `<sup id="fnref1:1">`, "[^none]", "!Again", "!Unused", "Nested <em>note</em>",
		`<li id="fn:1" data-line="5">`, `<li id="fn:2" data-line="1">`, `<a href="#fnref1:1" class="footnote-backref"`)
	expect(t, page(t, markdown, "Text\n\n[^a]: Unused\n"), "!footnotes", "!Unused")
	got := page(t, markdown, numbered(15_000, "a[^%d]\n")+"\n"+numbered(15_000, "[^%d]: b\n"))
	if n := strings.Count(got, "footnote-backref"); n != 15_000 {
		t.Errorf("%d footnotes link back", n)
	}
}

func TestManyLinkDefinitions(t *testing.T) {
	for definition, n := range map[string]int{"[%[1]d]: /%[1]d 'T'\n": 20_000, "[%[1]d]:\n/%[1]d\n'T'\n": 500, "[%[1]d]: /%[1]d\n  'T'\n": 500} {
		got := page(t, markdown, numbered(n, definition)+numbered(n, "[%d]\n"))
		if !strings.Contains(got, numbered(n-1, `<a href="/%[1]d" title="T">%[1]d</a>`+"\n")) || strings.Contains(got, "]") {
			t.Errorf("%q: a link is wrong, or a definition shows", definition)
		}
	}
}

func TestEmphasisInTheLinksOfALongParagraph(t *testing.T) {
	expect(t, page(t, markdown, strings.Repeat("[*a*](b) ", 200)+"*[c](d)*"),
		strings.Repeat(`<a href="b"><em>a</em></a> `, 200)+`<em><a href="d">c</a></em>`)
}

func TestAHugeDeclarationIsRefused(t *testing.T) {
	_, err := render.Inspect("p.md", markdown, []byte("---\nkeys: &all\n"+numbered(6000, "  k%d: true\n")+"capabilities: *all\n---\n"))
	expect(t, fmt.Sprint(err), "over 10000 keys and values")
}

func TestOnlyAPlainLongTableIsGrouped(t *testing.T) {
	rows := strings.Repeat("<tr><td>a<td>b\n", 2001)
	for name, c := range map[string]struct {
		src    string
		groups int
	}{
		"pipes":             {"a|b\n-|-\n" + strings.Repeat("1|2\n", 2001) + "\n<script></script>", 20},
		"HTML":              {"<TABLE class=own style='color:red'>\n" + rows + "</TABLE>", 20},
		"head and foot":     {"<table><thead><tr><th>a</thead>\n" + rows + "<tfoot>" + rows + "</table>", 20},
		"spans":             {"<table>\n" + rows + "<tr><td colspan=2></table>", 0},
		"nested":            {"<table>\n" + rows + "<tr><td><table></table></table>", 0},
		"a script may sort": {"<table>\n" + rows + "</table>\n\n<script></script>", 0},
	} {
		got := page(t, markdown, c.src)
		if n := strings.Count(got, "</tbody><tbody><tr"); n != c.groups || strings.Contains(got, "long-table") != (n > 0) {
			t.Errorf("%s: %d groups, want %d", name, n, c.groups)
		}
		if name == "HTML" {
			expect(t, got, `class="long-table own"`, `ch;color:red"`)
		}
	}
}

// BenchmarkShapes is for comparing each shape's two times, of which the second should be about ten times the first.
func BenchmarkShapes(b *testing.B) {
	for _, shape := range []struct{ name, head, part, tail string }{
		{"footnotes", "", "Text[^%d]\n\n", "[^%d]: Note\n"},
		{"definitions", "", "See [%d].\n\n", "[%[1]d]: /%[1]d\n"},
		{"same headings", "", "# Usage\n\n%d\n\n", ""},
		{"emphasis in links", "", "[**%d**](a)\n", ""},
		{"stray marks", "", "a_%d,*\n", ""},
		{"brackets over lines", "", "[%d\nb]\n", ""},
		{"tasks", "", "- [x] %d\n", ""},
		{"small tables", "", "a|b\n-|-\n%d|c\n\n", ""},
		{"images", "", "![a](%d.png)\n", ""},
		{"raw HTML", "", "<div>%d</div>\n\nA <kbd>b</kbd>\n\n", ""},
		{"table", "a|b\n-|-\n", "%d|c\n", ""},
	} {
		for _, n := range []int{5000, 50_000} {
			src := shape.head + numbered(n, shape.part)
			if shape.tail != "" {
				src += numbered(n, shape.tail)
			}
			b.Run(fmt.Sprint(shape.name, "/", n), func(b *testing.B) {
				for b.Loop() {
					if _, err := render.Page(markdown, []byte(src), render.Options{Path: "p.md"}); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
