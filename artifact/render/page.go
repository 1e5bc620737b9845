package render

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"golang.org/x/net/html"

	"github.com/offprint-dev/offprint/artifact"
)

// The server's own files that a page may refer to.
const (
	Stylesheet = "markdown.css"
	Loader     = "libs.js"
)

// Options says where and how a page is served.
type Options struct {
	Path string
	// Title is the <title> of a Markdown page or an index. Empty: the page's own.
	Title string
	// Root is the URL path of the version's root, with a final slash. Empty: "/".
	Root string
	// Head is trusted HTML that goes first in <head>.
	Head string
	// Versions holds the version of each of the server's own files, for an address that a browser may cache for good.
	Versions map[string]string
}

func (o Options) root() string { return cmp.Or(o.Root, "/") }

func (o Options) asset(name string) string {
	if version := o.Versions[name]; version != "" {
		name += "?v=" + version
	}
	return html.EscapeString(o.root() + artifact.Reserved + "/" + name)
}

// Page renders HTML or Markdown as a whole document, to be served as UTF-8.
func Page(mediaType string, src []byte, o Options) ([]byte, error) {
	switch mediaType {
	case artifact.TypeHTML:
		s := &scanner{visit: served(o.Path, o.root())}
		page := s.scan(mediaType, Text(mediaType, src))
		o.Head += s.addCards(page)
		// First among edits at the same position, and after the doctype, which decides the rendering mode.
		page.edits = append([]edit{{s.headAt, s.headAt, o.Head + s.loader(o)}}, page.edits...)
		return page.edited(), nil
	case artifact.TypeMarkdown:
		m, err := ParseMarkdown(o.Path, src)
		if err != nil {
			return nil, err
		}
		return m.Page(o), nil
	}
	return nil, artifact.Errorf(artifact.CodeInvalid, "%q is neither HTML nor Markdown", o.Path)
}

// loader is the tag for web/page/libs.ts, if the page has diagrams or code. It
// lists what the page loads for itself, so that nothing is loaded twice.
func (s *scanner) loader(o Options) string {
	if s.needs == (Libraries{}) {
		return ""
	}
	var own []string
	if s.loads.Mermaid {
		own = append(own, "mermaid")
	}
	if s.loads.Highlight {
		own = append(own, "highlight")
	}
	if s.themed {
		own = append(own, "theme")
	}
	return fmt.Sprintf(`<script defer src="%s" data-own="%s"></script>`, o.asset(Loader), strings.Join(own, " "))
}

// styled puts a body into a document with the Markdown style.
func styled(body []byte, o Options) []byte {
	page := fmt.Appendf(make([]byte, 0, len(body)+1024), `<!doctype html>
<html>
<head><meta charset="utf-8">%s
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>%s</title>
<link rel="stylesheet" href="%s">
</head>
<body>
<main class="markdown-body">
`, o.Head, html.EscapeString(o.Title), o.asset(Stylesheet))
	return append(append(page, body...), "</main>\n</body>\n</html>\n"...)
}

// Index renders the page of a version that has none: a list of its files.
func Index(m *artifact.Manifest, o Options) []byte {
	o.Title = cmp.Or(o.Title, m.Title)
	count := fmt.Sprintf("%d files", len(m.Files))
	if len(m.Files) == 1 {
		count = "1 file"
	}
	body := fmt.Appendf(nil, "<h1>%s</h1>\n<p class=\"index-summary\">%s, %s</p>\n<ul class=\"index\">\n",
		html.EscapeString(o.Title), count, artifact.FormatSize(m.Size()))
	for _, f := range m.Files {
		folder, name := path.Split(f.Path)
		body = fmt.Appendf(body, "<li><a href=\"%s\"><span>%s</span>%s</a> <small>%s</small></li>\n",
			html.EscapeString(o.root()+escapePath(f.Path)), html.EscapeString(folder), html.EscapeString(name), artifact.FormatSize(f.Size))
	}
	return styled(append(body, "</ul>\n"...), o)
}
