package viewer_test

import (
	"archive/zip"
	"fmt"
	"io/fs"
	"strings"
	"testing"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/browsertest"
	"github.com/offprint-dev/offprint/internal/testserver"
)

// expectLiveReload starts on the home page of the handbook's first edition.
func expectLiveReload(t *testing.T, s *testserver.Server, tab *browsertest.Tab, id string) {
	t.Helper()
	page := tab.Frame()
	page.Click(`a[href$="guide.md"]`)
	waitText(page, "h1", "Guide one")
	tab.Wait(`location.pathname.endsWith("/docs/the%20guide.md")`)
	tab.Eval(`addEventListener("message", (e) => { window.heard ||= e.data.y === 900 })`)
	page.Eval(`scrollTo({top: 900, behavior: "instant"})`)
	tab.Wait("window.heard")

	s.Publish(t, id, "index.md", handbook("two"), titled("Second edition"))
	waitText(page, "h1", "Guide two")
	page.Wait("scrollY === 900")
	waitText(&tab.Document, "#title", "Second edition")
	waitText(&tab.Document, ".picker", "Version 2")
}

func TestLiveReloadAndDeepLinks(t *testing.T) {
	s := testserver.Start(t)
	p := s.Publish(t, "", "index.md", handbook("one"))
	tab := browsertest.Open(t, p.OpenURL)
	expectLiveReload(t, s, tab, p.ID)
	tab.Frame().Wait(`origin !== "null"`)
	expectDeepLinks(tab, p.URL)

	_, err := client.Call(t.Context(), s.Client, api.DeleteArtifact, api.Target{Artifact: p.ID})
	assert.OK(t, err)
	waitText(&tab.Document, "#view", "This artifact was deleted")
}

// expectDeepLinks needs the handbook's two editions at url.
func expectDeepLinks(tab *browsertest.Tab, url string) {
	page := tab.Frame()
	tab.Goto(url + "/docs/the%20guide.md?v=1#setup")
	waitText(page, "h1", "Guide one")
	page.Wait(`Math.abs(document.querySelector("h2").getBoundingClientRect().top) < 100`)
	tab.Wait(`location.search + location.hash === "?v=1#setup"`)
	tab.Eval(`location.hash = "#guide-one"`)
	page.Wait("scrollY < 100")

	tab.Goto(url + "/gone.md")
	waitText(page, "h1", "Home two")
	waitText(&tab.Document, "#notices", "gone.md is not in this version")

	page.Click(`a[href$="guide.md"]`)
	waitText(page, "h1", "Guide two")
	tab.Wait(`location.pathname.endsWith("guide.md") && !document.querySelector(".notice")`)
	tab.Eval("history.back()")
	waitText(page, "h1", "Home two")
	tab.Wait(`!location.pathname.endsWith(".md")`)
}

func TestHistory(t *testing.T) {
	s := testserver.Start(t)
	p := s.Publish(t, "", "index.md", handbook("one"))
	s.Publish(t, p.ID, "index.md", handbook("two"))
	tab := browsertest.Open(t, p.OpenURL)
	shell := &tab.Document

	tab.Click(`.tabs a[href*="changes"]`)
	waitText(shell, ".diff del", "# Guide one")
	waitText(shell, ".diff ins mark", "two")

	tab.Click(`.tabs a[href*="source"]`)
	waitText(shell, ".file .lines", "# Home two")
	tab.Click(`.files a[href*="guide"]`)
	waitText(shell, ".file .lines", "# Guide two")
	tab.Click(".picker button")
	tab.Click(`.picker a[href*="v=1"]`)
	waitText(shell, ".file .lines", "# Guide one")

	tab.Click(`[aria-label="More actions"]`)
	tab.Wait(`document.querySelector(".menu a[download]")`)
	if got := tab.Text(`fetch(document.querySelector(".menu a[download]").href).then((r) => r.text())`); got != handbook("one")["docs/the guide.md"] {
		t.Errorf("the menu downloads %.40q", got)
	}
	tab.Click(`[aria-label="More actions"]`)

	tab.Click("[data-notice=old] button")
	tab.Click("dialog .primary")
	waitText(tab.Frame(), "h1", "Home one")
	waitText(shell, ".picker", "Version 3")

	tab.Click(`[aria-label="More actions"]`)
	tab.Click(".menu .danger")
	tab.Click("dialog .danger")
	waitText(shell, "#view", "Publish your first page")
}

