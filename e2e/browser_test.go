package e2e

import (
	"os"
	"strconv"
	"testing"

	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/browsertest"
)

func TestReportIsDrawnAndFollowsAnEdit(t *testing.T) {
	const drawn = `document.querySelector(".mermaid svg g") !== null`
	h := newHome(t)
	assert.OK(t, os.CopyFS(h.Work, os.DirFS("../examples")))
	p := h.Publish("report.md")
	if len(p.Warnings) > 0 {
		t.Fatalf("warnings: %+v", p.Warnings)
	}

	tab := browsertest.Open(t, p.OpenURL)
	tab.Wait("location.href === " + strconv.Quote(p.URL))
	page := tab.Frame()
	page.Wait(drawn)

	h.Write("report.md", h.Read("report.md")+"\nAdded while the tab was open.\n")
	h.Publish("report.md")
	page.Wait(`document.body.textContent.includes("Added while the tab was open.") && ` + drawn)
}
