package viewer_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/offprint-dev/offprint/internal/browsertest"
	"github.com/offprint-dev/offprint/internal/testserver"
)

func TestAPageThatTriesToLeaveCanBeLoadedAgain(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the page left") }))
	t.Cleanup(elsewhere.Close)
	s := testserver.Start(t)
	p := s.Publish(t, "", "index.md", handbook("one"))
	// With no origin of its own, the frame has no navigate event by which the runtime could ask first.
	tab := browsertest.Open(t, p.OpenURL, resolving("MAP "+s.Core.Site.Viewer.Hostname()+" 127.0.0.1"))
	waitText(tab.Frame(), "h1", "Home one")

	tab.Frame().Eval(fmt.Sprintf(`void setTimeout(() => location.assign(%q))`, elsewhere.URL))
	waitText(&tab.Document, ".cover", "The page tried to leave")
	waitText(&tab.Document, ".cover", "It was stopped from going to "+elsewhere.URL)
	tab.Click(".cover button")
	waitText(tab.Frame(), "h1", "Home one")
	tab.Wait(`!document.querySelector(".cover")`)
}
