// Package anchor finds what a comment is about in a page's source, with no
// browser, and finds it again in other versions. web/page/comments-text.ts
// reads a running page by the same rules.
package anchor

import (
	"slices"
	"strings"
	"sync"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/artifact/render"
)

// inline lists the elements that can stand in the middle of a word. Any other parts words.
const inline = " a abbr b bdi bdo big cite code data del dfn em font i ins kbd mark q s samp small span strike strong sub sup time tt u var wbr "

// Page is one file, ready to be searched.
type Page struct {
	mediaType string
	shown     *text
	source    func() *text
	lines     func() []markedLine
	// lineIndexes holds an index of the lines for each choice of marks.
	lineIndexes [(ownMark | markBefore | markAfter) + 1]func() []uint64
	// elements holds lines, in the page's order.
	elements map[element][]int
	// scripted says that a reader may see more than shown.
	scripted bool
}

type element struct{ tag, attribute, value string }

// Parse reads a file. One that is no page has only its source.
func Parse(mediaType, path string, src []byte) (*Page, error) {
	p := &Page{mediaType: mediaType, shown: &text{}, elements: map[element][]int{}}
	p.source = sync.OnceValue(func() *text {
		t := &text{}
		lines := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(render.Text(mediaType, src)))
		for i, line := range strings.SplitAfter(lines, "\n") {
			t.add(line, i+1)
		}
		return t
	})
	p.lines = sync.OnceValue(func() []markedLine { return p.source().markLines() })
	for m := range p.lineIndexes {
		p.lineIndexes[m] = sync.OnceValue(func() []uint64 { return marks(m).index(p.lines()) })
	}
	if !artifact.IsPage(mediaType) {
		return p, nil
	}
	return p, render.Read(mediaType, path, src, render.Reader{Text: p.shown.add, Tag: p.addTag})
}

func (p *Page) addTag(name string, line int, attribute func(string) string) {
	if !strings.Contains(inline, " "+name+" ") {
		p.shown.add(" ", line)
	}
	if attribute == nil {
		return
	}
	p.scripted = p.scripted || name == "script" || slices.Contains(strings.Fields(attribute("class")), "mermaid") ||
		attribute("onclick") != "" || attribute("onload") != ""
	p.elements[element{tag: name}] = append(p.elements[element{tag: name}], line)
	for _, a := range []string{"id", "src", "alt", "aria-label", "name"} {
		if key := (element{name, a, attribute(a)}); key.value != "" {
			p.elements[key] = append(p.elements[key], line)
		}
	}
}

// asShown returns what a piece of this page's source reads as.
func (p *Page) asShown(source string) string {
	piece, err := Parse(p.mediaType, "", []byte(source))
	if err != nil {
		return ""
	}
	return strings.TrimSpace(string(piece.shown.bytes))
}
