// Package document is the JSON that collections hold: its limits, its stored
// form, what a filter matches, and its export. Commands and the server share it.
package document

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"iter"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/offprint-dev/offprint/artifact"
)

// Limits on one document.
const (
	MaxSize     = 256 << 10
	MaxDepth    = 64
	MaxIDLength = 200
)

// CheckName refuses a collection's name or an id that no document can have.
func CheckName(collection string, ids ...string) error {
	for _, id := range ids {
		if id == "" || utf8.RuneCountInString(id) > MaxIDLength || !utf8.ValidString(id) || strings.ContainsFunc(id, unicode.IsControl) {
			return artifact.Errorf(artifact.CodeInvalid, "%.80q cannot be a document's id: use 1 to %d characters, and no control character", id, MaxIDLength)
		}
	}
	return artifact.CheckCollection(collection)
}

// Compact returns a JSON value without its spacing and needless escapes, if
// it is within the limits. Numbers and the order of keys stay as written.
func Compact(text []byte) ([]byte, error) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text))
	for {
		if _, err := decoder.ReadToken(); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, invalid(err)
		}
		if decoder.StackDepth() > MaxDepth {
			return nil, artifact.Errorf(artifact.CodeLimit, "the document is nested deeper than the limit of %d levels", MaxDepth)
		}
	}
	data, err := jsontext.AppendFormat(nil, text)
	if err != nil {
		return nil, invalid(err)
	}
	if len(data) > MaxSize {
		return nil, artifact.Errorf(artifact.CodeLimit, "the document is %d bytes; the limit is %s (%d bytes)", len(data), artifact.FormatSize(MaxSize), MaxSize).
			WithHint("Split it into several documents, or upload it as an asset.")
	}
	return data, nil
}

func invalid(err error) error {
	return artifact.Errorf(artifact.CodeInvalid, "the document is not valid JSON: %.300s", strings.TrimPrefix(err.Error(), "jsontext: ")).
		WithHint(`Give one JSON value, such as {"choice": "tea"}. Nothing was changed.`)
}

// fields yields the members of a valid object in order, and nothing for any other value.
// A value is good only until the next.
func fields(data []byte) iter.Seq2[string, jsontext.Value] {
	return func(yield func(string, jsontext.Value) bool) {
		decoder := jsontext.NewDecoder(bytes.NewBuffer(data))
		if open, err := decoder.ReadToken(); err != nil || open.Kind() != '{' {
			return
		}
		for decoder.PeekKind() == '"' {
			token, _ := decoder.ReadToken()
			name := token.String()
			if value, err := decoder.ReadValue(); err != nil || !yield(name, value) {
				return
			}
		}
	}
}

// Terms lists the Term of each top-level field that a filter can match.
func Terms(data []byte) string {
	var terms []string
	for name, value := range fields(data) {
		if term, ok := Term(name, value); ok {
			terms = append(terms, term)
		}
	}
	return strings.Join(terms, " ")
}

// Term is a word that stands for a field having a value, however JSON spells
// that value. There is none for an array or an object.
func Term(name string, value []byte) (term string, ok bool) {
	text := string(value)
	switch jsontext.Value(value).Kind() {
	case '{', '[':
		return "", false
	case '"':
		unquoted, _ := jsontext.AppendUnquote([]byte{'"'}, value) // bad UTF-8 is replaced
		text = string(unquoted)
	case '0':
		// Whole numbers are compared by their digits, since a float would confuse large ones.
		if f, err := strconv.ParseFloat(text, 64); err == nil && strings.ContainsAny(text, ".eE") {
			text = strconv.FormatFloat(f, 'f', -1, 64)
		}
	}
	sum := sha256.Sum256([]byte(strconv.Quote(name) + text))
	return hex.EncodeToString(sum[:8]), true
}
