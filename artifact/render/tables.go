package render

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
)

const (
	// A table of more rows than longTable comes in groups, which markdown.css lays out only as they near the window.
	longTable = 2000
	rowGroup  = 100
	// The widths of a long table's columns, in characters: the padding, what stays on one line, and the most.
	cellPadding, unwrapped, widest = 5, 16, 60
)

// tableScan finds the long tables in rendered Markdown, whether written with pipes or as HTML.
type tableScan struct {
	open     *table
	depth    int
	long     []*table
	scripted bool
}

type table struct {
	tag
	irregular bool  // its cells are not a plain grid
	inBody    bool  // rather than its head or foot
	rows      int   // of its body
	groups    []int // where each but the first starts
	// The longest text of each column, which a browser could learn only by laying out every row.
	widths        []int
	column, width int
}

func (s *tableScan) startTag(t tag) {
	s.scripted = s.scripted || t.name == "script"
	if t.name == "table" {
		if s.depth++; s.depth == 1 {
			s.open = &table{tag: t, inBody: true, column: -1, irregular: t.has("hidden") || strings.Contains(t.get("style"), "url(")}
			return
		}
	}
	if s.open != nil {
		s.open.add(t)
	}
}

func (t *table) add(part tag) {
	switch part.name {
	case "table", "col", "colgroup":
		t.irregular = true
	case "thead", "tfoot":
		t.inBody = false
	case "tbody":
		t.inBody, t.irregular = true, t.irregular || len(part.attrs) > 0
	case "tr":
		t.column, t.irregular = -1, t.irregular || part.has("hidden")
		if !t.inBody {
			return
		}
		if t.rows > 0 && t.rows%rowGroup == 0 {
			t.groups = append(t.groups, part.start)
		}
		t.rows++
	case "td", "th":
		t.column, t.width, t.irregular = t.column+1, 0, t.irregular || part.has("colspan") || part.has("rowspan") || part.has("hidden")
		if t.column == len(t.widths) {
			t.widths = append(t.widths, 0)
		}
	}
}

func (s *tableScan) text(text []byte) {
	if t := s.open; t != nil && t.column >= 0 {
		t.width += utf8.RuneCount(bytes.TrimSpace(text))
		t.widths[t.column] = max(t.widths[t.column], min(t.width, widest))
	}
}

func (s *tableScan) endTag(name []byte) {
	if s.open == nil {
		return
	}
	switch string(name) {
	case "thead", "tfoot":
		s.open.inBody = true
	case "table":
		if s.depth--; s.depth > 0 {
			return
		}
		if s.open.rows > longTable && !s.open.irregular {
			s.long = append(s.long, s.open)
		}
		s.open = nil
	}
}

// group edits the long tables. One written as HTML stays as it is if a script may depend on that.
func (s *tableScan) group(src *source) {
	for _, t := range s.long {
		if s.scripted && !t.has("data-line") {
			continue
		}
		t.prefix(src, "class", "long-table ")
		t.prefix(src, "style", t.columnStyle())
		for _, at := range t.groups {
			src.replace(at, at, "</tbody><tbody>")
		}
	}
}

// prefix puts text at the start of an attribute's value.
func (t *table) prefix(src *source, name, text string) {
	a, ok := t.find(name)
	if !ok {
		a.start = t.start + len("<table")
		a.end = a.start
	}
	src.replace(a.start, a.end, fmt.Sprintf(` %s="%s"`, name, html.EscapeString(strings.TrimSpace(text+a.value()))))
}

func (t *table) columnStyle() string {
	var tracks strings.Builder
	least, most := 0, 0
	for _, width := range t.widths {
		low, high := min(width, unwrapped)+cellPadding, width+cellPadding
		fmt.Fprintf(&tracks, " minmax(%dch,%dfr)", low, high)
		least, most = least+low, most+high
	}
	return fmt.Sprintf("--columns:%s;--least:%dch;--most:%dch;", tracks.String(), least, most)
}
