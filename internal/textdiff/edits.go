// Package textdiff compares and merges text by lines, in time close to linear in its size.
package textdiff

import (
	"slices"
	"sort"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// edit replaces the old lines [start, end) with the new lines [from, to).
type edit struct{ start, end, from, to int }

// lines splits text after each newline.
func lines(text string) []string {
	return slices.AppendSeq(make([]string, 0, strings.Count(text, "\n")+1), strings.Lines(text))
}

// maxDepth bounds how often a line is looked at.
const maxDepth = 6

// edits lists, in order, what turns a into b. The library's search gives up
// after about a hundred differences, so it gets only the gaps between anchors.
func edits(a, b []string) []edit {
	var out []edit
	add := func(e edit) {
		if n := len(out) - 1; n >= 0 && out[n].end == e.start && out[n].to == e.from {
			out[n].end, out[n].to = e.end, e.to
			return
		}
		out = append(out, e)
	}
	var split func(e edit, depth int)
	split = func(e edit, depth int) {
		e = trim(a, b, e)
		old, replacement := a[e.start:e.end], b[e.from:e.to]
		if len(old) == 0 || len(replacement) == 0 || len(old)+len(replacement) == 2 {
			if len(old)+len(replacement) > 0 {
				add(e)
			}
			return
		}
		var fixed []anchor
		if depth < maxDepth && len(old)+len(replacement) > 64 {
			if fixed = anchors(old, replacement, 1); fixed == nil {
				fixed = anchors(old, replacement, longRun)
			}
		}
		if fixed == nil {
			for _, d := range lcs.DiffLines(old, replacement) {
				add(edit{e.start + d.Start, e.start + d.End, e.from + d.ReplStart, e.from + d.ReplEnd})
			}
			return
		}
		i, j := e.start, e.from
		for _, at := range fixed {
			split(edit{i, e.start + at.a, j, e.from + at.b}, depth+1)
			i, j = e.start+at.a+1, e.from+at.b+1
		}
		split(edit{i, e.end, j, e.to}, depth+1)
	}
	split(edit{0, len(a), 0, len(b)}, 0)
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

// anchor pairs a line of each side.
type anchor struct{ a, b int }

// longRun is how many lines in a row identify a place in text whose every line repeats.
const longRun = 16

// anchors pairs the starts of the runs of lines that occur once on each side,
// and returns the most pairs that are in the same order on both.
func anchors(a, b []string, run int) []anchor {
	type count struct{ inA, inB, at int }
	counts := make(map[string]count, len(a))
	for i := range len(a) - run + 1 {
		key := strings.Join(a[i:i+run], "")
		counts[key] = count{inA: counts[key].inA + 1, at: i}
	}
	var pairs []anchor
	for j := range len(b) - run + 1 {
		key := strings.Join(b[j:j+run], "")
		if c := counts[key]; c.inA == 1 {
			c.inB++
			counts[key] = c
			pairs = append(pairs, anchor{c.at, j})
		}
	}
	return longestRising(slices.DeleteFunc(pairs, func(p anchor) bool {
		return counts[strings.Join(b[p.b:p.b+run], "")].inB > 1
	}))
}

// longestRising picks the longest subsequence of pairs whose a rises.
func longestRising(pairs []anchor) []anchor {
	if len(pairs) == 0 {
		return nil
	}
	var tails []int
	before := make([]int, len(pairs))
	for i, p := range pairs {
		n := sort.Search(len(tails), func(k int) bool { return pairs[tails[k]].a > p.a })
		if n > 0 {
			before[i] = tails[n-1]
		}
		if n == len(tails) {
			tails = append(tails, i)
		}
		tails[n] = i
	}
	out := make([]anchor, len(tails))
	for k, i := len(out)-1, tails[len(tails)-1]; k >= 0; k, i = k-1, before[i] {
		out[k] = pairs[i]
	}
	return out
}
