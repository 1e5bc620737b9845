package e2e

import (
	"bytes"
	"io/fs"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"github.com/offprint-dev/offprint/artifact/render"
	"github.com/offprint-dev/offprint/internal/assert"
)

// manualPage is a Markdown file of the repository, as Offprint renders it. Its headings get GitHub's ids.
type manualPage struct {
	ids, links []string
	code       []snippet
}

// snippet is a block of code or a span.
type snippet struct {
	block          bool
	language, text string
}

func readManualPage(t *testing.T, name string) (page manualPage) {
	t.Helper()
	source, err := fs.ReadFile(os.DirFS(".."), name)
	assert.OK(t, err)
	rendered, err := render.Page("text/markdown", source, render.Options{})
	assert.OK(t, err)
	root, err := html.Parse(bytes.NewReader(rendered))
	assert.OK(t, err)
	for n := range root.Descendants() {
		attrs := map[string]string{}
		for _, a := range n.Attr {
			attrs[a.Key] = a.Val
		}
		if id := attrs["id"]; id != "" {
			page.ids = append(page.ids, id)
		}
		switch {
		case n.Type != html.ElementNode:
		case n.Data == "a":
			page.links = append(page.links, attrs["href"])
		case n.Data == "img":
			page.links = append(page.links, attrs["src"])
		case n.Data == "code" && n.FirstChild != nil:
			page.code = append(page.code, snippet{n.Parent.Data == "pre", strings.TrimPrefix(attrs["class"], "language-"), n.FirstChild.Data})
		}
	}
	return page
}

// readManual returns every page, by its path in the repository.
func readManual(t *testing.T) map[string]manualPage {
	t.Helper()
	pages := map[string]manualPage{}
	for _, pattern := range []string{"*.md", "docs/*.md", "examples/*.md", "examples/*/*.md"} {
		names, err := fs.Glob(os.DirFS(".."), pattern)
		assert.OK(t, err)
		if len(names) == 0 {
			t.Fatalf("no file matches %s", pattern)
		}
		for _, name := range names {
			pages[name] = readManualPage(t, name)
		}
	}
	return pages
}

func TestManualLinksResolve(t *testing.T) {
	t.Parallel()
	pages := readManual(t)
	for name, page := range pages {
		for _, link := range page.links {
			u, err := url.Parse(link)
			assert.OK(t, err)
			if u.IsAbs() {
				continue
			}
			target := name
			if u.Path != "" {
				target = path.Join(path.Dir(name), u.Path)
			}
			if _, err := fs.Stat(os.DirFS(".."), target); err != nil {
				t.Errorf("%s links to %s: %v", name, link, err)
			} else if u.Fragment != "" && !slices.Contains(pages[target].ids, u.Fragment) {
				t.Errorf("%s links to %s, but %s has no such heading", name, link, target)
			}
		}
		if dir, file := path.Split(name); dir == "docs/" && file != "README.md" && !slices.Contains(pages["docs/README.md"].links, file) {
			t.Errorf("docs/README.md does not list %s", file)
		}
	}
}
