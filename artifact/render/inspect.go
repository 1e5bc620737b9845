// Package render turns HTML and Markdown into the page that is served, and
// reads from a file its title, its capabilities and the URLs that it refers to.
package render

import (
	"bytes"
	"cmp"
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
	if !scannable(mediaType) {
		return Info{}, nil
	}
	var info Info
	s := &scanner{visit: func(r Ref) (string, bool) {
		info.Refs = append(info.Refs, r)
		return "", false
	}}
	text := Text(mediaType, src)
	if mediaType == artifact.TypeMarkdown {
		doc, err := parseMarkdown(path, normalizeNewlines(text))
		if err != nil {
			return Info{}, err
		}
		if info.Size, err = doc.size(); err != nil {
			return Info{}, err
		}
		s.markdown(doc)
		info.Empty = isBlank(doc.source)
		slices.SortStableFunc(info.Refs, func(a, b Ref) int { return cmp.Compare(a.Line, b.Line) })
	} else {
		s.scan(mediaType, text)
		info.Size, info.Empty = int64(len(src)), isBlank(text)
	}
	info.Uses = Libraries{Mermaid: s.needs.Mermaid || s.loads.Mermaid, Highlight: s.needs.Highlight || s.loads.Highlight || s.themed}
	if !artifact.IsPage(mediaType) {
		return Info{Refs: info.Refs, Uses: info.Uses}, nil
	}

	applyBase(info.Refs, s.base)
	info.Title = cmp.Or(s.title, s.heading)
	info.Warnings = slices.Concat(s.warnings, encodingWarnings(src, text))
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

// CheckSize refuses a page that is over the limit when rendered, or that cannot be rendered.
func CheckSize(path, mediaType string, src []byte, limits artifact.Limits) error {
	size := int64(len(src))
	if mediaType == artifact.TypeMarkdown {
		doc, err := parseMarkdown(path, normalizeNewlines(Text(mediaType, src)))
		if err != nil {
			return err
		}
		if size, err = doc.size(); err != nil {
			return err
		}
	}
	return limits.CheckPage(path, size)
}

func isBlank(text []byte) bool { return len(bytes.TrimSpace(text)) == 0 }
