// Package pagedata checks a version's JSON blocks against the schemas that it declares.
//
// A program reads page data so as not to read the page, whose author it may not
// trust. So a reason for refusing an entry never quotes it: a reason is made of
// fixed words, numbers, and the short names that a schema declares.
package pagedata

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/artifact/render"
)

// Limits on one version.
const (
	maxBytes       = 8 * artifact.MiB
	maxEntries     = 50_000
	maxProblems    = 1000
	maxSchemas     = 100
	maxSchemaBytes = 64 << 10
)

// Entry is a value that matches its schema.
type Entry struct {
	Schema string
	File   string
	Line   int
	// JSON is written anew from what was checked, so a key given twice hides nothing.
	JSON []byte
}

type reader struct {
	schemas  map[string]*schema // nil for one that is declared, but unusable
	budget   budget
	entries  []Entry
	warnings []artifact.Warning
	bytes    int
	full     bool
}

// Read returns the valid entries among blocks, and says where each of the others is, and why.
func Read(blocks []render.Block) ([]Entry, []artifact.Warning) {
	r := &reader{schemas: map[string]*schema{}, budget: maxSteps}
	for _, b := range blocks {
		if b.Kind == render.SchemaBlock && r.admits(b, b.Line) {
			r.report(b, b.Line, r.declare(b))
		}
	}
	for _, b := range blocks {
		if b.Kind == render.DataBlock && r.admits(b, b.Line) {
			r.report(b, b.Line, r.read(b))
		}
	}
	return r.entries, r.warnings
}

func (r *reader) report(b render.Block, line int, why error) {
	if why != nil {
		r.warnings = append(r.warnings, artifact.Warning{Code: "invalid_data", Message: why.Error(), File: b.File, Line: line})
	}
}

// admits reports whether there is room for more, and says once that there is not.
func (r *reader) admits(b render.Block, line int) bool {
	if !r.full && (len(r.entries) >= maxEntries || len(r.warnings) >= maxProblems || r.budget < 0) {
		r.full = true
		r.report(b, line, fmt.Errorf("nothing from here on is read: the limits are %d entries, %d problems and %d steps of checking", maxEntries, maxProblems, maxSteps))
	}
	return !r.full
}

func (r *reader) declare(b render.Block) (err error) {
	switch _, taken := r.schemas[b.Name]; {
	case !render.IsName(b.Name):
		return errors.New("a schema needs a name of 1 to 64 letters, digits, '-', '_' or '.'")
	case taken && (r.schemas[b.Name] == nil || bytes.Equal(r.schemas[b.Name].text, bytes.TrimSpace(b.Text))):
		return nil // each page of a site may carry the same one
	case taken:
		return fmt.Errorf("another schema has taken the name %s", b.Name)
	case len(r.schemas) == maxSchemas:
		return fmt.Errorf("the limit is %d schemas", maxSchemas)
	case len(b.Text) > maxSchemaBytes:
		err = fmt.Errorf("it is over the limit of %s", artifact.FormatSize(maxSchemaBytes))
	default:
		if err = checkSyntax(b); err == nil {
			r.schemas[b.Name], err = compile(bytes.TrimSpace(b.Text), &r.budget)
		}
	}
	if err != nil {
		r.schemas[b.Name] = nil
		return fmt.Errorf("the schema %s cannot be used: %w", b.Name, err)
	}
	return nil
}

// read takes an array as a list of entries, unless the schema is an array's.
func (r *reader) read(b render.Block) error {
	s, declared := r.schemas[b.Name]
	switch {
	case !declared:
		return errors.New("the data names a schema that no page of the version declares")
	case s == nil:
		return fmt.Errorf("the data is unchecked, as the schema %s cannot be used", b.Name)
	case r.bytes+len(b.Text) > maxBytes:
		return fmt.Errorf("the data is over the limit of %s a version", artifact.FormatSize(maxBytes))
	}
	r.bytes += len(b.Text)
	if err := checkSyntax(b); err != nil {
		return fmt.Errorf("the data cannot be read: %w", err)
	}
	d := newDecoder(b.Text)
	if s.ofArray || !bytes.HasPrefix(bytes.TrimSpace(b.Text), []byte("[")) {
		return r.entry(b, b.Line, s, d)
	}
	_, _ = d.Token() // the bracket; the syntax is checked
	for at, line := 0, b.TextLine; d.More(); {
		start := len(b.Text) - len(bytes.TrimLeft(b.Text[d.InputOffset():], ", \t\r\n"))
		at, line = start, line+bytes.Count(b.Text[at:start], []byte("\n"))
		if !r.admits(b, line) {
			break
		}
		r.report(b, line, r.entry(b, line, s, d))
	}
	return nil
}

func (r *reader) entry(b render.Block, line int, s *schema, d *json.Decoder) error {
	value, err := decode(d)
	if err != nil {
		return fmt.Errorf("the entry cannot be read: %w", err)
	}
	text, _ := json.Marshal(value) // it was just decoded
	if err := s.check(text); err != nil {
		return fmt.Errorf("the entry does not match the schema %s: %w", b.Name, err)
	}
	r.entries = append(r.entries, Entry{Schema: b.Name, File: b.File, Line: line, JSON: text})
	return nil
}
