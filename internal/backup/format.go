// Package backup reads and writes backup files.
//
// A file is a line that names its format, then parts. A part is a line of
// JSON that gives its kind and size, that many bytes, and a line with the
// SHA-256 of all of the file before that line. So no part can be changed,
// dropped or moved unnoticed, and the file is whole only with its last part.
package backup

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"hash"
	"io"
	"time"

	"github.com/offprint-dev/offprint/artifact"
)

const (
	magic  = "offprint backup "
	format = "1"
)

// Kind says what a part holds.
type Kind string

// The kinds of part.
const (
	// KindRows is some rows of the table that the part names.
	KindRows Kind = "rows"
	// KindPack is the bytes of the pack that the part names.
	KindPack Kind = "pack"

	kindHeader  Kind = "header"
	kindFailure Kind = "failure"
	kindEnd     Kind = "end"
)

// Part describes the bytes that follow it.
type Part struct {
	Kind Kind   `json:"kind"`
	Name string `json:"name,omitempty"`
	Size int64  `json:"size"`
}

// Header is a backup's first part.
type Header struct {
	// Schema is the last migration that the database had run.
	Schema int64     `json:"schema"`
	Taken  time.Time `json:"taken_at"`
}

// Writer writes a backup, which is not whole until End.
type Writer struct {
	out io.Writer
	sum hash.Hash
	// torn says that a part was left unfinished, so nothing can follow it.
	torn bool
}

// NewWriter starts a backup.
func NewWriter(out io.Writer, header Header) (*Writer, error) {
	sum := sha256.New()
	w := &Writer{out: io.MultiWriter(out, sum), sum: sum}
	if _, err := io.WriteString(w.out, magic+format+"\n"); err != nil {
		return nil, err
	}
	return w, w.WriteJSON(kindHeader, "", header)
}

// WriteJSON adds a part that holds a value.
func (w *Writer) WriteJSON(kind Kind, name string, value any) error {
	body, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return w.Write(Part{kind, name, int64(len(body))}, bytes.NewReader(body))
}

// Write adds a part whose bytes r gives.
func (w *Writer) Write(part Part, r io.Reader) error {
	if err := json.NewEncoder(w.out).Encode(part); err != nil {
		return err
	}
	if _, err := io.CopyN(w.out, r, part.Size); err != nil {
		w.torn = true
		return fmt.Errorf("copy the %s %s: %w", part.Kind, part.Name, err)
	}
	_, err := io.WriteString(w.out, digestLine(w.sum))
	return err
}

// End completes the backup or, given a failure, passes that on to its reader.
func (w *Writer) End(failure *artifact.Error) error {
	switch {
	case failure == nil:
		return w.WriteJSON(kindEnd, "", nil)
	case w.torn:
		return failure
	}
	return w.WriteJSON(kindFailure, "", failure)
}

func digestLine(sum hash.Hash) string { return fmt.Sprintf("\n%x\n", sum.Sum(nil)) }
