package anchor_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/anchor"
)

const (
	md  = artifact.TypeMarkdown
	htm = artifact.TypeHTML
)

func parse(t *testing.T, mediaType, src string) *anchor.Page {
	t.Helper()
	p, err := anchor.Parse(mediaType, "page", []byte(src))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func typed(t *testing.T, p *anchor.Page, quote string, line int) api.Origin {
	t.Helper()
	o, ok := p.Typed(anchor.Clean(api.Anchor{Quote: quote}), line)
	if !ok {
		t.Fatalf("%q was not found", quote)
	}
	return o
}

// lineOf gives -1 for what is outdated.
func lineOf(p *anchor.Page, o api.Origin) int {
	if _, line, ok := p.Find(o); ok {
		return line
	}
	return -1
}

const markdown = "---\ntitle: T\n---\n# Café *menu*\n\nFirst **bold** and a [link](http://x.test\n\"title\") then `code\nspan` wrapped\nover lines &amp; more.[^1]\n\n" + // 1 to 10
	"- item one\n  continued here\n- [ ] a task\n\n```go\nfirst()\nsecond()\n```\n\n    indented\n\n" + // 11 to 21
	"| a | b |\n|---|---|\n| left | right |\n\n<div>\n<b>raw</b> html\n</div>\n\n> [!NOTE]\n> alerted\n\nUnder\nlined\n=====\n\n[^1]: the footnote\n"

const page = "<!doctype html>\n<title>Hidden</title>\n<p\n class=a>Fish &amp; <b>chi</b>ps\n  are&nbsp;good</p><p>next</p>\n<script>\nsay('scripted')\n</script>\n<p>Hidden"

func TestLines(t *testing.T) {
	quotes := map[string]map[string]int{
		markdown: {
			"Café menu": 4, "Cafe\u0301": 4, "First bold and a link": 6, "**bold** and": 6, "then code span": 7, "wrapped over": 8, "lines & more": 9,
			"continued": 12, "a task": 13, "second()": 17, "indented": 20, "right": 24, "raw html": 27, "alerted": 31, "lined": 34,
			"the footnote": 37, "x.test": 6, "title: T": 2,
		},
		page: {"Fish & chips are good": 4, "Fish &amp; <b>chi</b>ps": 4, "good next": 5, "scripted": 7, "Hidden": 9},
	}
	for src, mediaType := range map[string]string{markdown: md, page: htm} {
		wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(src)
		if err != nil {
			t.Fatal(err)
		}
		for i, saved := range []string{src, "\ufeff" + strings.ReplaceAll(src, "\n", "\r\n"), strings.ReplaceAll(src, "\n", "\r"), wide} {
			p := parse(t, mediaType, saved)
			for quote, want := range quotes[src] {
				if got := lineOf(p, typed(t, p, quote, 0)); got != want {
					t.Errorf("form %d: %q is on line %d, want %d", i, quote, got, want)
				}
			}
			for _, quote := range []string{"absent", "goodnext", "Fish <absent>"} {
				if o, ok := p.Typed(api.Anchor{Quote: quote}, 0); ok {
					t.Errorf("%q was found, as %+v", quote, o)
				}
			}
		}
	}
}

func TestFollowing(t *testing.T) {
	const apples, pears = "Apples are red. See the note. They keep well.\n\n", "Pears are green. See the note. Eat those soon.\n\n"
	first := parse(t, md, apples+pears)
	repeated, single := typed(t, first, "See the note", 3), typed(t, first, "are green", 0)
	for src, want := range map[string][2]int{
		apples + pears: {3, 3},
		pears + apples: {1, 1},
		"# New\n\n" + apples + "Pears are\n*green*. See\nthe note. Eat up.": {6, 5},
		apples:                     {-1, -1},
		pears:                      {1, 1},
		"<!-- are green -->\n\nSo": {-1, -1},
	} {
		p := parse(t, md, src)
		if got := [2]int{lineOf(p, repeated), lineOf(p, single)}; got != want {
			t.Errorf("in %q the lines are %v, want %v", src, got, want)
		}
	}
}

func TestSeen(t *testing.T) {
	const static = "<p>Total of 42 rows</p>\n<img src=a.png>\n<img src=b.png>\n"
	plain, scripted := parse(t, htm, static), parse(t, htm, static+"<script>draw()</script>")
	for _, a := range []api.Anchor{{Quote: "Drawn"}, {Quote: "42", Prefix: "Score: ", Suffix: " points"}, {Tag: "canvas"}} {
		if got := lineOf(parse(t, htm, "<script>other()</script>"), scripted.Seen(a)); got != 0 {
			t.Errorf("%+v, which a script wrote, has line %d", a, got)
		}
	}
	if got := lineOf(plain, plain.Seen(api.Anchor{Quote: "Drawn"})); got != -1 {
		t.Errorf("with no script to write it, missing text has line %d", got)
	}
	image := scripted.Seen(api.Anchor{Tag: "img", Attribute: "src", Value: "b.png"})
	if got := [2]int{lineOf(plain, image), lineOf(parse(t, htm, "<img src=a.png>"), image)}; got != [2]int{3, -1} {
		t.Errorf("the image has lines %v", got)
	}
}

func TestWhichOfSeveral(t *testing.T) {
	p := parse(t, md, "Concatenate.\n\nA cat.\n\n## cat\n")
	if got := [2]int{lineOf(p, typed(t, p, "cat", 0)), lineOf(p, typed(t, p, "## cat", 0))}; got != [2]int{3, 5} {
		t.Errorf("the word and the heading have lines %v", got)
	}
}

func TestIdenticalRows(t *testing.T) {
	rows := strings.Repeat("The same row.\n\n", 400)
	o := typed(t, parse(t, md, rows), "same", 601)
	if got := lineOf(parse(t, md, "# Added\n\n"+rows), o); got != 603 {
		t.Errorf("line %d, want 603", got)
	}
}

// Each of 5,000 threads quotes the same word, and finds its own paragraph after a shuffle.
func TestShuffle(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	paragraphs := make([]string, 5000)
	for i := range paragraphs {
		paragraphs[i] = fmt.Sprintf("In %x the **cost** is %x.", random.Uint64(), random.Uint64())
	}
	order := random.Perm(len(paragraphs))
	var shuffled strings.Builder
	for _, i := range order {
		shuffled.WriteString(paragraphs[i] + "\n\n")
	}
	p := parse(t, md, shuffled.String())
	for place, i := range order {
		prefix, suffix, _ := strings.Cut(paragraphs[i], "**cost**")
		o := api.Origin{Anchor: api.Anchor{Quote: "cost", Prefix: "old neighbour " + prefix, Suffix: suffix}, Count: len(paragraphs)}
		if got := lineOf(p, o); got != 2*place+1 {
			t.Fatalf("paragraph %d is on line %d, want %d", i, got, 2*place+1)
		}
	}
}
