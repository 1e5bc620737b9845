package render

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/offprint-dev/offprint/artifact"
)

// scanner makes one pass over a file. It shows each reference to visit, which
// may replace it, and notes what else the file says about itself.
type scanner struct {
	visit func(Ref) (newURL string, ok bool)

	title        string
	heading      string
	headingLine  int
	base         string
	headAt       int // where the first thing in <head> goes
	declarations []declaration
	blocks       []Block
	hasCards     bool
	warnings     []artifact.Warning

	needs  Libraries // for the diagrams and code that the page holds
	loads  Libraries // by its own tags and imports
	themed bool      // it loads one of highlight.js's themes
}

// scan reads any type that may refer to others but Markdown, which must be parsed first.
func (s *scanner) scan(mediaType string, text []byte) *source {
	src := newSource(text, 1)
	switch mediaType {
	case artifact.TypeHTML, artifact.TypeSVG:
		s.html(src)
	case artifact.TypeCSS:
		s.css(src)
	case artifact.TypeJavaScript:
		s.js(src)
	}
	return src
}

// found reports the reference that is written at src.text[start:end].
func (s *scanner) found(src *source, start, end int, r Ref) {
	r.URL = strings.TrimSpace(r.URL)
	inline := r.URL == "" || r.URL[0] == '#' || len(r.URL) >= 5 && strings.EqualFold(r.URL[:5], "data:")
	if inline && r.Kind != Download {
		return
	}
	r.Line = src.line(start)
	switch file := libraryFile(r); {
	case strings.HasPrefix(file, mermaidFolder):
		s.loads.Mermaid = true
	case strings.HasPrefix(file, mathJaxFolder):
		s.loads.MathJax = true
	case file == requireJSFile:
		s.loads.RequireJS = true
	case file != "" && r.Kind == Style:
		s.themed = true
	case file != "":
		s.loads.Highlight = true
	}
	if newURL, ok := s.visit(r); ok {
		src.replace(start, end, escapeDelimiters(newURL))
	}
}

// escapeDelimiters makes a URL safe between any quotes or brackets of HTML, CSS, JavaScript and Markdown.
func escapeDelimiters(url string) string {
	var b strings.Builder
	for _, c := range []byte(url) {
		if c <= ' ' || strings.IndexByte("\"'`()<>{}|\\", c) >= 0 {
			fmt.Fprintf(&b, "%%%02X", c)
		} else {
			b.WriteByte(c)
		}
	}
	return b.String()
}

// Rewrite returns a file's source with some of its URLs replaced. A tag whose
// URL changes loses its integrity attribute, since the file that it now names may differ.
func Rewrite(path, mediaType string, src []byte, replace func(Ref) (newURL string, ok bool)) ([]byte, error) {
	if !artifact.MayRefer(mediaType) {
		return src, nil
	}
	s, text := &scanner{visit: replace}, Text(mediaType, src)
	var scanned *source
	if mediaType == artifact.TypeMarkdown {
		doc, err := parseMarkdown(path, replaceLoneCRs(text))
		if err != nil {
			return nil, err
		}
		scanned = s.markdown(doc)
		scanned.text = text
	} else {
		scanned = s.scan(mediaType, text)
	}
	switch {
	case len(scanned.edits) == 0:
		return src, nil
	case bytes.Equal(text, src):
		return scanned.edited(), nil
	}
	// The result is UTF-8, and a mark outranks whatever encoding the file declares.
	return append([]byte(byteOrderMark), scanned.edited()...), nil
}

// Rebase prepares a stylesheet or script for a browser: it points the built-in
// libraries at our copies, and puts root-absolute URLs under root. It
// returns src itself when nothing changes.
func Rebase(path, mediaType string, src []byte, root string) []byte {
	if mediaType != artifact.TypeCSS && mediaType != artifact.TypeJavaScript {
		return src
	}
	mentions := func(word string) bool { return bytes.Contains(src, []byte(word)) }
	if root == "/" && !slices.ContainsFunc([]string{"mermaid", "highlight", "mathjax", "/require.", GoogleFontsStyles}, mentions) {
		return src
	}
	out, _ := Rewrite(path, mediaType, src, served(path, root)) // only Markdown can fail
	return out
}

// served gives the URL that a browser should see for a reference in the file from.
func served(from, root string) func(Ref) (string, bool) {
	return func(r Ref) (string, bool) {
		if file := libraryFile(r); file != "" {
			return root + artifact.Reserved + "/lib/" + file, true
		}
		if r.IsGoogleFont() {
			// The policy lets these through over https only.
			_, rest, ok := strings.Cut(r.URL, "//")
			return "https://" + rest, ok && !strings.HasPrefix(r.URL, "https:")
		}
		if root == "/" {
			return "", false
		}
		resolved, escaped, local := Resolve(from, r.URL)
		target, suffix := splitSuffix(r.URL)
		if !local || !escaped && target[0] != '/' {
			return "", false
		}
		if resolved != "" && strings.HasSuffix(target, "/") {
			resolved += "/"
		}
		return root + escapePath(resolved) + suffix, true
	}
}
