package render

import (
	"bytes"
	"strings"

	"golang.org/x/net/html"
)

// references reports the URLs in a tag's attributes.
func (h *htmlScan) references(t tag) {
	if len(t.attrs) == 0 {
		return
	}
	edits := len(h.src.edits)
	url := func(name string, r Ref) {
		h.attribute(t, name, func(value *source) {
			r.URL = string(value.text)
			h.found(value, 0, len(value.text), r)
		})
	}
	href := func(r Ref) {
		url("href", r)
		url("xlink:href", r)
	}
	switch t.name {
	case "a", "area":
		if t.has("download") {
			href(Ref{Kind: Download})
		} else {
			href(Ref{Kind: Link})
		}
	case "base":
		if h.base == "" {
			h.base = strings.TrimSpace(t.get("href"))
		}
		url("href", Ref{Kind: Link})
	case "link":
		if r, ok := linkRef(t); ok {
			url("href", r)
			h.attribute(t, "imagesrcset", h.srcset)
		}
	case "script":
		r := Ref{Kind: Script, Module: t.keyword("type") == "module"}
		url("src", r)
		href(r)
	case "img":
		url("src", Ref{Kind: Image})
		h.attribute(t, "srcset", h.srcset)
	case "source", "audio", "video", "track":
		url("src", Ref{Kind: Media})
		url("poster", Ref{Kind: Image})
		h.attribute(t, "srcset", h.srcset)
	case "image", "use", "feimage":
		href(Ref{Kind: Image})
	case "iframe", "frame", "embed":
		url("src", Ref{Kind: Frame})
	case "object":
		url("data", Ref{Kind: Frame})
	case "form":
		url("action", Ref{Kind: Form})
	case "input", "button":
		url("src", Ref{Kind: Image})
		url("formaction", Ref{Kind: Form})
	case "body", "table", "td", "th":
		url("background", Ref{Kind: Image})
	}
	if a, ok := t.find("integrity"); ok && len(h.src.edits) > edits && !h.onlyMoved(t) {
		h.src.replace(a.start, a.end, "")
	}
	h.attribute(t, "style", h.css)
	for _, a := range t.attrs {
		if strings.HasPrefix(a.name, "on") {
			h.value(a, h.js)
		}
	}
}

// onlyMoved reports whether a tag names a file of the version, whose bytes a new URL does not change.
func (*htmlScan) onlyMoved(t tag) bool {
	_, _, local := Resolve("", t.get("src")+t.get("href"))
	return local
}

func (h *htmlScan) attribute(t tag, name string, scan func(*source)) {
	if a, ok := t.find(name); ok {
		h.value(a, scan)
	}
}

// value scans an attribute's value, and writes it anew if the scan changed it.
func (h *htmlScan) value(a attribute, scan func(*source)) {
	if a.valueAt == a.end {
		return
	}
	value := newSource([]byte(a.value()), h.src.line(a.valueAt))
	scan(value)
	if len(value.edits) > 0 {
		h.src.replace(a.valueAt, a.end, `"`+html.EscapeString(string(value.edited()))+`"`)
	}
}

// linkRef says what a <link> loads, if anything.
func linkRef(t tag) (Ref, bool) {
	for rel := range strings.FieldsSeq(t.keyword("rel")) {
		switch rel {
		case "stylesheet":
			return Ref{Kind: Style}, true
		case "icon", "apple-touch-icon", "apple-touch-icon-precomposed", "mask-icon":
			return Ref{Kind: Image}, true
		case "modulepreload":
			return Ref{Kind: Script, Module: true}, true
		case "manifest":
			return Ref{Kind: Manifest}, true
		case "preload", "prefetch":
			switch as := t.keyword("as"); as {
			case "style":
				return Ref{Kind: Style}, true
			case "script", "image", "font":
				return Ref{Kind: RefKind(as)}, true
			}
			return Ref{Kind: kindByName(t.get("href"))}, true
		}
	}
	return Ref{}, false
}

// srcset reports each candidate's URL. A URL may hold commas, but not end in one.
func (s *scanner) srcset(src *source) {
	for rest := src.text; ; {
		if rest = bytes.TrimLeft(rest, htmlSpace+","); len(rest) == 0 {
			return
		}
		start, word := len(src.text)-len(rest), rest
		if i := bytes.IndexAny(rest, htmlSpace); i >= 0 {
			word = rest[:i]
		}
		url := bytes.TrimRight(word, ",")
		s.found(src, start, start+len(url), Ref{URL: string(url), Kind: Image})
		_, rest, _ = bytes.Cut(rest[len(url):], []byte{','})
	}
}
