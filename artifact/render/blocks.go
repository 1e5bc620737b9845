package render

import (
	"cmp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
)

// BlockKind says what a block is meant as.
type BlockKind int

// The kinds of block.
const (
	// SchemaBlock is a JSON Schema, and Name is what data calls it by.
	SchemaBlock BlockKind = iota + 1
	// DataBlock is JSON, and Name is its schema's.
	DataBlock
	decisionYAML
	decisionJSON
)

// Block is a script element or a fence that is there for programs to read.
type Block struct {
	Kind BlockKind
	Name string
	Text []byte
	File string
	// Line is where the block opens, and TextLine where Text starts.
	Line, TextLine int

	at int // where its element starts in HTML
}

// scriptBlock notes a script element if it is a block. Its text, if any, follows.
func (h *htmlScan) scriptBlock(t tag) {
	b := Block{at: t.start}
	switch kind := t.keyword("type"); {
	case kind == "application/offprint-decision+json":
		b.Kind = decisionJSON
	case kind == "application/schema+json":
		b.Kind, b.Name = SchemaBlock, strings.TrimSpace(t.get("id"))
	case kind == "application/json" && t.has("data-schema"):
		b.Kind, b.Name = DataBlock, strings.TrimSpace(t.get("data-schema"))
	default:
		return
	}
	b.Line = h.src.line(t.start)
	b.TextLine = h.src.line(t.end)
	h.blocks = append(h.blocks, b)
}

// blockText gives a script's text to the block that scriptBlock made of it.
func (h *htmlScan) blockText(open tag, text []byte) {
	if n := len(h.blocks); n > 0 && h.blocks[n-1].at == open.start {
		h.blocks[n-1].Text = text
	}
}

// fenceBlock reads a fence that opens with "decision", "json-schema NAME" or "json schema=NAME".
func fenceBlock(node ast.Node, source []byte) (b Block, ok bool) {
	fence, ok := node.(*ast.FencedCodeBlock)
	if !ok || fence.Info == nil {
		return b, false
	}
	language, rest := codeLanguage(fence, source), ""
	if words := strings.Fields(string(fence.Info.Value(source))); len(words) > 1 {
		rest = words[1]
	}
	switch name, named := strings.CutPrefix(rest, "schema="); {
	case language == "decision":
		b.Kind = decisionYAML
	case language == "json-schema" && rest != "":
		b.Kind, b.Name = SchemaBlock, rest
	case language == "json" && named:
		b.Kind, b.Name = DataBlock, strings.Trim(name, `"'`)
	default:
		return b, false
	}
	b.at, b.Text = -1, fence.Lines().Value(source)
	return b, true
}

// fileBlocks returns the blocks of the file at path, in the order of its source.
func (s *scanner) fileBlocks(path string) []Block {
	for i := range s.blocks {
		s.blocks[i].File = path
	}
	slices.SortStableFunc(s.blocks, func(a, b Block) int { return cmp.Compare(a.Line, b.Line) })
	return s.blocks
}

// IsName reports whether s can name a decision or a schema. A name has no room for a sentence.
func IsName(s string) bool {
	return s != "" && len(s) <= 64 && !strings.ContainsFunc(s, func(r rune) bool {
		return r > 'z' || !isLetter(byte(r)) && !strings.ContainsRune("0123456789-_.", r)
	})
}
