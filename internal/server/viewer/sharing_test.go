package viewer_test

import (
	"testing"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/browsertest"
	"github.com/offprint-dev/offprint/internal/testserver"
)

func TestAPublicGalleryFollowsTheHeadWithoutItsHistory(t *testing.T) {
	s := testserver.Start(t)
	p := newProject(t).publish(s, "")
	target := api.Target{Artifact: p.ID}
	_, err := client.Call(t.Context(), s.Client, api.Share, api.ShareInput{Target: target, Circles: api.Circles{Public: true}})
	assert.OK(t, err)
	tab := browsertest.Open(t, p.URL)
	page := &tab.Document
	const history = `.picker, [data-page="history"], [data-page="proposals"]`
	waitText(page, ".pane", "No components yet")
	waitCount(page, history, 0)

	forms(t, 80).publish(s, p.ID)
	tab.Wait(`document.querySelector(".trimmed.ready img").naturalWidth === 100`)
	tab.Click(`[data-component="Button"]`)
	tab.Click(".play")
	waitCount(page, ".live iframe", 1)
	waitText(tab.Frame(), "h1", "?id=primary")

	_, err = client.Call(t.Context(), s.Client, api.SetHistory, api.HistoryInput{Target: target, Open: true})
	assert.OK(t, err)
	waitCount(page, history, 3)
}
