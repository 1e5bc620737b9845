package anchor

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"math"
	"slices"

	"github.com/offprint-dev/offprint/api"
)

// markedLine is a line that is not blank, with too little of its hash to tell what it said.
type markedLine struct {
	line, mark int
}

func (t *text) markLines() (marked []markedLine) {
	for i, start := range t.starts {
		end := len(t.bytes)
		if i+1 < len(t.starts) {
			end = t.starts[i+1]
		}
		if words := bytes.TrimSpace(t.bytes[start:end]); len(words) > 0 {
			sum := sha256.Sum256(words)
			marked = append(marked, markedLine{t.lines[i], int(sum[0])<<16 | int(sum[1])<<8 | int(sum[2])})
		}
	}
	return marked
}

func describeLine(lines []markedLine, i int) api.SourceLine {
	l := api.SourceLine{Number: lines[i].line, Mark: lines[i].mark}
	if i > 0 {
		l.Before = lines[i-1].mark
	}
	if i+1 < len(lines) {
		l.After = lines[i+1].mark
	}
	return l
}

// AtLine describes a line of the source without keeping any of its text. It is zero for one that is blank or not there.
func (p *Page) AtLine(line int) api.SourceLine {
	lines := p.lines()
	i, ok := slices.BinarySearchFunc(lines, line, func(l markedLine, n int) int { return l.line - n })
	if !ok {
		return api.SourceLine{}
	}
	return describeLine(lines, i)
}

// FindLine returns where a line has moved to or, if it was edited, the one between its neighbours. It is 0 if the line is gone.
func (p *Page) FindLine(want api.SourceLine) (line int) {
	if p.AtLine(want.Number) == want {
		return want.Number
	}
	distance := func(n int) int { return max(n-want.Number, want.Number-n) }
	// The best fit comes first.
	for _, alike := range [][]marks{{ownMark | markBefore | markAfter}, {ownMark | markBefore, ownMark | markAfter}, {ownMark}, {markBefore | markAfter}} {
		var found []int
		for _, m := range alike {
			found = append(found, p.nearest(want, m)...)
		}
		if len(found) > 0 {
			return slices.MinFunc(found, func(x, y int) int { return cmp.Or(distance(x)-distance(y), x-y) })
		}
	}
	return 0
}

// marks is a choice among the three marks that describe a line.
type marks int

const (
	ownMark marks = 1 << iota
	markBefore
	markAfter
)

func (m marks) of(l api.SourceLine) (chosen [3]int) {
	for i, mark := range [...]int{l.Mark, l.Before, l.After} {
		if m&(1<<i) != 0 {
			chosen[i] = mark
		}
	}
	return chosen
}

// entry is a hash of a line's chosen marks in the upper half, and its number in the lower.
func (m marks) entry(l api.SourceLine) uint64 {
	var hash uint64
	for _, mark := range m.of(l) {
		hash = (hash + uint64(mark)) * 0x9e3779b97f4a7c15 //nolint:gosec // any bits will do
	}
	return hash&^math.MaxUint32 | uint64(l.Number) //nolint:gosec // a file has fewer lines
}

// index returns the lines' entries, sorted.
func (m marks) index(lines []markedLine) []uint64 {
	entries := make([]uint64, len(lines))
	for i := range lines {
		entries[i] = m.entry(describeLine(lines, i))
	}
	slices.Sort(entries)
	return entries
}

// nearest returns the first line on each side of want that has the same chosen marks.
func (p *Page) nearest(want api.SourceLine, m marks) (found []int) {
	entries, key := p.lineIndexes[m](), m.entry(want)
	at, _ := slices.BinarySearch(entries, key)
	for _, side := range [...]struct{ from, step int }{{at - 1, -1}, {at, 1}} {
		for i := side.from; i >= 0 && i < len(entries) && entries[i]>>32 == key>>32; i += side.step {
			if l := p.AtLine(int(entries[i] & math.MaxUint32)); m.of(l) == m.of(want) {
				found = append(found, l.Number)
				break
			}
		}
	}
	return found
}
