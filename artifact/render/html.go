package render

import (
	"bytes"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/offprint-dev/offprint/artifact"
)

// titleWindow is how far into a page its <title> may start.
const titleWindow = 8 << 10

// htmlScan is the state of one pass over HTML or SVG.
type htmlScan struct {
	*scanner
	src *source

	open        tag  // the start tag before the current token, if that was one
	pastHead    bool // a token has come that must follow what we put in <head>
	svgDepth    int
	preDepth    int
	diagram     string // the name of the open element of class mermaid
	diagramNest int
	inHeading   bool
	headingText []byte
}

func (s *scanner) html(src *source) {
	h := htmlScan{scanner: s, src: src}
	z := html.NewTokenizer(bytes.NewReader(src.text))
	for end := 0; ; {
		token := z.Next()
		start := end
		end += len(z.Raw())
		before := h.open
		h.open = tag{}
		switch token {
		case html.ErrorToken:
			h.endHeading()
			return
		case html.DoctypeToken, html.CommentToken:
			if !h.pastHead {
				h.headAt = end
			}
		case html.TextToken:
			h.text(before, start, end)
		case html.EndTagToken:
			name, _ := z.TagName()
			h.endTag(name)
		case html.StartTagToken, html.SelfClosingTagToken:
			t := parseTag(src.text, start, end)
			selfClosed := token == html.SelfClosingTagToken && (h.svgDepth > 0 || t.name == "svg")
			if h.isDiagramText(t) {
				src.replace(start, start+1, "&lt;")
				z.NextIsNotRawText()
				continue
			}
			h.references(t)
			if selfClosed {
				z.NextIsNotRawText()
				continue
			}
			h.startTag(t)
		}
	}
}

// isDiagramText reports whether what looks like a tag is Mermaid's own syntax, as in <<interface>> or List<Item>.
func (h *htmlScan) isDiagramText(t tag) bool {
	return h.diagram != "" && h.svgDepth == 0 && (h.src.text[t.start-1] == '<' || atom.Lookup([]byte(t.name)) == 0)
}

func (h *htmlScan) startTag(t tag) {
	h.open = t
	h.src.tables.startTag(t)
	if !h.pastHead && (t.name == "html" || t.name == "head") {
		h.headAt = t.end
	}
	h.pastHead = h.pastHead || t.name != "html"

	classes := strings.Fields(t.get("class"))
	switch {
	case h.diagram == t.name:
		h.diagramNest++
	case h.diagram == "" && (t.name == "pre" || t.name == "div") && slices.Contains(classes, "mermaid"):
		h.diagram, h.diagramNest, h.needs.Mermaid = t.name, 1, true
	}
	h.hasCards = h.hasCards || slices.Contains(classes, cardClass)
	switch t.name {
	case "script":
		h.scriptBlock(t)
	case "svg":
		h.svgDepth++
	case "pre":
		h.preDepth++
	case "code":
		h.needs.Highlight = h.needs.Highlight || h.preDepth > 0 && slices.ContainsFunc(classes, namesLanguage)
	case "br":
		if h.inHeading {
			h.headingText = append(h.headingText, ' ')
		}
	case "h1", "h2", "h3", "h4", "h5", "h6":
		if h.heading == "" && !h.inHeading {
			h.inHeading, h.headingLine = true, h.src.line(t.start)
		}
	}
}

func namesLanguage(class string) bool {
	language, ok := strings.CutPrefix(class, "language-")
	if !ok {
		language, ok = strings.CutPrefix(class, "lang-")
	}
	return ok && highlights(language)
}

func highlights(language string) bool {
	return !slices.Contains([]string{"", "text", "txt", "plain", "plaintext", "none", "mermaid", "decision"}, strings.ToLower(language))
}

func (h *htmlScan) endTag(name []byte) {
	h.pastHead = true
	h.src.tables.endTag(name)
	if h.diagram == string(name) {
		if h.diagramNest--; h.diagramNest == 0 {
			h.diagram = ""
		}
	}
	switch string(name) {
	case "svg":
		h.svgDepth = max(0, h.svgDepth-1)
	case "pre":
		h.preDepth = max(0, h.preDepth-1)
	case "h1", "h2", "h3", "h4", "h5", "h6":
		h.endHeading()
	}
}

func (h *htmlScan) endHeading() {
	if h.inHeading {
		h.heading = artifact.CleanTitle(html.UnescapeString(string(h.headingText)))
		h.inHeading, h.headingText = false, nil
	}
}

// text handles the text that follows the tag open, which may be the whole of a script, style or title.
func (h *htmlScan) text(open tag, start, end int) {
	text := h.src.text[start:end]
	h.pastHead = h.pastHead || !isBlank(text)
	switch open.name {
	case "style":
		h.src.within(start, end, h.css)
	case "script":
		h.blockText(open, text)
		h.script(open, start, end)
	case "title":
		if h.title == "" && h.svgDepth == 0 && open.start < titleWindow {
			h.title = artifact.CleanTitle(html.UnescapeString(string(text)))
		}
	default:
		h.src.tables.text(text)
		if h.inHeading && len(h.headingText) < titleWindow {
			h.headingText = append(h.headingText, text[:min(len(text), titleWindow)]...)
		}
	}
}

func (h *htmlScan) script(open tag, start, end int) {
	switch kind := open.keyword("type"); {
	case kind == "application/offprint+json":
		h.declarations = append(h.declarations, jsonDeclaration(h.src.text[start:end], h.src.line(start)))
	case kind == "importmap":
		h.src.within(start, end, h.importMap)
	case open.has("src"): // browsers ignore the text
	case kind == "" || kind == "module" || strings.HasSuffix(kind, "/javascript") || strings.HasSuffix(kind, "/ecmascript"):
		h.src.within(start, end, h.js)
	}
}
