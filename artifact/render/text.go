package render

import (
	"bytes"
	"cmp"
	"slices"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/offprint-dev/offprint/artifact"
)

const byteOrderMark = "\ufeff"

// Text returns a file's bytes as UTF-8 with no byte-order mark. The encoding is
// the one that the mark or an HTML page's <meta> declares, else UTF-8.
func Text(mediaType string, src []byte) []byte {
	encoding := unicode.UTF8
	if mediaType == artifact.TypeHTML {
		// The bare charmap is the package's guess; a declared Windows-1252 comes wrapped.
		if declared, _, _ := charset.DetermineEncoding(src, ""); declared != charmap.Windows1252 {
			encoding = declared
		}
	}
	text, _, _ := transform.Bytes(unicode.BOMOverride(encoding.NewDecoder()), src) // decoders replace what they cannot read
	return text
}

// encodingWarnings explains text that will show garbled.
func encodingWarnings(src, text []byte) []artifact.Warning {
	const replacement = "\ufffd"
	at := bytes.IndexByte(text, 0)
	if at < 0 && !bytes.Contains(src, []byte(replacement)) {
		at = bytes.Index(text, []byte(replacement))
	}
	if at < 0 {
		return nil
	}
	return []artifact.Warning{{
		Code:    "encoding",
		Message: "some bytes are not UTF-8 text, and the file declares no encoding that fits them, so they show as " + replacement + "; save it as UTF-8",
		Line:    newSource(text, 1).line(at),
	}}
}

func normalizeNewlines(text []byte) []byte {
	if bytes.IndexByte(text, '\r') < 0 {
		return text
	}
	return bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
}

// replaceLoneCRs gives the parser lines that it knows, and moves no byte: a lone CR becomes LF.
func replaceLoneCRs(text []byte) []byte {
	text = bytes.Clone(text)
	for i, c := range text {
		if c == '\r' && !bytes.HasPrefix(text[i+1:], []byte{'\n'}) {
			text[i] = '\n'
		}
	}
	return text
}

// source is a text being scanned, with the changes to make to it.
type source struct {
	text  []byte
	edits []edit
	// tables are noted by a scan of HTML, and edited only in Markdown.
	tables tableScan

	// The last position asked for, and its line: scans ask in order, so counting stays linear.
	at, atLine int
}

type edit struct {
	start, end int
	text       string
}

func newSource(text []byte, firstLine int) *source { return &source{text: text, atLine: firstLine} }

func (s *source) line(offset int) int {
	if offset >= s.at {
		s.atLine += s.lineEnds(s.at, offset)
	} else {
		s.atLine -= s.lineEnds(offset, s.at)
	}
	s.at = offset
	return s.atLine
}

// lineEnds counts LF, CRLF and a lone CR. It looks one byte further, in case end splits a CRLF.
func (s *source) lineEnds(start, end int) int {
	text := s.text[start:end]
	pairs := bytes.Count(s.text[start:min(end+1, len(s.text))], []byte("\r\n"))
	return bytes.Count(text, []byte{'\n'}) + bytes.Count(text, []byte{'\r'}) - pairs
}

func (s *source) replace(start, end int, text string) {
	s.edits = append(s.edits, edit{start, end, text})
}

// within scans a stretch that is in another language, and takes over its edits.
func (s *source) within(start, end int, scan func(*source)) {
	inner := newSource(s.text[start:end], s.line(start))
	scan(inner)
	for _, e := range inner.edits {
		s.replace(start+e.start, start+e.end, e.text)
	}
}

// edited returns the text with its edits made. Of two that overlap, the first wins.
func (s *source) edited() []byte {
	if len(s.edits) == 0 {
		return s.text
	}
	slices.SortStableFunc(s.edits, func(a, b edit) int { return cmp.Compare(a.start, b.start) })
	size := len(s.text)
	for _, e := range s.edits {
		size += len(e.text)
	}
	out, done := make([]byte, 0, size), 0
	for _, e := range s.edits {
		if e.start >= done {
			out = append(append(out, s.text[done:e.start]...), e.text...)
			done = e.end
		}
	}
	return append(out, s.text[done:]...)
}
