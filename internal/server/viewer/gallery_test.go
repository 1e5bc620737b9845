package viewer_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/offprint-dev/offprint/design"
	"github.com/offprint-dev/offprint/internal/browsertest"
	"github.com/offprint-dev/offprint/internal/server/viewer"
	"github.com/offprint-dev/offprint/internal/testserver"
)

func waitCount(d *browsertest.Document, selector string, n int) {
	d.Wait(fmt.Sprintf("document.querySelectorAll(%q).length === %d", selector, n))
}

func search(tab *browsertest.Tab, query string) {
	tab.Eval(fmt.Sprintf(`Object.assign(document.querySelector("input"), {value: %q}).dispatchEvent(new Event("input"))`, query))
	waitText(&tab.Document, ".pane h2", query)
}

func TestGallery(t *testing.T) {
	s := testserver.Start(t)
	p := newProject(t).publish(s, "")
	tab := browsertest.Open(t, p.OpenURL)
	page := &tab.Document
	waitText(page, ".pane", "No components yet")
	tab.Click(`[data-page="tokens"]`)
	waitText(page, ".pane", "Tokens that exist only in JavaScript are left out")
	tab.Eval("history.back()")

	forms(t, 80).publish(s, p.ID)
	waitText(page, ".pane", "3 components · 4 previews")
	tab.Wait(`document.querySelector(".trimmed.ready img").naturalWidth === 100`)

	tab.Click(`[data-component="Select"]`)
	waitText(page, ".problem", markup+"select.tsx:7")
	waitCount(page, "#parsed", 0)
	tab.Click(`[data-component="Portal"]`)
	waitText(page, ".problem", "needs a Root")

	search(tab, "detail BUTTON")
	waitCount(page, ".card", 1)
	tab.Click(".card")
	waitText(page, ".story.linked", "Détail")
	waitText(page, ".props", `toneRequired"calm" | "loud"`+markup)
	waitText(page, `[data-anchor="usage"] pre`, markup)
	waitText(page, `[data-anchor="types"] pre`, "export declare")
	waitCount(page, "#parsed, iframe", 0)

	tab.Eval(`document.querySelector(".pane").scrollTo(0, 0)`)
	tab.Click(`[data-value="dark"]`)
	tab.Click(".play")
	waitCount(page, ".live iframe", 1)
	waitText(tab.Frame(), "h1", "?id=primary@dark")
	tab.Frame().Wait(`innerWidth === 320 && matchMedia("(prefers-color-scheme: dark)").matches`)
	tab.Frame().Wait(`origin !== "null" && origin !== ` + fmt.Sprintf("%q", tab.Text("origin")))

	tab.Frame().Eval(fmt.Sprintf(`void setTimeout(() => location.assign(%q))`, s.URL+"/elsewhere"))
	waitText(page, "dialog", s.URL+"/elsewhere")
	tab.Click("dialog button")
	_, header, _ := get(t, s, "/a/"+p.ID, s.Token)
	if policy := header.Get("Content-Security-Policy"); !strings.Contains(policy, "frame-src "+strings.TrimSuffix(p.ContentURL, "/")+" ") {
		t.Errorf("the gallery's policy is %s", policy)
	}

	tab.Click(`[data-page="tokens"]`)
	tab.Wait(`getComputedStyle(document.querySelector("[title*=brand] i")).backgroundColor === "rgb(0, 0, 200)"`)
	waitCount(page, "#parsed", 0)
	tab.Eval("history.back()")
	waitText(page, `.part [aria-pressed="true"]`, "dark")

	tab.Click(`[data-page="history"]`)
	forms(t, 90).publish(s, p.ID)
	waitText(page, ".pane", "How version 3 differs from version 2")
	waitCount(page, ".pair", 1)

	tab.Goto(p.URL + "?v=2&component=Button")
	waitText(page, "#notices", "The latest is version 3")
	tab.Wait(`document.querySelector(".trimmed.ready img").naturalWidth === 100`)
	tab.Click(`[data-page="guide"]`)
	waitCount(page, ".live iframe", 1)
	waitText(tab.Frame(), "h1", "House rules")

	tab.Click(".brand")
	waitText(page, ".row", "Design system")
	waitCount(page, `[src*="design.js"], [href*="design.css"]`, 0)
}

func TestLivePreviewsFallBackToASingleHost(t *testing.T) {
	s := testserver.Start(t)
	for name, option := range map[string]chromedp.ExecAllocatorOption{
		"no content origin": resolving("MAP " + s.Core.Site.Viewer.Hostname() + " 127.0.0.1"),
		"no cookie":         droppingCookies(t, s),
		"no names":          resolving(),
	} {
		t.Run(name, func(t *testing.T) {
			tab := browsertest.Open(t, viewer.LaunchURL(s.URL, forms(t, 80).publish(s, "").OpenURL), option)
			tab.Click(`[data-component="Button"]`)
			tab.Wait(`document.querySelector(".trimmed.ready")`)
			tab.Click(".play")
			waitCount(&tab.Document, ".live iframe", 1)
			waitText(tab.Frame(), "h1", "?id=primary")
			tab.Frame().Wait(`origin === "null"`)
		})
	}
}

func TestALargeGalleryDrawsWhatIsInView(t *testing.T) {
	s := testserver.Start(t)
	system := newProject(t)
	image, shots := system.image(80), make([]design.Shot, 2000)
	for i := range shots {
		shots[i] = shot(fmt.Sprint("story-", i), image)
	}
	system.add("Icon", shots...)
	tab := browsertest.Open(t, system.publish(s, "").OpenURL)
	waitText(&tab.Document, ".pane", "2,000 previews")
	search(tab, "story")
	waitCount(&tab.Document, ".card", 60)
	tab.Eval(`document.querySelector(".card:last-child").scrollIntoView()`)
	waitCount(&tab.Document, ".card", 120)
}

func TestOnlyRealPNGsAreServedAsScreenshots(t *testing.T) {
	s := testserver.Start(t)
	system := newProject(t)
	image := system.image(80)
	system.files["screenshots/drawing.png"] = `<svg xmlns="http://www.w3.org/2000/svg"/>`
	shots := "/shots/" + system.publish(s, "").ID + "/1?path="

	status, header, body := get(t, s, shots+url.QueryEscape(image.Path), s.Token)
	if status != http.StatusOK || body != system.files[image.Path] || header.Get("Content-Type") != "image/png" ||
		!strings.Contains(header.Get("Cache-Control"), "private") || !strings.Contains(header.Get("Cache-Control"), "immutable") {
		t.Errorf("a screenshot gave %d %v", status, header)
	}
	_, stranger := s.User(t, "stranger")
	for path, token := range map[string]string{"screenshots/drawing.png": s.Token, "previews/page.html": s.Token, image.Path: stranger} {
		if status, header, _ := get(t, s, shots+path, token); status != http.StatusNotFound || header.Get("Cache-Control") != "no-store" {
			t.Errorf("%s gave %d %v", path, status, header)
		}
	}
}
