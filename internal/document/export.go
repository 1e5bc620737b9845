package document

import (
	"bufio"
	"encoding/csv"
	"encoding/json"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
)

// Source fetches one page of the documents to export.
type Source func(api.Paging) (api.List[api.Document], error)

func (fetch Source) each(visit func(api.Document) error) error {
	for paging := (api.Paging{Limit: 1000}); ; {
		page, err := fetch(paging)
		if err != nil {
			return err
		}
		for _, d := range page.Items {
			if err := visit(Plain(d)); err != nil {
				return err
			}
		}
		if paging.Cursor = page.NextCursor; paging.Cursor == "" {
			return nil
		}
	}
}

// Plain takes out of a document's data the escapes that it travelled in.
func Plain(d api.Document) api.Document {
	if data, err := jsontext.AppendFormat(nil, d.Data); err == nil {
		d.Data = data
	}
	return d
}

// WriteLines writes each document as a line of JSON.
func WriteLines(w io.Writer, source Source) error {
	buffered := bufio.NewWriter(w)
	encoder := json.NewEncoder(buffered)
	encoder.SetEscapeHTML(false)
	if err := source.each(func(d api.Document) error { return encoder.Encode(d) }); err != nil {
		return err
	}
	return buffered.Flush()
}

// maxColumns keeps documents with ever new keys from making a table that grows as their square.
const maxColumns = 500

// WriteCSV writes a row for each document, with a column for each top-level
// field. One that fits no such columns goes whole into a last one, "data".
// The source is read twice, so that no more than a page of it is held.
func WriteCSV(w io.Writer, source Source) error {
	header := []string{"id", "revision", "author", "updated_at", "updated_by"}
	reserved := append(slices.Clone(header), "data")
	columns, whole := map[string]int{}, false
	err := source.each(func(d api.Document) error {
		whole = whole || d.Data[0] != '{'
		for name := range fields(d.Data) {
			if _, seen := columns[name]; seen {
				continue
			} else if len(columns) == maxColumns {
				whole = true
				break
			}
			columns[name] = len(header)
			if slices.Contains(reserved, name) || strings.HasPrefix(name, "data.") {
				name = "data." + name
			}
			header = append(header, inert(name))
		}
		return nil
	})
	if err != nil {
		return err
	}
	if whole {
		header = append(header, "data")
	}

	table := csv.NewWriter(w)
	_ = table.Write(header) // the writer keeps its first error
	err = source.each(func(d api.Document) error {
		row := make([]string, len(header))
		author := artifact.Actor{User: d.Author, Agent: d.Agent}
		copy(row, []string{inert(d.ID), strconv.FormatInt(d.Revision, 10), inert(author.String()), d.Updated.Format(time.RFC3339), inert(d.UpdatedBy.String())})
		fits := d.Data[0] == '{'
		for name, value := range fields(d.Data) {
			if i, ok := columns[name]; ok {
				row[i] = cell(value)
			} else {
				fits = false
			}
		}
		if !fits && !whole {
			return artifact.Errorf(artifact.CodeConflict, "the document %q gained a field during the export", d.ID).WithHint("Export again.")
		} else if !fits {
			row[len(row)-1] = cell(jsontext.Value(d.Data))
		}
		return table.Write(row)
	})
	if err != nil {
		return err
	}
	table.Flush()
	return table.Error()
}

func cell(value jsontext.Value) string {
	switch value.Kind() {
	case 'n':
		return ""
	case '"':
		text, _ := jsontext.AppendUnquote(nil, value) // it was valid to be stored
		return inert(string(text))
	}
	return string(value)
}

// inert puts an apostrophe before text that a spreadsheet would take for a formula.
func inert(text string) string {
	visible := strings.TrimLeftFunc(text, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) })
	if strings.IndexAny(text, "\t\r\n") == 0 || strings.IndexAny(visible, "=+-@＝＋－＠") == 0 {
		return "'" + text
	}
	return text
}
