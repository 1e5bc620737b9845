package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/cli/term"
)

// Print writes a command's result: value with --json, else whatever forPeople prints.
func (a *App) Print(value any, forPeople func(out *term.Writer)) error {
	if a.JSON {
		return writeJSON(a.Out, value)
	}
	forPeople(a.Out)
	return nil
}

// PrintList writes a list as JSON or as a table, with a note if it is empty or goes on.
func PrintList[T any](a *App, list api.List[T], table *term.Table, row func(T) []string, ifEmpty string) error {
	return a.Print(list, func(out *term.Writer) {
		if len(list.Items) == 0 {
			a.Err.Linef("%s", ifEmpty)
			return
		}
		for _, item := range list.Items {
			table.Add(row(item)...)
		}
		out.Table(table)
		if list.NextCursor != "" {
			a.Err.Linef("There are more: add --cursor=%s", list.NextCursor)
		}
	})
}

// writeJSON writes value on one line, so that a stream needs no other form.
func writeJSON(w *term.Writer, value any) error {
	var line bytes.Buffer
	enc := json.NewEncoder(&line)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(value); err != nil {
		return err
	}
	_, err := w.Raw.Write(escapeActive(line.Bytes()))
	return err
}

// escapeActive escapes what JSON allows in a string but a terminal would act on.
func escapeActive(encoded []byte) []byte {
	var out []byte
	for {
		// The encoder has escaped what is below DEL, and skipping that makes a long list much quicker.
		i := bytes.IndexFunc(encoded, func(r rune) bool { return r >= unicode.MaxASCII && term.IsActive(r) })
		if i < 0 {
			return append(out, encoded...)
		}
		r, size := utf8.DecodeRune(encoded[i:])
		out = fmt.Appendf(append(out, encoded[:i]...), `\u%04x`, r)
		encoded = encoded[i+size:]
	}
}

// PrintError writes a failure to standard error.
func (a *App) PrintError(err error) {
	failure := artifact.AsError(err)
	if a.JSON {
		_ = writeJSON(a.Err, api.Failure{Error: failure}) // there is nowhere left to report to
		return
	}
	a.PrintProblem("", 0, failure.Message)
	a.indent(failure.Hint)
}

// PrintWarning writes a warning to standard error, in the form that editors and CI systems link to its source.
func (a *App) PrintWarning(w artifact.Warning) {
	a.Err.Linef("%s%s %s", location(w.File, w.Line), term.Yellow.Of("warning:"), w.Message)
}

// PrintProblem writes an error in the user's own code, in the same form.
func (a *App) PrintProblem(file string, line int, message string) {
	first, rest, _ := strings.Cut(message, "\n")
	a.Err.Linef("%s%s %s", location(file, line), term.Red.Of("error:"), first)
	a.indent(rest)
}

// indent sets later lines in, so that text inside a message cannot pose as a line of ours.
func (a *App) indent(block string) {
	for line := range strings.Lines(block) {
		a.Err.Linef("  %s", strings.TrimSuffix(line, "\n"))
	}
}

func location(file string, line int) string {
	switch {
	case file == "":
		return ""
	case line > 0:
		return file + ":" + strconv.Itoa(line) + ": "
	}
	return file + ": "
}
