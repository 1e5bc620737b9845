// Package term writes for people: it keeps users' text from acting on a
// terminal, and adds colour, tables and progress only where there is one.
package term

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"
)

// Writer is standard output or standard error.
type Writer struct {
	// Raw takes bytes that must arrive unchanged.
	Raw io.Writer
	// IsTerminal is true when a person is watching.
	IsTerminal bool
	Colour     bool
	// Width is the terminal's, in columns; 0 if unknown.
	Width int
}

// NewWriter finds out what f can show.
func NewWriter(f *os.File, getenv func(string) string) *Writer {
	w := &Writer{Raw: f, IsTerminal: IsTerminal(f)}
	if w.IsTerminal {
		w.Colour = getenv("NO_COLOR") == "" && getenv("TERM") != "dumb" && enableColour(f)
		w.Width, _, _ = term.GetSize(int(f.Fd()))
	}
	return w
}

// IsTerminal reports whether f is a terminal.
func IsTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// Style is a way to show text on a terminal that has colour.
type Style string

// The styles.
const (
	Plain  Style = ""
	Bold   Style = "1"
	Dim    Style = "2"
	Red    Style = "31"
	Green  Style = "32"
	Yellow Style = "33"
	Cyan   Style = "36"
)

// Span is text with a style.
type Span struct {
	Style Style
	Text  string
}

// Of gives text the style.
func (s Style) Of(text string) Span { return Span{s, text} }

// Linef prints a line. Only the format is trusted: every argument is escaped.
func (w *Writer) Linef(format string, args ...any) {
	shown := make([]any, len(args))
	for i, arg := range args {
		switch arg := arg.(type) {
		case int, int64:
			shown[i] = arg
		case Span:
			shown[i] = w.Paint(arg.Style, Escape(arg.Text))
		default:
			shown[i] = Escape(fmt.Sprint(arg))
		}
	}
	fmt.Fprintf(w.Raw, format+"\n", shown...)
}

// Paint gives escaped text a style, if the terminal has colour.
func (w *Writer) Paint(style Style, text string) string {
	if !w.Colour || style == Plain {
		return text
	}
	return "\x1b[" + string(style) + "m" + text + "\x1b[0m"
}

// Escape spells out, as Go would, whatever in text could move the cursor,
// start a line, command the terminal or reorder what is shown.
func Escape(text string) string { return EscapeExcept(text, "") }

// EscapeExcept is Escape, but lets the characters in keep through.
func EscapeExcept(text, keep string) string {
	var b strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		invalid := r == utf8.RuneError && size == 1
		if invalid || IsActive(r) && !strings.ContainsRune(keep, r) {
			quoted := strconv.QuoteToASCII(text[:size])
			b.WriteString(quoted[1 : len(quoted)-1])
		} else {
			b.WriteString(text[:size])
		}
		text = text[size:]
	}
	return b.String()
}

// IsActive reports whether a terminal would act on r, and not just show it.
func IsActive(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}
