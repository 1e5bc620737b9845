// Package textdiff compares and merges text by lines, in time close to linear in its size.
package textdiff

import (
	"slices"
	"strings"
)

// edit replaces the old lines [start, end) with the new lines [from, to).
type edit struct{ start, end, from, to int }

// lines splits text after each newline.
func lines(text string) []string {
	return slices.AppendSeq(make([]string, 0, strings.Count(text, "\n")+1), strings.Lines(text))
}

// maxDepth bounds how often a line is looked at.
const maxDepth = 3

// differ compares the old lines a with the new lines b.
type differ struct {
	a, b    []string
	reached []*front
	spent   int64
}

// edits lists, in order, what turns a into b.
func edits(a, b []string) []edit {
	d := &differ{a: a, b: b}
	return d.settle(d.compare(nil, edit{0, len(a), 0, len(b)}, 0))
}

// compare appends the edits for e. If they are too many for one search, it takes the cheapest guess: that no line
// has moved; anchors, which see past a long insertion but can be chance; or a walk, which sees only a little ahead.
func (d *differ) compare(out []edit, e edit, depth int) []edit {
	switch e = trim(d.a, d.b, e); {
	case e.empty():
		return out
	case e.start == e.end || e.from == e.to || e.end-e.start+e.to-e.from == 2:
		return join(out, e)
	}
	if moves, rest := d.search(e); rest.empty() {
		return join(out, moves...)
	}
	found := d.inPlace(e)
	if depth < maxDepth {
		if fixed := anchors(d.a[e.start:e.end], d.b[e.from:e.to]); len(fixed) > 0 {
			if anchored := d.between(fixed, e, depth+1); cost(anchored) < cost(found) {
				found = anchored
			}
		}
	}
	if d.addsWhatItRemoves(found) {
		if walked, ok := d.walk(e, cost(found)); ok {
			found = walked
		}
	}
	return join(out, found...)
}

// inPlace compares the lines of e one for one, if its sides are equally long.
func (d *differ) inPlace(e edit) (out []edit) {
	if e.end-e.start != e.to-e.from {
		return []edit{e}
	}
	for i, j := e.start, e.from; i < e.end; i, j = i+1, j+1 {
		if d.a[i] != d.b[j] {
			out = join(out, edit{i, i + 1, j, j + 1})
		}
	}
	return out
}

// between compares the gaps that anchors leave in e.
func (d *differ) between(fixed []anchor, e edit, depth int) (out []edit) {
	i, j := e.start, e.from
	for _, at := range fixed {
		out = d.compare(out, edit{i, e.start + at.a, j, e.from + at.b}, depth)
		i, j = e.start+at.a+1, e.from+at.b+1
	}
	return d.compare(out, edit{i, e.end, j, e.to}, depth)
}

// addsWhatItRemoves reports whether a shorter diff could exist.
func (d *differ) addsWhatItRemoves(edits []edit) bool {
	removed := map[string]bool{}
	for _, e := range edits {
		for _, line := range d.a[e.start:e.end] {
			removed[line] = true
		}
	}
	return slices.ContainsFunc(edits, func(e edit) bool {
		return slices.ContainsFunc(d.b[e.from:e.to], func(line string) bool { return removed[line] })
	})
}

// settle moves each insertion or removal as far down as it means the same.
// A merge then knows one that both sides made, and does not make it twice.
func (d *differ) settle(edits []edit) (out []edit) {
	for i, next := range edits {
		out = join(out, next)
		e, stop := &out[len(out)-1], len(d.a)
		if i+1 < len(edits) {
			stop = edits[i+1].start
		}
		for e.end < stop && (e.start == e.end || e.from == e.to) && d.a[e.start] == d.b[e.from] {
			*e = edit{e.start + 1, e.end + 1, e.from + 1, e.to + 1}
		}
	}
	return out
}

func (e edit) empty() bool { return e.start == e.end && e.from == e.to }

// join appends edits, and makes one of any two that touch.
func join(out []edit, edits ...edit) []edit {
	for _, e := range edits {
		if n := len(out) - 1; n >= 0 && out[n].end == e.start && out[n].to == e.from {
			out[n].end, out[n].to = e.end, e.to
		} else {
			out = append(out, e)
		}
	}
	return out
}

// trim shrinks e by the lines that both sides start or end with.
func trim(a, b []string, e edit) edit {
	for e.start < e.end && e.from < e.to && a[e.start] == b[e.from] {
		e.start++
		e.from++
	}
	for e.start < e.end && e.from < e.to && a[e.end-1] == b[e.to-1] {
		e.end--
		e.to--
	}
	return e
}
