package main

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/offprint-dev/offprint/artifact"
)

// largeText is one kind of large file. It has parts pieces, or as many as fill size bytes.
type largeText struct {
	name, file, head string
	parts, size      int
	part             func(i int, words func(int) string) string
	// last, if set, gives each part a line at the end.
	last func(i int) string
}

func largeTexts() []largeText {
	type words = func(int) string
	return []largeText{
		{name: "10 MiB of Markdown", file: "prose.md", size: 10 * artifact.MiB, part: func(i int, w words) string {
			return fmt.Sprintf("## %s\n\n%s **%s** %s [%s](#part-%d).\n%s `%s` %s\n\n- %s\n- %s\n\n%s\n\n",
				w(3), w(30), w(2), w(12), w(2), i, w(20), w(1), w(25), w(8), w(8), w(60))
		}},
		{name: "50,000 table rows", file: "table.md", head: "|a|b|c|d|\n|--:|-|-|-|\n", parts: 50_000, part: func(i int, w words) string {
			return fmt.Sprintf("| %d | %s | `%s \\| null` | %s |\n", i, w(2), w(1), w(4))
		}},
		{name: "500 code blocks and 50 diagrams", file: "code.md", parts: 550, part: func(i int, w words) string {
			if i%11 == 0 {
				return fmt.Sprintf("```mermaid\ngraph TD\n  A[%s] --> B[%s]\n```\n\n", w(2), w(2))
			}
			return fmt.Sprintf("%s\n\n```go\n%s```\n\n", w(20), strings.Repeat("\tok := a < len(\""+w(4)+"\")\n", 20))
		}},
		{name: "20,000 footnotes and link definitions", file: "notes.md", parts: 20_000, part: func(i int, w words) string {
			return fmt.Sprintf("%s [%s][%d].[^%[3]d]\n\n[^%[3]d]: %s\n\n", w(12), w(2), i, w(8))
		}, last: func(i int) string { return fmt.Sprintf("[%d]: #part-%[1]d\n", i) }},
		{name: "15 MiB of minified HTML", file: "app.html", head: "<!doctype html><title>App</title>", size: 15 * artifact.MiB, part: func(i int, w words) string {
			return fmt.Sprintf(`<div class="a b" id=r%d><a href="#r%[1]d">%s</a><p>%s</p></div><script>function f%[1]d(a,b){return a/b+%[4]q.replace(/x/g,"y")}</script>`,
				i, w(2), w(12), w(6))
		}},
	}
}

// make returns new text of this kind, at its full size divided by fraction.
func (t largeText) make(random *rand.Rand, fraction int) string {
	words := func(n int) string {
		var b []byte
		for range n {
			for range 2 + random.IntN(7) {
				b = append(b, byte('a'+random.IntN(26)))
			}
			b = append(b, ' ')
		}
		return string(b[:len(b)-1])
	}
	var out, end strings.Builder
	out.WriteString(t.head)
	for i := 0; i < t.parts/fraction || out.Len() < t.size/fraction; i++ {
		out.WriteString(t.part(i, words))
		if t.last != nil {
			end.WriteString(t.last(i))
		}
	}
	return out.String() + end.String()
}

// record is a text of recordLines lines, with edits evenly spread.
// Its lines all differ or, if it has kinds, repeat in a cycle of that many.
type record struct{ edits, kinds int }

func (r record) name() string {
	if r.kinds > 0 {
		return fmt.Sprintf("%d lines of %d kinds, %d edits a side", recordLines, r.kinds, r.edits)
	}
	return fmt.Sprintf("%d lines, %d edits a side", recordLines, r.edits)
}

// make returns a fraction of the text. In each edit's stretch of it, the lines at the offsets are edited.
func (r record) make(fraction int, offsets ...int) string {
	var out strings.Builder
	for i := range recordLines / fraction {
		state := "as it was"
		if slices.Contains(offsets, i%(recordLines/r.edits)) {
			state = "edited"
		}
		fmt.Fprintf(&out, "Line %d of a long record, %s\n", i%cmp.Or(r.kinds, recordLines), state)
	}
	return out.String()
}
