package render

import (
	"bytes"
	"fmt"
	"io"
	"sort"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"

	"github.com/offprint-dev/offprint/artifact"
)

// The limits on Markdown. They count and do not time, so client and server always agree.
const (
	maxNesting  = 200       // open blocks; a list and its item are two
	maxElements = 2_000_000 // blocks, table cells and pieces of inline markup
	maxRendered = 64 * artifact.MiB

	// Several of the parser's searches are quadratic. A document may spend
	// baseSteps on them, and stepsPerByte more for each of its bytes.
	baseSteps    = 200_000_000
	stepsPerByte = 32

	linesPerElement = 4
)

// refusal is the panic that leaves the parser or the renderer, neither of which has another way out.
type refusal struct {
	what string
	hint string
	pos  int // -1 for the whole file
}

func (d *document) catch(err *error) {
	switch r := recover().(type) {
	case nil:
	case refusal:
		where := fmt.Sprintf("%q", d.path)
		if r.pos > 0 {
			where = fmt.Sprintf("line %d of %s", d.line(r.pos), where)
		}
		*err = artifact.Errorf(artifact.CodeLimit, "%s %s", where, r.what).WithHint("%s", r.hint)
	default:
		panic(r)
	}
}

// meter counts what parsing one document costs, and stops it at the limits.
type meter struct {
	source   []byte
	elements int
	steps    int64
	brackets []int // for each open bracket of the block, the elements before it
}

func newMeter(d *document) *meter { return &meter{source: d.source} }

func (m *meter) add(elements, pos int) {
	if m.elements += elements; m.elements > maxElements {
		panic(refusal{fmt.Sprintf("goes over the limit of %d blocks, table cells and pieces of markup", maxElements), "Split it into several pages.", pos})
	}
}

func (m *meter) spend(steps int64, pos int) {
	limit := baseSteps + stepsPerByte*int64(len(m.source))
	if m.steps += steps; m.steps > limit {
		panic(refusal{
			fmt.Sprintf("takes the parser over its limit of %d steps: there are thousands of unclosed brackets or marks", limit),
			"Put raw data in a code fence, break the text up with blank lines, or split it into several pages.", pos,
		})
	}
}

// Transform charges a paragraph for what the transformers after it will do.
func (m *meter) Transform(p *ast.Paragraph, _ text.Reader, _ parser.Context) {
	lines := p.Lines()
	for i := 1; i < lines.Len(); i++ {
		line := bytes.TrimSpace(m.source[lines.At(i).Start:lines.At(i).Stop])
		if bytes.IndexByte(line, '-') >= 0 && len(bytes.Trim(line, "|-: \t")) == 0 {
			// Short rows are filled up, so a table can have far more cells than bytes.
			columns := bytes.Count(bytes.Trim(line, "|"), []byte{'|'}) + 1
			m.add(min(columns, maxElements+1)*(lines.Len()-i), p.Pos())
			break
		}
	}
	m.add(lines.Len(), p.Pos())
}

type meteredBlock struct {
	parser.BlockParser
	meter *meter
}

func (b meteredBlock) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	_, at := reader.Position()
	n, state := b.BlockParser.Open(parent, reader, pc)
	if n == nil {
		return nil, state
	}
	depth := 0
	for p := parent; p.Parent() != nil; p = p.Parent() {
		depth++
	}
	if depth > maxNesting {
		panic(refusal{fmt.Sprintf("is nested too deeply; the limit is %d levels of quotes or %d of lists", maxNesting, maxNesting/2), "Flatten the lists and quotes there.", at.Start})
	}
	b.meter.add(1, at.Start)
	return n, state
}

type meteredInline struct {
	parser.InlineParser
	meter  *meter
	reader meteredReader
}