func TestANewcomerIsToldToLogIn(t *testing.T) {
	s := testserver.Start(t)
	ann, _ := s.User(t, "ann")
	tab := browsertest.Open(t, s.SignInURL(t, ann, ""))
	tab.Wait(`document.querySelector("#view")?.textContent.includes("publisher login " + location.origin)`)
}

func TestDownloads(t *testing.T) {
	s := testserver.Start(t)
	files := map[string]string{"index.html": "<h1>Same</h1>", "copy.html": "<h1>Same</h1>", "é/empty.txt": "", "z.bin": "\x00\xff"}
	p := s.Publish(t, "", "index.html", files, titled(`Q3/Q4: "plan"`))

	_, header, body := get(t, s, "/files/"+p.ID+"/1/index.html", s.Token)
	if body != files["index.html"] || strings.Contains(header.Get("Content-Type"), "html") || !strings.HasPrefix(header.Get("Content-Disposition"), "attachment") {
		t.Errorf("a page downloads as %v %q", header, body)
	}

	_, header, body = get(t, s, "/zip/"+p.ID+"/1", s.Token)
	if got := header.Get("Content-Disposition"); got != `attachment; filename="Q3_Q4_ _plan_ v1.zip"` {
		t.Errorf("the zip is named %s", got)
	}
	archive, err := zip.NewReader(strings.NewReader(body), int64(len(body)))
	assert.OK(t, err)
	for path, want := range files {
		if got, err := fs.ReadFile(archive, path); err != nil || string(got) != want {
			t.Errorf("the zip's %s is %q, %v", path, got, err)
		}
	}
}

func TestSearchTitlesAndNotices(t *testing.T) {
	const title = `</title></script><img id=markup src=x> "100%" & co`
	s := testserver.Start(t)
	s.Publish(t, "", "index.md", handbook("one"), titled("Handbook"))
	outside := s.URL + "/chart.png"
	p := s.Publish(t, "", "index.html", map[string]string{
		"index.html": `<img src="` + outside + `"><a href="clean.html">Next</a>`,
		"clean.html": "<p>Nothing remote</p>",
	}, titled(title))
	tab := browsertest.Open(t, p.OpenURL)
	shell := &tab.Document

	waitText(shell, "[data-notice=blocked]", outside+". Publish with --vendor")
	tab.Click("[data-notice=blocked] button")
	waitText(shell, "dialog li", "Image"+outside)
	waitText(shell, "title", title)
	waitText(shell, "#title", title)
	tab.Wait(`!document.querySelector("#markup")`)
	tab.Click("dialog button")
	tab.Frame().Click("a")
	tab.Wait(`location.pathname.endsWith("clean.html") && !document.querySelector(".notice")`)

	tab.Goto(s.Core.Site.URL("/"))
	tab.Wait(`document.querySelectorAll(".row").length === 2 && !document.querySelector("#markup")`)
	for query, want := range map[string]string{"HANDB": "Handbook", "%": title, "<b>": "Nothing matches “<b>”"} {
		tab.Eval(fmt.Sprintf(`((box) => { box.value = %q; box.dispatchEvent(new Event("input")) })(document.querySelector("input"))`, query))
		tab.Wait(fmt.Sprintf(`[...document.querySelectorAll(".row-title, .message h2")].map((e) => e.textContent).join() === %q`, want))
	}
}
