// Package render turns HTML and Markdown into the page that is served, and
// reads from a file its title, its capabilities and the URLs that it refers to.
package render

import (
	"bytes"
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/offprint-dev/offprint/artifact"
)

// Info is what a file says about itself. Only pages fill more than Refs and Uses.
type Info struct {
	Title        string // declared, else the first heading, else empty
	Capabilities artifact.Capabilities
	Refs         []Ref
	Blocks       []Block
	Uses         Libraries
	Empty        bool
	Size         int64 // the rendered bytes that count towards the page limit
	Warnings     []artifact.Warning
}

// Inspect reads an HTML, Markdown, CSS, JavaScript or SVG file. Any other type has nothing to report.
func Inspect(path, mediaType string, src []byte) (Info, error) {
	if !artifact.MayRefer(mediaType) {
		return Info{}, nil
	}
	text := Text(mediaType, src)
	if mediaType == artifact.TypeMarkdown {
		doc, err := parseMarkdown(path, normalizeNewlines(text))
		if err != nil {
			return Info{}, err
		}
		size, err := doc.render(io.Discard)
		if err != nil {
			return Info{}, err
		}
		return doc.inspect(size, encodingWarnings(src, text))
	}
	info := Info{Size: int64(len(src)), Empty: isBlank(text)}
	s := &scanner{visit: info.addRef}
	s.scan(mediaType, text)
	if !artifact.IsPage(mediaType) {
		return Info{Refs: info.Refs, Uses: s.uses()}, nil
	}
	return s.describe(path, info, encodingWarnings(src, text))
}

func (info *Info) addRef(r Ref) (string, bool) {
	info.Refs = append(info.Refs, r)
	return "", false
}

func (d *document) inspect(size int64, garbled []artifact.Warning) (Info, error) {
	info := Info{Size: size, Empty: isBlank(d.source)}
	s := &scanner{visit: info.addRef}
	s.markdown(d)
	slices.SortStableFunc(info.Refs, func(a, b Ref) int { return cmp.Compare(a.Line, b.Line) })
	return s.describe(d.path, info, garbled)
}

func (s *scanner) uses() Libraries {
	return s.needs.With(s.loads).With(Libraries{Highlight: s.themed})
}

// describe adds to info what the scan of a page has found.
func (s *scanner) describe(path string, info Info, garbled []artifact.Warning) (Info, error) {
	applyBase(info.Refs, s.base)
	info.Title, info.Uses = cmp.Or(s.title, s.heading), s.uses()
	info.Warnings = slices.Concat(s.warnings, garbled)
	for _, d := range s.declarations {
		warnings, err := d.grant(path, &info.Capabilities)
		if err != nil {
			return Info{}, err
		}
		info.Warnings = append(info.Warnings, warnings...)
	}
	info.Blocks = s.fileBlocks(path)
	info.Capabilities.Decisions = info.Capabilities.Decisions || Asks(info.Blocks)
	for i := range info.Warnings {
		info.Warnings[i].File = path
	}
	return info, nil
}

// applyBase makes relative URLs mean from the file what they mean under its <base>.
// A remote base changes nothing, because the policy makes browsers ignore it.
func applyBase(refs []Ref, base string) {
	folder := base[:strings.LastIndexByte(base, '/')+1]
	if _, _, local := Resolve("", folder); !local {
		return
	}
	for i, r := range refs {
		if _, _, local := Resolve("", r.URL); local && r.URL[0] != '/' && (r.Kind != Link || r.URL != base) {
			refs[i].URL = folder + r.URL
		}
	}
}

func isBlank(text []byte) bool { return len(bytes.TrimSpace(text)) == 0 }
