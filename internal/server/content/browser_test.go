package content_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/testserver"
)

const square = `<svg xmlns="http://www.w3.org/2000/svg" width="7" height="7"/>`

// viteScript does what Vite's output does: it names files from the root, also in strings that it joins.
const viteScript = `
import {answer} from "./chunk-def.mjs";
const preload = Object.assign(document.createElement("link"), {rel: "stylesheet", href: "/" + "assets/lazy.css"});
document.head.append(preload);
document.querySelector("#app").innerHTML = '<img src="/vite.svg"><a href="/sub/">more</a>';
const logo = document.createElement("img");
logo.setAttribute("src", "/caf\u00e9.svg");
document.body.append(logo);
const wasm = await WebAssembly.instantiateStreaming(fetch(new URL("/assets/a.wasm", import.meta.url)));
const texts = await Promise.all(["/50%25-0.txt", "hello%2520copy.txt"].map(async url => (await fetch(url)).text()));
window.result = [answer, (await import("/assets/lazy.js")).default, wasm.instance.constructor.name, ...texts].join();
`

func TestBuiltSiteRuns(t *testing.T) {
	inBothModes(t, func(t *testing.T, s *testserver.Server) {
		p := s.Publish(t, "", "index.html", files{
			"index.html": `<!doctype html><script type="module" crossorigin src="/assets/index-abc.js"></script>` +
				`<link rel="stylesheet" crossorigin href="/assets/index-abc.css"><div id="app"></div>` +
				strings.Repeat("<p>plain</p>", 500) + `<p id="far">é 🎉</p><iframe src="/inner.html"></iframe>`,
			"assets/index-abc.js":  viteScript,
			"assets/chunk-def.mjs": `export const answer = 42`,
			"assets/lazy.js":       `export default "lazy"`,
			"assets/index-abc.css": `@import "/assets/base.css";`,
			"assets/base.css":      `#app { order: 1 }`,
			"assets/lazy.css":      `#far { order: 2 }`,
			"assets/a.wasm":        "\x00asm\x01\x00\x00\x00",
			"vite.svg":             square,
			"cafe\u0301.svg":       square,
			"50%-0.txt":            "half",
			"hello%20copy.txt":     "copy",
			"inner.html":           `<p>inner</p>`,
			"sub/README.md":        `<a id="gone" href="gone.md" target="_blank">gone</a>`,
		})
		tab, page := view(t, s, p.ID)
		page.Wait(`result === "42,lazy,Instance,half,copy"`)
		page.Wait(`getComputedStyle(app).order + getComputedStyle(far).order === "12"`)
		page.Wait(`[...document.images].map(image => image.naturalWidth).join() === "7,7"`)
		page.Wait(`far.textContent === "\u00e9 \u{1f389}"`)
		page.Frame().Wait(`document.body.innerText === "inner"`)

		page.Click("#app a")
		tab.Wait(`location.pathname.endsWith("/sub/")`)
		page.Click("a[href$='gone.md']")
		page.Wait(`document.body.innerText.includes("has no file")`)
		tab.Wait(`location.pathname.endsWith("/sub/gone.md")`)
	})
}

func TestStorageLastsAndIsTheArtifactsOwn(t *testing.T) {
	inBothModes(t, func(t *testing.T, s *testserver.Server) {
		site := func(label string) files {
			return files{"index.html": `<script>
				var name = "mine";
				localStorage.visits = Number(localStorage.getItem("visits")) + 1;
				sessionStorage.setItem("trail", (sessionStorage.trail ?? "") + "` + label + `");
				window.seen = [Object.keys(localStorage), localStorage.visits, sessionStorage.getItem("trail")].join();
			</script>`}
		}
		p := s.Publish(t, "", "index.html", site("a"))
		tab, page := view(t, s, p.ID)
		page.Wait(`seen === "visits,1,a"`)
		page.Eval(`void setTimeout(() => location.reload())`)
		page.Wait(`seen === "visits,2,aa"`)
		s.Publish(t, p.ID, "index.html", site("b"))
		page.Wait(`seen === "visits,3,aab"`)
		tab.Goto(s.Publish(t, "", "index.html", site("c")).URL)
		page.Wait(`seen === "visits,1,c"`)
		tab.Goto(p.URL)
		page.Wait(`seen === "visits,4,aabb"`)
	})
}

func TestScrollSurvivesLateLayout(t *testing.T) {
	inBothModes(t, func(t *testing.T, s *testserver.Server) {
		p := s.Publish(t, "", "index.html", files{"index.html": `<!doctype html><div style="height: 5000px">one</div>`})
		tab, page := view(t, s, p.ID)
		tab.Eval(`addEventListener("message", e => { if (e.data.type === "scroll") window.reported = e.data.y })`)
		page.Eval(`scrollTo(0, 3000)`)
		tab.Wait(`reported === 3000`)

		s.Publish(t, p.ID, "index.html", files{"index.html": `<!doctype html><div id="late"></div><div style="height: 2000px">two</div>`})
		page.Wait(`document.body.innerText === "two" && scrollY > 0`)
		for _, height := range []int{2500, 4000} {
			page.Eval(fmt.Sprintf(`late.style.height = "%dpx"`, height))
			page.Wait(`scrollY === 3000`)
		}
		page.Eval(`scrollTo(0, 100)`)
		tab.Wait(`reported === 100`)
	})
}

func TestOwnOriginLosesNoFeature(t *testing.T) {
	t.Parallel()
	s := testserver.Start(t)
	p := s.Publish(t, "", "index.html", files{"index.html": `<img src="a.svg">`, "a.svg": square, "worker.js": `postMessage(true)`})
	_, page := view(t, s, p.ID)
	for _, script := range []string{
		`new Promise(done => new Worker("/worker.js").onmessage = done)`,
		`new Promise(done => new Worker(URL.createObjectURL(new Blob(["postMessage(1)"]))).onmessage = done)`,
		`new Promise(done => indexedDB.open("db").onsuccess = done)`,
		`fetch("data:,text").then(r => r.blob()).then(blob => fetch(URL.createObjectURL(blob))).then(r => r.ok)`,
		`(c => (c.getContext("2d").drawImage(document.images[0], 0, 0), c.toDataURL()))(document.createElement("canvas"))`,
	} {
		page.Wait(script)
	}
}

func TestDeclaredDownloadStarts(t *testing.T) {
	inBothModes(t, func(t *testing.T, s *testserver.Server) {
		p := s.Publish(t, "", "index.html", files{"index.html": `<button onclick="
			Object.assign(document.createElement('a'), {download: 'rows.csv', href: window.URL.createObjectURL(new Blob(['1,2']))}).click()
		">save</button>`}, func(m *artifact.Manifest) { m.Capabilities.Downloads = true })
		tab, page := view(t, s, p.ID)
		ctx, cancel := context.WithTimeout(tab.Ctx, 30*time.Second)
		defer cancel()
		started := chromedp.BrowserEvents(ctx, browser.DownloadWillBegin)
		if _, err := chromedp.CallBrowser(ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "deny", EventsEnabled: new(true)}); err != nil {
			t.Fatal(err)
		}
		page.Click("button")
		tab.Click("dialog .primary")
		for download, err := range started {
			if err != nil || download.SuggestedFilename != "rows.csv" {
				t.Errorf("got %v, %v", download, err)
			}
			break
		}
	})
}
