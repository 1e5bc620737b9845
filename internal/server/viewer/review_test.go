package viewer_test

import (
	"net/http"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/design"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/browsertest"
	"github.com/offprint-dev/offprint/internal/testserver"
)

func change(id string, kind design.ChangeKind, before, after *design.Image) design.Change {
	c := design.Change{ID: id, Component: "Button", Name: id, Kind: kind, Before: before, After: after, Subject: design.Subject{ID: id}}
	if before != nil {
		c.Subject.Before = before.Look
	}
	if after != nil {
		c.Subject.After = after.Look
	}
	return c
}

func press(tab *browsertest.Tab, keys string) { tab.Do(chromedp.KeyEvent(keys)) }

func TestReview(t *testing.T) {
	s := testserver.Start(t)
	p := forms(t, 80).publish(s, "")
	next := forms(t, 90)
	changes := []design.Change{
		change("primary", design.Changed, next.image(80), next.image(90)),
		change("second", design.Changed, next.image(30), next.image(40)),
		change("third", design.Changed, next.image(30), next.image(50)),
		change("old", design.Removed, next.image(30), nil),
		change(markup, design.Added, nil, next.image(30)),
	}
	next.write(design.ReviewPath, design.Review{Base: 1, Changes: changes})
	next.publish(s, p.ID)

	tab := browsertest.Open(t, p.OpenURL)
	page := &tab.Document
	tab.Click(`[data-page="proposals"]`)
	tab.Click(".row")
	waitText(page, ".progress", "0 of 4 graded")
	tab.Wait(`[...document.querySelectorAll(".stage img")].map((img) => img.naturalWidth).join() === "100,110"`)
	waitCount(page, "#parsed", 0)

	// The bar grew by 10 by 20 pixels, and the image by 10 by 40.
	press(tab, "4")
	waitText(page, ".stage", "600 pixels")
	press(tab, "5")
	waitCount(page, ".slider img", 2)
	press(tab, "l")
	waitCount(page, ".live iframe", 1)
	waitText(tab.Frame(), "h1", "?id=primary")
	press(tab, "l")

	// A grade that does not reach the server is taken back.
	tab.Eval(`window.online = fetch; void (window.fetch = () => Promise.reject())`)
	press(tab, "a")
	waitText(page, "#toasts", "The server cannot be reached")
	waitText(page, ".progress", "0 of 4 graded")
	tab.Eval(`void (window.fetch = online)`)

	press(tab, "kantoo dark\rr")
	waitText(page, ".progress", "2 of 4 graded")
	tab.Wait(`location.hash === "#third"`)
	press(tab, "k")
	waitText(page, ".standing", "too dark")

	target := api.Target{Artifact: p.ID}
	_, err := client.Call(t.Context(), s.Client, api.SetGrades, api.SetGradesInput{
		FindGradesInput: api.FindGradesInput{Target: target, Subjects: []design.Subject{changes[2].Subject}}, Accept: true,
	})
	assert.OK(t, err)
	waitText(page, ".progress", "3 of 4 graded")

	tab.Click(".accept-all")
	tab.Click("dialog .primary")
	waitText(page, "#notices", "Held back by 1 rejected change")
	press(tab, "a")
	waitText(page, "#notices", "Everything is accepted. Merge wider")

	// The summary comes from the server, after every grade has reached it.
	tab.Eval(`void (navigator.clipboard.writeText = async (text) => { window.copied = text })`)
	tab.Click(`[aria-label="More actions"]`)
	tab.Click(`.menu:not([hidden]) button`)
	tab.Wait(`copied.includes("3 changed, 1 added, 1 removed. Nothing is waiting.")`)

	broken := change("open", design.Broken, nil, nil)
	broken.Problem = &design.Problem{Message: markup}
	next.write(design.ReviewPath, design.Review{Base: 1, Changes: append(changes, broken)})
	next.publish(s, p.ID)
	tab.Click(`[data-notice="newer"] a`)
	waitText(page, ".problem", markup)
	waitText(page, "#notices", "Held back by 1 broken preview")

	tab.Click(`.bar a[href*="view=gallery"]`)
	tab.Click(`[data-component="Button"]`)
	tab.Wait(`document.querySelector(".trimmed.ready img").naturalWidth === 110`)

	for _, proposal := range []string{"3", "0", "x"} {
		if status, _, _ := get(t, s, "/a/"+p.ID+"?proposal="+proposal, s.Token); status != http.StatusNotFound {
			t.Errorf("proposal %s gave %d", proposal, status)
		}
	}
}
