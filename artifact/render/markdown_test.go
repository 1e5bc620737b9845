package render_test

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/artifact/render"
)

const (
	markdown = artifact.TypeMarkdown
	htmlPage = artifact.TypeHTML
	css      = artifact.TypeCSS
	script   = artifact.TypeJavaScript
)

func page(t *testing.T, mediaType, src string) string {
	t.Helper()
	out, err := render.Page(mediaType, []byte(src), render.Options{Path: "page"})
	if err != nil {
		t.Fatal(err)
	}
	return string(out)
}

func inspect(t *testing.T, mediaType, src string) render.Info {
	t.Helper()
	info, err := render.Inspect("page", mediaType, []byte(src))
	if err != nil {
		t.Fatal(err)
	}
	return info
}

// expect checks that got holds each string, and none of those that start with "!".
func expect(t *testing.T, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if text, absent := strings.CutPrefix(want, "!"); strings.Contains(got, text) == absent {
			t.Errorf("want %q in:\n%s", want, got)
		}
	}
}

// savedForms returns a text as different editors save it.
func savedForms(text string) map[string]string {
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(text)
	return map[string]string{
		"LF": text, "CRLF": crlf, "CR": strings.ReplaceAll(text, "\n", "\r"),
		"BOM": "\ufeff" + text, "UTF-16LE": little, "UTF-16BE": big,
	}
}

func TestGitHubMarkdown(t *testing.T) {
	for name, c := range map[string][]string{
		"table": {
			"x\n\n| a | b |\n|:-|-:|\n| `1\\|2` | 3 |\n| 4 |\n", `<table data-line="3">`, `<th align="right">b</th>`,
			"<code>1|2</code>", `<tr data-line="5">`, `<tr data-line="6">`,
		},
		"table after text": {"x\n| a |\n|-|\n| 1 |\n", `<p data-line="1">x</p>`, `<table data-line="2">`},
		"tasks":            {"- [x] a\n- [ ] b\n- c\n", `<li class="task-list-item" data-line="2">`, `checked=""`, `<li data-line="3">c`},
		"emoji":            {":+1: `:+1:` :nothing_such: 10:30:45", "&#x1f44d; <code>:+1:</code> :nothing_such: 10:30:45"},
		"footnote":         {"a[^n]\n\n[^n]: the note\n\nb\n", `href="#fn:1"`, `id="fn:1"`, `<p data-line="3">the note`, "![^n]"},
		"alert":            {"> [!WARNING]\n> hot\n", `markdown-alert-warning`, ">Warning</p>", `<p data-line="2">hot</p>`, "![!"},
		"alert of a list":  {"> [!tip]\n> - a\n", `markdown-alert-tip`, "<li", "![!"},
		"no alert":         {"> [!OTHER]\n> a\n\n> b\n> [!NOTE]\n", "[!OTHER]", "[!NOTE]", "!markdown-alert"},
		"slugs": {
			"# A & `b_c`!\n# Café 日本\n# x\n# x\n# x-1\n# [l](u) *e*\n",
			`id="a--b_c"`, `id="café-日本"`, `id="x"`, `id="x-1"`, `id="x-1-1"`, `id="l-e"`, `href="#x-1"`,
		},
		"underlined heading":  {"\nA\n===\n", `<h1 id="a" data-line="2">`},
		"inline":              {"~~a~~ www.example.com https://example.com/x.", "<del>a</del>", `href="http://www.example.com"`, `href="https://example.com/x"`},
		"code":                {"a\n\n```Go{1}\n<b>\n```\n", `<pre data-line="3"><code class="language-go">&lt;b&gt;`, "libs.js"},
		"plain code":          {"```text\na\n```\n\n    b\n", `<pre data-line="5">`, "!libs.js"},
		"odd language":        {"```\"><b>\na\n```\n", "!<b>"},
		"diagram":             {"```mermaid\n<<interface>> A\n```\n", `<pre class="mermaid" data-line="1">&lt;&lt;interface&gt;&gt; A`, "libs.js"},
		"raw HTML":            {"<details><summary>s</summary>\n\n*a*\n\n</details>\n", "<details>", "<em>a</em>"},
		"opening rule":        {"---\nJust words\n\n---\n", "<hr", "Just words"},
		"empty front matter":  {"---\n---\na\n", "!<hr", `<p data-line="3">`},
		"spaced front matter": {"---\n\n---\na\n", "!<hr"},
		"title is text":       {"---\ntitle: </title><b>\n---\na\n", "<title>&lt;/title&gt;&lt;b&gt;</title>"},
	} {
		t.Run(name, func(t *testing.T) { expect(t, page(t, markdown, c[0]), c[1:]...) })
	}
}

func TestMarkdownRendersAlikeHoweverSaved(t *testing.T) {
	const src = "---\ntitle: Café 🎉\nauthor: hidden\n---\n# Head\n\n```go\na\n```\n"
	want := page(t, markdown, src)
	expect(t, want, "<title>Café 🎉</title>", `<h1 id="head" data-line="5">`, "!hidden", "!<hr")
	for name, saved := range savedForms(src) {
		if got := page(t, markdown, saved); got != want {
			t.Errorf("%s renders as:\n%s", name, got)
		}
	}
}
