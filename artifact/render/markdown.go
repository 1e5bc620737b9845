package render

import (
	"bytes"
	"io"
	"slices"

	emoji "github.com/yuin/goldmark-emoji"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// document is parsed Markdown.
type document struct {
	path     string
	front    frontMatter
	source   []byte // the file's text with its front matter blanked, so that positions are the file's
	newlines []int
	root     ast.Node
}

func parseMarkdown(path string, source []byte) (_ *document, err error) {
	d := &document{path: path, front: readFrontMatter(source), source: source}
	if d.front.length > 0 {
		d.source = bytes.Clone(source)
		blank(d.source[:d.front.length])
	}
	defer d.catch(&err)
	m := newMeter(d)
	m.add(bytes.Count(source, []byte{'\n'})/linesPerElement, 0)
	for at := 0; ; at++ {
		i := bytes.IndexByte(source[at:], '\n')
		if i < 0 {
			break
		}
		at += i
		d.newlines = append(d.newlines, at)
	}
	d.root = newParser(m).Parse(text.NewReader(d.source))
	return d, nil
}

// newParser assembles GitHub's dialect by hand, so that the meter can stand before each part.
func newParser(m *meter) parser.Parser {
	notes := &footnotes{byLabel: map[string]*footnote{}}
	blocks := append(parser.DefaultBlockParsers(), util.Prioritized(footnoteBlocks{extension.NewFootnoteBlockParser(), notes}, 999))
	for i, p := range blocks {
		blocks[i].Value = meteredBlock{p.Value.(parser.BlockParser), m} //nolint:forcetypeassert // the list's type
	}
	inlines := append(parser.DefaultInlineParsers(),
		util.Prioritized(extension.NewTaskCheckBoxParser(), 0),
		util.Prioritized(notes, 101),
		util.Prioritized(extension.NewStrikethroughParser(), 500),
		util.Prioritized(emoji.NewParser(), 998),
		util.Prioritized(extension.NewLinkifyParser(), 999),
	)
	for i, p := range inlines {
		if p.Value == parser.NewLinkParser() {
			p.Value = &linkParser{InlineParser: parser.NewLinkParser(), meter: m}
		}
		inlines[i].Value = &meteredInline{InlineParser: p.Value.(parser.InlineParser), meter: m} //nolint:forcetypeassert // the list's type
	}
	return parser.NewParser(
		parser.WithBlockParsers(blocks...),
		parser.WithInlineParsers(inlines...),
		parser.WithParagraphTransformers(
			util.Prioritized(m, 0),
			util.Prioritized(alertTransformer{}, 50),
			util.Prioritized(definitionTransformer{}, 100),
			util.Prioritized(extension.NewTableParagraphTransformer(), 200),
		),
		parser.WithASTTransformers(
			util.Prioritized(pipeTransformer{}, 0),
			util.Prioritized(notes, 999),
		),
	)
}

// render writes the document's body as HTML, and returns its size.
func (d *document) render(w io.Writer) (_ int64, err error) {
	defer d.catch(&err)
	d.annotate()
	r := renderer.NewRenderer(html.WithUnsafe(), renderer.WithNodeRenderers(
		util.Prioritized(blockRenderer{}, 100),
		util.Prioritized(emoji.NewHTMLRenderer(), 200),
		util.Prioritized(extension.NewTableHTMLRenderer(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)), 500),
		util.Prioritized(extension.NewStrikethroughHTMLRenderer(), 500),
		util.Prioritized(extension.NewTaskCheckBoxHTMLRenderer(), 500),
		util.Prioritized(extension.NewFootnoteHTMLRenderer(), 500),
		util.Prioritized(html.NewRenderer(), 1000),
	))
	out := &cappedWriter{to: w}
	err = r.Render(out, d.source, d.root)
	return out.written, err
}

// line returns the line of a position. Nodes are not in the source's order: footnotes move to the end.
func (d *document) line(pos int) int {
	before, _ := slices.BinarySearch(d.newlines, pos)
	return before + 1
}

// walk visits each node before its children.
func walk(root ast.Node, visit func(ast.Node) ast.WalkStatus) {
	_ = ast.Walk(root, func(n ast.Node, entering bool) (ast.WalkStatus, error) { // only the callback could fail
		if !entering {
			return ast.WalkContinue, nil
		}
		return visit(n), nil
	})
}

// blank turns text into spaces, but for its line ends.
func blank(text []byte) {
	for i, c := range text {
		if c != '\n' {
			text[i] = ' '
		}
	}
}
