package render

import (
	"bytes"

	"github.com/yuin/goldmark/ast"
	extast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// footnotes ties one document's footnotes to their references. Goldmark's own
// parts search all the footnotes for each reference, and sort them by insertion.
type footnotes struct {
	all     []*extast.Footnote
	byLabel map[string]*footnote
	used    []*footnote // in the order of their first references
}

type footnote struct {
	*extast.Footnote
	references int
}

// footnoteBlocks is goldmark's parser of definitions, but leaves each where it is until the end.
type footnoteBlocks struct {
	parser.BlockParser
	notes *footnotes
}

func (b footnoteBlocks) Close(node ast.Node, _ text.Reader, _ parser.Context) {
	n := node.(*extast.Footnote) //nolint:forcetypeassert // all that its parser opens
	b.notes.all = append(b.notes.all, n)
	if b.notes.byLabel[string(n.Ref)] == nil {
		b.notes.byLabel[string(n.Ref)] = &footnote{Footnote: n}
	}
}

// Trigger includes "!", or an exclamation before a reference would open an image.
func (f *footnotes) Trigger() []byte { return []byte("![") }

// Parse reads a reference.
func (f *footnotes) Parse(parent ast.Node, block text.Reader, _ parser.Context) ast.Node {
	line, at := block.PeekLine()
	line, exclaimed := bytes.CutPrefix(line, []byte("!"))
	if !bytes.HasPrefix(line, []byte("[^")) {
		return nil
	}
	if exclaimed {
		block.Advance(1)
	}
	block.Advance(2)
	label, closed := block.FindClosure('[', ']', text.FindClosureOptions{Advance: true})
	if !closed {
		return nil
	}
	note := f.byLabel[string(block.Value(label.At(0)))]
	if note == nil {
		return nil
	}
	if note.references == 0 {
		f.used = append(f.used, note)
		note.Index = len(f.used)
	}
	if exclaimed {
		parent.AppendChild(parent, ast.NewTextSegment(at.WithStop(at.Start+1)))
	}
	link := extast.NewFootnoteLink(note.Index)
	link.RefIndex = note.references
	note.references++
	return link
}

// Transform moves the footnotes that are used to the end, with links back, and drops the rest.
func (f *footnotes) Transform(root *ast.Document, _ text.Reader, _ parser.Context) {
	for _, n := range f.all {
		n.Parent().RemoveChild(n.Parent(), n)
	}
	if len(f.used) == 0 {
		return
	}
	list := extast.NewFootnoteList()
	for _, note := range f.used {
		var last ast.Node = note.Footnote
		if ast.IsParagraph(note.LastChild()) {
			last = note.LastChild()
		}
		for i := range note.references {
			back := extast.NewFootnoteBacklink(note.Index)
			back.RefIndex = i
			last.AppendChild(last, back)
		}
		list.AppendChild(list, note.Footnote)
	}
	root.AppendChild(root, list)
}
