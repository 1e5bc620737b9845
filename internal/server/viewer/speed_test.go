package viewer_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/browsertest"
	"github.com/offprint-dev/offprint/internal/testserver"
)

func TestACommentedPageLoadsLittleScript(t *testing.T) {
	const threads = 70 // enough for the page's text to be indexed
	var text strings.Builder
	for i := range threads {
		fmt.Fprintf(&text, "Cafe\u0301  plot %d has *older* trees.\n\nIn plot %[1]d the river floods.\n\n", i)
	}
	s := testserver.Start(t)
	p := s.Publish(t, "", "a.md", map[string]string{"a.md": text.String()})
	var quotes []string
	for i := range threads {
		quotes = append(quotes, fmt.Sprintf([]string{"plot %d has older", "plot %d the river"}[i%2], i))
		_, err := client.Call(t.Context(), s.Client, api.AddComment,
			api.AddCommentInput{Target: api.Target{Artifact: p.ID}, Text: "Why?", Anchor: api.Anchor{Quote: quotes[i]}})
		assert.OK(t, err)
	}
	tab := browsertest.Open(t, p.OpenURL)
	const marked = `[...CSS.highlights.get("offprint-comment")]`
	tab.Frame().Wait(fmt.Sprint(marked, ".length === ", threads))
	got := tab.Frame().Text(marked + `.sort((a, b) => a.compareBoundaryPoints(Range.START_TO_START, b)).join()`)
	if want := strings.Join(quotes, ","); got != want {
		t.Errorf("highlighted %s, not %s", got, want)
	}

	const sent = `[...performance.getEntriesByType("resource").filter((r) => r.name.includes(".js")).map((r) => r.encodedBodySize),
		...[...document.querySelectorAll("script:not([src], [type])")].map((s) => s.text.length)].reduce((a, b) => a + b, 0)`
	viewer, _ := tab.Eval(sent).(float64)
	page, _ := tab.Frame().Eval(sent).(float64)
	t.Logf("the viewer loads %v bytes of script, and the page %v", viewer, page)
	if viewer < 5000 || page < 2000 || viewer+page >= 50_000 {
		t.Error("both must be counted, and come to less than 50 kB")
	}
}

func TestALongTableIsLaidOutAsItIsReached(t *testing.T) {
	s := testserver.Start(t)
	tab := browsertest.Open(t, "about:blank")
	for _, text := range []string{
		"| Name | Count |\n|---|--:|\n" + strings.Repeat("| a | b |\n", 2100) + "| the last of all the rows | 7 |\n",
		"<table>\n<thead><tr><th>Name<th>Count</thead>\n" + strings.Repeat("<tr><td>a<td>b\n", 2100) + "<tr><td>the last of all the rows<td>7</table>\n",
	} {
		tab.Goto(s.Publish(t, "", "a.md", map[string]string{"a.md": text}).OpenURL)
		page := tab.Frame()
		const last = `document.querySelector("tbody:last-child tr:last-child")`
		page.Wait(`document.readyState === "complete" && document.querySelectorAll("tbody tr").length === 2101`)
		page.Wait("!" + last + `.checkVisibility({contentVisibilityAuto: true})`)
		page.Wait("(" + last + ".scrollIntoView(), " + last + `.checkVisibility({contentVisibilityAuto: true}))`)
		page.Wait(`((head, cell) => head.x === cell.x && head.width === cell.width && head.height === cell.height)(
		...[document.querySelector("th + th"), ` + last + `.cells[1]].map((cell) => cell.getBoundingClientRect()))`)
	}
}

func TestTheMenuWaitsForNoRequest(t *testing.T) {
	s := testserver.Start(t)
	tab := browsertest.Open(t, s.Publish(t, "", "index.md", handbook("one")).OpenURL)
	waitText(tab.Frame(), "h1", "Home one")
	tab.Eval(`void (window.fetch = () => new Promise(() => {}))`)
	tab.Click(`[aria-label="More actions"]`)
	tab.Wait(`document.querySelector(".menu:not([hidden]) .danger")`)
}
