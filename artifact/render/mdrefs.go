package render

import (
	"bytes"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"github.com/offprint-dev/offprint/artifact"
)

// markdown scans a document's links, images and raw HTML. The edits have the positions of its source.
func (s *scanner) markdown(d *document) *source {
	s.title, s.declarations, s.warnings = d.front.title, d.front.declarations, d.front.warnings
	src := newSource(d.source, 1)
	var (
		rawHTML     []text.Segment
		heading     string
		headingLine int
	)
	type use struct {
		at   int
		kind RefKind
	}
	seen := map[use]bool{} // one definition may serve many references
	destination := func(n ast.Node, raw []byte, kind RefKind) {
		at := d.locate(raw, n.Pos())
		if at < 0 || seen[use{at, kind}] {
			return
		}
		seen[use{at, kind}] = true
		src.at, src.atLine = at, d.line(at)
		s.found(src, at, at+len(raw), Ref{URL: string(unescapeMarkdown(raw)), Kind: kind})
	}
	walk(d.root, func(node ast.Node) ast.WalkStatus {
		switch n := node.(type) {
		case *ast.Link:
			destination(n, n.Destination, Link)
		case *ast.Image:
			destination(n, n.Destination, Image)
			return ast.WalkSkipChildren // they are its alt text
		case *ast.Heading:
			if heading == "" {
				heading, headingLine = artifact.CleanTitle(plainText(n, d.source, false)), d.line(n.Pos())
			}
		case *ast.FencedCodeBlock:
			language := codeLanguage(n, d.source)
			s.needs.Mermaid = s.needs.Mermaid || language == "mermaid"
			s.needs.Highlight = s.needs.Highlight || highlights(language)
			if b, ok := fenceBlock(n, d.source); ok {
				b.Line = d.line(n.Pos())
				b.TextLine = b.Line + 1
				s.blocks = append(s.blocks, b)
			}
		case *ast.Text:
			// It may be the text of a raw heading, as in READMEs that centre theirs.
			if heading == "" && len(rawHTML) > 0 && bytes.IndexByte(n.Value(d.source), '<') < 0 {
				rawHTML = append(rawHTML, n.Segment)
			}
		case *ast.RawHTML:
			rawHTML = append(rawHTML, n.Segments.Sliced(0, n.Segments.Len())...)
		case *ast.HTMLBlock:
			rawHTML = append(rawHTML, n.Lines().Sliced(0, n.Lines().Len())...)
			if n.HasClosure() {
				rawHTML = append(rawHTML, n.ClosureLine)
			}
		}
		return ast.WalkContinue
	})
	if len(rawHTML) > 0 {
		// With all else blanked, the raw HTML reads as one document in which every position holds.
		src.text = bytes.Clone(d.source)
		blank(src.text)
		for _, segment := range rawHTML {
			copy(src.text[segment.Start:], d.source[segment.Start:segment.Stop])
		}
		s.html(src)
	}
	if heading != "" && (s.heading == "" || headingLine < s.headingLine) {
		s.heading = heading
	}
	return src
}

// locate returns where in the source a link's destination is written, or -1.
func (d *document) locate(raw []byte, linkAt int) int {
	if len(raw) == 0 {
		return -1
	}
	// The parser slices the source, except on a line that starts with part of a tab.
	if at := cap(d.source) - cap(raw); at >= 0 && at < len(d.source) && &d.source[at] == &raw[0] {
		return at
	}
	if i := bytes.Index(d.source[max(0, linkAt):], raw); i >= 0 {
		return max(0, linkAt) + i
	}
	return bytes.Index(d.source, raw)
}
