package pagedata

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/offprint-dev/offprint/artifact/render"
	"github.com/offprint-dev/offprint/internal/jsonref"
)

const maxDepth = 64

// checkSyntax gives a line in place of the parser's message, which quotes the text.
func checkSyntax(b render.Block) error {
	syntax, bad := errors.AsType[*json.SyntaxError](json.Unmarshal(b.Text, new(json.RawMessage)))
	if !bad {
		return nil
	}
	before := b.Text[:min(max(0, int(syntax.Offset)-1), len(b.Text))]
	return fmt.Errorf("it is not valid JSON on line %d", b.TextLine+bytes.Count(before, []byte("\n")))
}

func newDecoder(text []byte) *json.Decoder {
	d := json.NewDecoder(bytes.NewReader(text))
	d.UseNumber()
	return d
}

// decode reads the next value of text whose syntax is checked.
func decode(d *json.Decoder) (value any, err error) {
	if d.Decode(&value) != nil {
		return nil, errors.New("it is not valid JSON")
	}
	return value, checkDepth(value, 0)
}

func checkDepth(value any, depth int) error {
	if depth > maxDepth {
		return fmt.Errorf("it is nested deeper than the limit of %d", maxDepth)
	}
	for _, item := range jsonref.Children(value) {
		if err := checkDepth(item, depth+1); err != nil {
			return err
		}
	}
	return nil
}
