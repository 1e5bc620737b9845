package render_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/artifact/render"
)

func TestHeadGoesFirstAndAfterTheDoctype(t *testing.T) {
	for _, want := range []string{"<!doctype html><html lang=en>\n<head>@<title>a</title>", "<!DOCTYPE html>@<p>🎉", "@<script>a</script><head>", "@a"} {
		got, err := render.Page(htmlPage, []byte(strings.ReplaceAll(want, "@", "")), render.Options{Head: "@"})
		if err != nil || string(got) != want {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
	expect(t, page(t, htmlPage, strings.Repeat("a", 5000)+"🎉"), "a🎉")
}

func TestDiagramSyntaxStaysText(t *testing.T) {
	const src = "<pre class=\"mermaid\">\n<<interface>> A\n<<Table>> B\nList<Item> a<br>b\n</pre><my-tag>"
	for _, mediaType := range []string{htmlPage, markdown} {
		expect(t, page(t, mediaType, src), "<&lt;interface>> A", "<&lt;Table>> B", "List&lt;Item> a<br>b", "</pre><my-tag>", "libs.js")
	}
}

func TestLibrariesComeFromOurCopy(t *testing.T) {
	for src, want := range map[string]string{
		`<script src="https://cdn.jsdelivr.net/npm/mermaid@10/dist/mermaid.min.js" integrity="x"></script>`:         "mermaid/dist/mermaid.min.js",
		`<script src=//unpkg.com/mermaid></script>`:                                                                 "mermaid/dist/mermaid.min.js",
		`<script type=module>import m from "https://cdn.jsdelivr.net/npm/mermaid@11/+esm"</script>`:                 "mermaid/dist/mermaid.esm.min.mjs",
		`<script type=importmap>{"imports": {"mermaid": "https://esm.sh/mermaid@11"}}</script>`:                     "mermaid/dist/mermaid.esm.min.mjs",
		`<script src="https://cdnjs.cloudflare.com/ajax/libs/highlight.js/11.9.0/highlight.min.js"></script>`:       "highlight/highlight.min.js",
		`<script src="https://unpkg.com/@highlightjs/cdn-assets@11/languages/go.min.js"></script>`:                  "highlight/languages/go.min.js",
		`<link rel=stylesheet href="https://cdn.jsdelivr.net/gh/highlightjs/cdn-release@11/build/styles/nord.css">`: "highlight/styles/nord.min.css",
	} {
		expect(t, page(t, htmlPage, src), `"/_offprint/lib/`+want+`"`, "!//", "!integrity")
		if uses := inspect(t, htmlPage, src).Uses; uses.Mermaid != strings.HasPrefix(want, "mermaid") || uses.Mermaid == uses.Highlight {
			t.Errorf("%s uses %+v", src, uses)
		}
	}
	expect(t, page(t, htmlPage, `<script src=//unpkg.com/mermaid></script><div class="a mermaid">`), `data-own="mermaid"`)
	expect(t, page(t, htmlPage, `<script src=//unpkg.com/mermaid-extra></script><a href=//unpkg.com/mermaid>`), "!_offprint")
}

func TestRewriteChangesOnlyTheURLs(t *testing.T) {
	for mediaType, src := range map[string]string{
		htmlPage: "<P>old\n<img src=\"@\" srcset=\"@ 2x, keep.png 3x\"><style>\np{background:url(@)}</style>",
		css:      "/* old */\n@import '@';",
		script:   "// old\nimport('@')",
		markdown: "---\na: '![](//example.com/old)'\n---\n![a](@ \"t\")\n\n```\n![](//example.com/old)\n```\n\n![r] <img src=\"@\">\n\n[r]: @\n",
	} {
		with := func(url string) map[string]string {
			return savedForms(strings.NewReplacer("@import", "@import", "@", url).Replace(src))
		}
		want := with("new%20%281%29")
		for form, saved := range with("//example.com/old") {
			got, err := render.Rewrite("p", mediaType, []byte(saved), func(r render.Ref) (string, bool) { return "new (1)", r.URL != "keep.png" })
			if err != nil || string(render.Text(mediaType, got)) != string(render.Text(mediaType, []byte(want[form]))) {
				t.Errorf("%s as %s: got %q, %v", mediaType, form, got, err)
			}
		}
	}
}

func TestRebase(t *testing.T) {
	for _, c := range [][4]string{
		{css, "/c/", "p{a:url(/a%20b.png?v#f) url(b.png) url(../../c.png) url(//example.com/d)}", "p{a:url(/c/a%20b.png?v#f) url(b.png) url(/c/c.png) url(//example.com/d)}"},
		{css, "/", "p{a:url(/a.png)}", "p{a:url(/a.png)}"},
		{script, "/c/", `import "/a.js"; f("/b")`, `import "/c/a.js"; f("/b")`},
		{script, "/", `import("https://esm.run/mermaid")`, `import("/_offprint/lib/mermaid/dist/mermaid.esm.min.mjs")`},
	} {
		if got := string(render.Rebase("d/f", c[0], []byte(c[2]), c[1])); got != c[3] {
			t.Errorf("got %s, want %s", got, c[3])
		}
	}
	got, _ := render.Page(htmlPage, []byte(`<script src=/a.js integrity=x></script><a href=/>`), render.Options{Root: "/c/"})
	expect(t, string(got), `src="/c/a.js" integrity=x`, `href="/c/"`)
}

func TestIndex(t *testing.T) {
	m := &artifact.Manifest{Title: "<i>", Files: []artifact.File{{Path: "d/50% <b>#.txt", Size: 1}}}
	expect(t, string(render.Index(m, render.Options{})), `href="/d/50%25%20%3Cb%3E%23.txt"`, "1 file,", "!<b>", "!<i>")
}

func TestAnyTextRendersAndHasRefsOnItsLines(t *testing.T) {
	pieces := strings.Split("\n|\n|\r|\t| |> |- |[|]|(|)|![a](b)|[^a]|[^a]: |[a]: |[!NOTE]|```|---|#|*|<|>|\"|'|`|${|}|\\|/|=|a|\x00|"+
		"<img src=|<script>|</script>|<style>|<pre class=mermaid>|url(|@import |import |fetch(|<svg>|<h1>|:+1:", "|")
	pieces = append(pieces, "|", "\n|-|\n")
	random := rand.New(rand.NewPCG(1, 2))
	for range 1500 {
		var src []byte
		for range random.IntN(25) {
			src = append(src, pieces[random.IntN(len(pieces))]...)
		}
		lines := 1 + strings.Count(string(src), "\n") + strings.Count(string(src), "\r")
		for _, mediaType := range []string{htmlPage, markdown, css, script} {
			_, err := render.Rewrite("p", mediaType, src, func(r render.Ref) (string, bool) {
				if r.Line < 1 || r.Line > lines {
					t.Errorf("%q has %+v", src, r)
				}
				return "x", true
			})
			if err != nil {
				t.Errorf("%q: %v", src, err)
			}
		}
		expect(t, page(t, markdown, string(src)), "</html>")
	}
}