func (p *meteredInline) Parse(parent ast.Node, block text.Reader, pc parser.Context) ast.Node {
	m := p.meter
	line, at := block.PeekLine()
	p.reader = meteredReader{block, m, parent.Lines()}
	n := p.InlineParser.Parse(parent, &p.reader, pc)
	_, now := block.Position()
	switch {
	case line[0] == ']':
		m.closeBracket(line, at.Start, now.Start)
	case n != nil && n.Kind().String() == "LinkLabelState": // the kind is not exported
		m.brackets = append(m.brackets, m.elements)
	}
	if n == nil {
		m.spend(int64(max(0, now.Start-at.Start)), at.Start)
		return nil
	}
	m.add(1, at.Start)
	if d, ok := n.(*parser.Delimiter); ok {
		if !d.CanOpen && !d.CanClose {
			return asText(parent, d, pc)
		}
		d.Processor = meteredDelimiter{d.Processor, m}
	}
	return n
}

// asText withdraws a mark that can pair with nothing, as in snake_case, so that no search has to pass it.
func asText(parent ast.Node, d *parser.Delimiter, pc parser.Context) ast.Node {
	parent.AppendChild(parent, d)
	d.Length = 0
	pc.RemoveDelimiter(d)
	return ast.NewTextSegment(d.Segment)
}

// closeBracket charges for two searches that do not move the reader: for a link
// within the brackets, and for the end of a destination that opens with "<".
func (m *meter) closeBracket(line []byte, from, to int) {
	last := len(m.brackets) - 1
	if last < 0 {
		return
	}
	m.spend(8*int64(m.elements-m.brackets[last]), from)
	m.brackets = m.brackets[:last]
	rest, opened := bytes.CutPrefix(line, []byte("]("))
	if opened && to <= from+1 && bytes.HasPrefix(bytes.TrimLeft(rest, htmlSpace), []byte{'<'}) {
		m.spend(int64(len(rest)), from)
	}
}

func (p *meteredInline) CloseBlock(parent ast.Node, block text.Reader, pc parser.Context) {
	p.meter.brackets = p.meter.brackets[:0]
	if closer, ok := p.InlineParser.(parser.CloseBlocker); ok {
		closer.CloseBlock(parent, block, pc)
	}
}

// meteredReader charges for text that a parser reads and then gives back.
type meteredReader struct {
	text.Reader
	meter *meter
	lines *text.Segments
}

func (r *meteredReader) SetPosition(line int, to text.Segment) {
	_, from := r.Position()
	r.meter.spend(int64(max(0, from.Start-to.Start)), to.Start)
	r.Reader.SetPosition(line, to)
}

// Value spares the block's reader a search through all its lines.
func (r *meteredReader) Value(s text.Segment) []byte {
	if value := r.meter.source[s.Start:max(s.Start, s.Stop)]; bytes.IndexByte(value, '\n') < 0 {
		return value
	}
	after := func(pos int) int {
		return sort.Search(r.lines.Len(), func(i int) bool { return r.lines.At(i).Start > pos })
	}
	spanned := text.NewSegments()
	spanned.AppendAll(r.lines.Sliced(max(0, after(s.Start)-1), after(s.Stop)))
	return text.NewBlockReader(r.meter.source, spanned).Value(s)
}

// meteredDelimiter charges for each attempt to pair two emphasis marks.
type meteredDelimiter struct {
	parser.DelimiterProcessor
	meter *meter
}

func (d meteredDelimiter) CanOpenCloser(opener, closer *parser.Delimiter) bool {
	d.meter.spend(8, closer.Segment.Start)
	return d.DelimiterProcessor.CanOpenCloser(opener, closer)
}

// cappedWriter stops output that references have multiplied far past any page limit.
type cappedWriter struct {
	to      io.Writer
	written int64
}

func (w *cappedWriter) Write(p []byte) (int, error) {
	if w.written += int64(len(p)); w.written > maxRendered {
		limit := artifact.FormatSize(artifact.KindPage.Limits().Page)
		panic(refusal{"is over " + artifact.FormatSize(maxRendered) + " when rendered; the limit is " + limit, "Split it into several pages, and keep long URLs and data URIs out of link definitions.", -1})
	}
	return w.to.Write(p)
}
