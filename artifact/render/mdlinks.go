package render

import (
	"bytes"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// definitionLines is the most lines that one link definition can have.
const definitionLines = 128

// definitionTransformer gives goldmark a paragraph's link definitions a few
// at a time, since it goes through all the lines that it has for each of them.
type definitionTransformer struct{}

func (definitionTransformer) Transform(p *ast.Paragraph, reader text.Reader, pc parser.Context) {
	lines, parent := p.Lines(), p.Parent()
	for lines.Len() > definitionLines {
		// Where it can, a part ends before a label, and so not between a destination and its title.
		n := definitionLines
		for i := n; i > 0; i-- {
			if line := lines.At(i); bytes.HasPrefix(bytes.TrimSpace(line.Value(reader.Source())), []byte{'['}) {
				n = i
				break
			}
		}
		part := ast.NewParagraph()
		part.Lines().AppendAll(lines.Sliced(0, n))
		part.SetBlankPreviousLines(p.HasBlankPreviousLines())
		parent.InsertBefore(parent, p, part)
		parser.LinkReferenceParagraphTransformer.Transform(part, reader, pc)
		parent.RemoveChild(parent, part)
		taken := n - part.Lines().Len()
		if taken == 0 {
			return
		}
		lines.SetSliced(taken, lines.Len())
	}
	parser.LinkReferenceParagraphTransformer.Transform(p, reader, pc)
}

// linkParser is goldmark's. To find the emphasis within a link, that goes back to the last
// mark before it, however far. So in a long paragraph each open bracket has an empty mark before it.
type linkParser struct {
	parser.InlineParser
	meter *meter
	marks []*parser.Delimiter // for each open bracket, or nil
}

// longParagraph is how many pieces are too many to go through for each link.
const longParagraph = 64

func (p *linkParser) Parse(parent ast.Node, block text.Reader, pc parser.Context) ast.Node {
	line, _ := block.PeekLine()
	if line[0] == '[' || bytes.HasPrefix(line, []byte("![")) {
		var mark *parser.Delimiter
		if parent.ChildCount() > longParagraph {
			mark = parser.NewDelimiter(true, false, 0, 0, meteredDelimiter{unpaired{}, p.meter})
			parent.AppendChild(parent, mark)
			pc.PushDelimiter(mark)
		}
		p.marks = append(p.marks, mark)
	}
	n := p.InlineParser.Parse(parent, block, pc)
	if last := len(p.marks) - 1; line[0] == ']' && last >= 0 {
		if p.marks[last] != nil {
			pc.RemoveDelimiter(p.marks[last])
		}
		p.marks = p.marks[:last]
	}
	return n
}

func (p *linkParser) CloseBlock(parent ast.Node, block text.Reader, pc parser.Context) {
	p.marks = p.marks[:0]
	p.InlineParser.(parser.CloseBlocker).CloseBlock(parent, block, pc) //nolint:forcetypeassert // goldmark's is one
}

// unpaired is the kind of mark that nothing closes.
type unpaired struct{ parser.DelimiterProcessor }

func (unpaired) CanOpenCloser(_, _ *parser.Delimiter) bool { return false }
