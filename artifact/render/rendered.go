package render

import (
	"bytes"
	"cmp"
	"path"

	"github.com/offprint-dev/offprint/artifact"
)

// Markdown is a file that has been parsed once, to be measured, inspected and
// served any number of times. It is safe for concurrent use.
type Markdown struct {
	body  []byte
	title string // of the front matter

	info    Info
	invalid error // what Inspect would refuse
}

// ParseMarkdown refuses a file that is over the parser's limits.
func ParseMarkdown(path string, src []byte) (*Markdown, error) {
	text := Text(artifact.TypeMarkdown, src)
	doc, err := parseMarkdown(path, normalizeNewlines(text))
	if err != nil {
		return nil, err
	}
	m := &Markdown{title: doc.front.title}
	if m.body, err = doc.html(); err != nil {
		return nil, err
	}
	m.info, m.invalid = doc.inspect(int64(len(m.body)), encodingWarnings(src, text))
	return m, nil
}

// Size is the number of rendered bytes that count towards the page limit.
func (m *Markdown) Size() int64 { return int64(len(m.body)) }

// Info is what Inspect returns for the file. The caller must not change it.
func (m *Markdown) Info() (Info, error) { return m.info, m.invalid }

// Page is the whole document, to be served as UTF-8.
func (m *Markdown) Page(o Options) []byte {
	s := &scanner{visit: served(o.Path, o.root())}
	body := s.scan(artifact.TypeHTML, m.body)
	body.tables.group(body)
	o.Title = cmp.Or(o.Title, m.title, s.title, s.heading, path.Base(o.Path))
	o.Head += s.addCards(body) + s.loader(o)
	return styled(body.edited(), o)
}

func (d *document) html() ([]byte, error) {
	var rendered bytes.Buffer
	rendered.Grow(len(d.source) * 3 / 2)
	_, err := d.render(&rendered)
	return rendered.Bytes(), err
}
