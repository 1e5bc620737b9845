package e2e

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/offprint-dev/offprint/artifact"
)

func TestFilesAreServedAndPulledUnderTheirNames(t *testing.T) {
	h := newHome(t)
	files := []struct{ name, url, content, mediaType string }{
		{"50%-0.txt", "50%25-0.txt", "half", "text/plain"},
		{"hello%20copy.txt", "hello%2520copy.txt", "copy", "text/plain"},
		{"a b#c.txt", "a%20b%23c.txt", "spaced", "text/plain"},
		{"assets/m.mjs", "assets/m.mjs", "export {}", "text/javascript"},
		{"m.wasm", "m.wasm", "\x00asm\x01\x00\x00\x00", "application/wasm"},
		{"s.css", "s.css", "p{}", "text/css"},
		{"i.svg", "i.svg", `<svg xmlns="http://www.w3.org/2000/svg"/>`, "image/svg+xml"},
		{"f.woff2", "f.woff2", "wOF2\x00\x01\x00\x00", "font/woff2"},
	}
	h.Write("site/index.html", "<p>site</p>")
	for _, f := range files {
		h.Write("site/"+f.name, f.content)
	}
	p, token := h.Publish("site"), h.Token()
	h.OK("pull", p.URL, "copy")
	for _, f := range files {
		status, header, body := get(t, p.ContentURL+f.url, token)
		if status != http.StatusOK || body != f.content || !strings.HasPrefix(header.Get("Content-Type"), f.mediaType) {
			t.Errorf("%s: %d, %q, %q", f.name, status, header.Get("Content-Type"), body)
		}
		if got := h.Read("copy/" + f.name); got != f.content {
			t.Errorf("%s was pulled as %q", f.name, got)
		}
	}
	for _, url := range []string{p.URL, p.ContentURL, p.ContentURL + "s.css"} {
		if status, _, _ := get(t, url, ""); status == http.StatusOK {
			t.Errorf("%s is open with no credential", url)
		}
	}
}

func TestAccentsMatchHoweverTheyAreEncoded(t *testing.T) {
	const composed, decomposed = "caf\u00e9.png", "cafe\u0301.png"
	h := newHome(t)
	h.Write("page.html", `<img src="`+composed+`">`)
	h.Write(decomposed, "picture")
	p := h.Publish("page.html")
	if _, _, body := get(t, p.ContentURL+"caf%C3%A9.png", h.Token()); body != "picture" || len(p.Warnings) > 0 {
		t.Errorf("served %q, with warnings %v", body, p.Warnings)
	}

	h.Write(composed, "another")
	if h.Read(decomposed) == "another" {
		return // this disk cannot hold both
	}
	if e := h.Fails(5, "publish", "."); !strings.Contains(e.Message, composed) || !strings.Contains(e.Message, decomposed) {
		t.Errorf("the refusal does not name both: %s", e.Message)
	}
}

func TestTextAsPeopleSaveIt(t *testing.T) {
	h := newHome(t)
	token := h.Token()
	h.Write("bom.md", "\ufeff---\r\ntitle: From the front\r\nauthor: nobody\r\n---\r\n# Heading\r\n")
	p := h.Publish("bom.md")
	if _, _, page := get(t, p.ContentURL, token); p.Title != "From the front" || strings.Contains(page, "author: nobody") {
		t.Errorf("title %q, page:\n%s", p.Title, page)
	}

	h.Write("late.html", "<p>"+strings.Repeat("plain ", 2000)+"🎉</p>")
	_, header, page := get(t, h.Publish("late.html").ContentURL, token)
	if !strings.Contains(page, "🎉") || !strings.Contains(strings.ToLower(header.Get("Content-Type")), "charset=utf-8") {
		t.Errorf("the emoji is not served as UTF-8 (%s)", header.Get("Content-Type"))
	}
}

func TestViteBuildTakesItsRootAbsoluteAssets(t *testing.T) {
	h := newHome(t)
	h.Write("dist/index.html", `<script type="module" src="/assets/index-abc.js"></script>`)
	h.Write("dist/assets/index-abc.js", `import "./chunk.js"`)
	h.Write("dist/assets/chunk.js", "export {}")
	p := h.Publish("dist/index.html")
	if _, _, body := get(t, p.ContentURL+"assets/chunk.js", h.Token()); body != "export {}" || len(p.Warnings) > 0 {
		t.Errorf("served %q, with warnings %v", body, p.Warnings)
	}
}

func TestBlockedScriptIsWarnedOf(t *testing.T) {
	const cdn = "https://cdn.jsdelivr.net/npm/chart.js"
	h := newHome(t)
	h.Write("chart.html", "<h1>Chart</h1>\n<script src=\""+cdn+"\"></script>\n")
	warned := func(w artifact.Warning) bool {
		return w.File == "chart.html" && w.Line == 2 && strings.Contains(w.Message, cdn) && strings.Contains(w.Message, "--vendor")
	}
	if p := h.Publish("chart.html"); !slices.ContainsFunc(p.Warnings, warned) {
		t.Errorf("warnings: %+v", p.Warnings)
	}
	h.Serve("--allow-cdn", "cdn.jsdelivr.net")
	if p := h.Publish("chart.html"); len(p.Warnings) > 0 {
		t.Errorf("warnings about an allowed host: %+v", p.Warnings)
	}
}

func TestUsersTextCannotActOnATerminal(t *testing.T) {
	h := newHome(t)
	h.Write("site/index.md", "# Title \u202e\n\nred \x1b[31m\n")
	h.Write("site/.hidden\x1b[2J", "x")
	outputs := []string{h.OK("publish", "site").Stdout, h.OK("list").Stdout, h.OK("diff", "site").Stdout, h.OK("show", "site", "--json").Stdout}
	for _, out := range outputs {
		if strings.ContainsAny(out, "\x1b\u202e") || !strings.Contains(out, `\u202e`) {
			t.Errorf("not escaped: %q", out)
		}
	}
}
