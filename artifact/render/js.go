package render

import (
	"bytes"
	"slices"
	"strings"

	"github.com/tdewolff/parse/v2/js"
)

func (s *scanner) js(src *source) {
	// Each pattern below has one of these words, and a search is many times faster than the lexer.
	words := []string{"import", "export", "fetch", "open", "Worker", "WebSocket", "EventSource", "sendBeacon", "src", "Audio"}
	if !slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(src.text, []byte(word)) }) {
		return
	}
	lexJS(src.text, func(w *jsWindow) {
		switch w.back(1).kind {
		case js.StringToken, js.TemplateToken, js.TemplateStartToken:
			s.jsLiteral(src, w)
		case js.DotToken:
			if w.is(0, ",", "import", ".", "meta", ".", "url") && w.is(7, "new", "URL", "(") {
				s.jsAsset(src, w, w.back(6))
			}
		default:
		}
	})
}

// jsLiteral reports the literal before the latest token, if its surroundings show that it is a URL to load.
func (s *scanner) jsLiteral(src *source, w *jsWindow) {
	t := w.back(1)
	whole := t.kind != js.TemplateStartToken && w.back(0).kind != js.AddToken && w.back(0).kind != js.DotToken
	r := Ref{Kind: Script, FromPage: true}
	switch {
	case w.is(2, "from"), w.is(2, "import"), w.is(2, "import", "(") && !w.is(4, "."):
		r = Ref{Kind: Script, Module: true}
	case w.is(2, "const", "elkUrl", "="): // a notebook imports this by name, and hides its diagrams if that fails
		r = Ref{Kind: Script, Module: true}
	case w.is(2, "new", "Worker", "("), w.is(2, "new", "SharedWorker", "("):
	case w.is(2, "importScripts", "("):
		r.FromPage = false
	case w.is(2, "new", "Audio", "("):
		r.Kind = Media
	case w.is(2, ".", "src", "="):
		r.Kind = ""
	case isRequest(w):
		r.Kind = Fetch
	default:
		return
	}
	var ok bool
	if r.URL, ok = w.literal(t); !ok || r.Module && isBareSpecifier(r.URL) {
		return
	}
	if r.Kind == "" {
		if r.Kind = kindByName(r.URL); r.Kind == Fetch {
			return
		}
	}
	if whole {
		s.found(src, t.start+1, t.end-1, r)
	} else if _, remote := r.Remote(); remote && r.Kind == Fetch {
		// The start of a computed URL is enough to say where it goes, but is not there to be replaced.
		s.found(newSource(nil, src.line(t.start)), 0, 0, r)
	}
}

// isRequest reports whether the token before the latest is the URL argument of a request.
func isRequest(w *jsWindow) bool {
	if w.is(2, "fetch", "(") {
		return !w.is(4, ".") || w.is(5, "window") || w.is(5, "self") || w.is(5, "globalThis")
	}
	if w.is(2, ",") && w.is(4, ".", "open", "(") {
		method, _ := w.literal(w.back(3))
		return slices.Contains([]string{"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"}, strings.ToUpper(method))
	}
	return w.is(2, "new", "WebSocket", "(") || w.is(2, "new", "EventSource", "(") || w.is(2, ".", "sendBeacon", "(")
}

// jsAsset reports the file in new URL("file", import.meta.url).
func (s *scanner) jsAsset(src *source, w *jsWindow, t jsToken) {
	url, _ := w.literal(t)
	if _, _, local := Resolve("", url); local && !strings.HasSuffix(url, "/") && !strings.HasSuffix(url, ".") {
		s.found(src, t.start+1, t.end-1, Ref{URL: url, Kind: kindByName(url)})
	}
}

// importMap reports the addresses in an import map: the strings that follow a colon.
func (s *scanner) importMap(src *source) {
	lexJS(src.text, func(w *jsWindow) {
		t := w.back(0)
		url, ok := w.literal(t)
		if !ok || !w.is(1, ":") || isBareSpecifier(url) {
			return
		}
		// A prefix for the version's own files names no file.
		if _, _, local := Resolve("", url); !local || !strings.HasSuffix(url, "/") {
			s.found(src, t.start+1, t.end-1, Ref{URL: url, Kind: Script, Module: true})
		}
	})
}

// isBareSpecifier reports whether an import names a package, not a URL.
func isBareSpecifier(s string) bool {
	return !strings.HasPrefix(s, "/") && !strings.HasPrefix(s, "./") && !strings.HasPrefix(s, "../") && !hasScheme(s)
}
