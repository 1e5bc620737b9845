package term

import (
	"fmt"
	"io"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

const (
	gutter = 2
	// minFlexible is the least that a column is cut to.
	minFlexible = 16
)

// Table is aligned columns under a header on a terminal, and tab-separated lines in a pipe.
type Table struct {
	Header []string
	// Flexible names the column that is cut when the terminal is too narrow.
	Flexible string
	rows     [][]string
}

// Add appends a row.
func (t *Table) Add(cells ...string) {
	row := make([]string, len(cells))
	for i, cell := range cells {
		row[i] = Escape(cell)
	}
	t.rows = append(t.rows, row)
}

// Table prints t.
func (w *Writer) Table(t *Table) {
	var out strings.Builder
	if w.IsTerminal {
		widths := t.widths(w.Width)
		out.WriteString(w.Paint(Dim, align(t.Header, widths)) + "\n")
		for _, row := range t.rows {
			out.WriteString(align(row, widths) + "\n")
		}
	} else {
		for _, row := range t.rows {
			fmt.Fprintln(&out, strings.Join(row, "\t"))
		}
	}
	_, _ = io.WriteString(w.Raw, out.String())
}

func (t *Table) widths(available int) []int {
	widths := make([]int, len(t.Header))
	total := -gutter
	for i, name := range t.Header {
		widths[i] = columns(name)
		for _, row := range t.rows {
			widths[i] = max(widths[i], columns(row[i]))
		}
		total += widths[i] + gutter
	}
	for i, name := range t.Header {
		if name == t.Flexible && available > 0 && total > available {
			widths[i] = max(widths[i]-(total-available), min(widths[i], minFlexible))
		}
	}
	return widths
}

func align(cells []string, widths []int) string {
	var line strings.Builder
	for i, cell := range cells {
		cell = cut(cell, widths[i])
		line.WriteString(cell + strings.Repeat(" ", widths[i]-columns(cell)+gutter))
	}
	return strings.TrimRight(line.String(), " ")
}

func cut(text string, limit int) string {
	if columns(text) <= limit {
		return text
	}
	used := 0
	for i, r := range text {
		if used += runeColumns(r); used >= limit {
			return text[:i] + "…"
		}
	}
	return text
}

func columns(text string) (n int) {
	for _, r := range text {
		n += runeColumns(r)
	}
	return n
}

func runeColumns(r rune) int {
	if unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf) {
		return 0
	}
	if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}

// Field prints one labelled line under a heading.
func (w *Writer) Field(label string, value any) { w.Linef("  %-10s%s", label, value) }

// Fields prints a line for each value. In a pipe each has the label, for grep.
func (w *Writer) Fields(label string, values []string) {
	for _, value := range values {
		w.Field(label, value)
		if w.IsTerminal {
			label = ""
		}
	}
}
