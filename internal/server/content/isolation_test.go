package content_test

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/internal/server"
	"github.com/offprint-dev/offprint/internal/testserver"
)

// neighbour is another server on this machine. It counts requests.
func neighbour(t *testing.T) (url string, requests *atomic.Int32) {
	requests = new(atomic.Int32)
	s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		w.Header().Set("Access-Control-Allow-Origin", "*")
	}))
	t.Cleanup(s.Close)
	return s.URL + "/", requests
}

// tryAll asks for a URL in each way that a page can, and gives the ways that the policy did not refuse.
const tryAll = `async function tryAll(url) {
	const add = (tag, properties) => document.body.appendChild(Object.assign(document.createElement(tag), properties));
	const ways = {
		fetch: () => fetch(url, {method: "POST", credentials: "include", body: "{}"}),
		xhr: () => { const x = new XMLHttpRequest(); x.open("GET", url); x.send() },
		socket: () => new WebSocket(url.replace("http", "ws")),
		events: () => new EventSource(url),
		beacon: () => navigator.sendBeacon(url),
		image: () => add("img", {src: url}),
		script: () => add("script", {src: url}),
		style: () => add("link", {rel: "stylesheet", href: url}),
		prefetch: () => add("link", {rel: "prefetch", href: url}),
		font: () => new FontFace("f", "url(" + url + ")").load(),
		media: () => add("audio", {src: url}),
		object: () => add("object", {data: url}),
		frame: () => add("iframe", {src: url}),
	};
	const allowed = [];
	for (const [name, way] of Object.entries(ways)) {
		const refused = new Promise(resolve => {
			document.onsecuritypolicyviolation = () => resolve(true);
			setTimeout(resolve, 5000, false);
		});
		(async () => way())().catch(() => {});
		if (!await refused) allowed.push(name);
	}
	return allowed.join();
}`

// The runtime is a courtesy that a page can undo, so these tests run in an SVG
// file's frame, which has none: only the headers and the viewer stand in the way.
const bare = `<svg xmlns="http://www.w3.org/2000/svg"><foreignObject><body xmlns="http://www.w3.org/1999/xhtml"/></foreignObject></svg>`

const asHTML = `Object.defineProperty(document, "body", {value: document.querySelector("body")}),
	void (document.createElement = tag => document.createElementNS("http://www.w3.org/1999/xhtml", tag))`

func TestPageReachesNothingElse(t *testing.T) {
	inBothModes(t, func(t *testing.T, s *testserver.Server) {
		outside, requests := neighbour(t)
		other := s.Publish(t, "", "index.html", files{"index.html": "<p>other</p>"})
		own := s.Publish(t, "", "index.html", files{"index.html": "<p>own</p>", "bare.svg": bare})
		// The browser has opened the other artifact, and so holds a credential for it.
		tab, page := view(t, s, other.ID)
		otherURL := page.Text(`location.href`)
		targets := []string{outside, otherURL, own.URL, s.Core.Site.URL(api.Prefix + api.WhoAmI.Name), s.URL + api.Prefix + api.WhoAmI.Name}
		load := func() {
			tab.Goto(own.URL + "/bare.svg")
			page.Wait(`document.contentType === "image/svg+xml" && document.readyState === "complete"`)
			page.Eval(asHTML)
		}

		load()
		for _, url := range targets {
			if allowed := page.Text(fmt.Sprintf("(%s)(%q)", tryAll, url)); allowed != "" {
				t.Errorf("%s was not refused by %s", url, allowed)
			}
		}
		for _, script := range []string{
			`top.document.cookie`, `top.localStorage`, fmt.Sprintf(`top.location = %q`, outside),
			`navigator.serviceWorker.register("bare.svg")`, fmt.Sprintf(`open(%q).closed`, outside),
		} {
			if value, err := page.Try(script); err == nil {
				t.Errorf("%s gave %v", script, value)
			}
		}

		for _, url := range targets {
			load()
			tab.Eval(`void (document.onsecuritypolicyviolation = e => window.refused = e.effectiveDirective)`)
			page.Eval(fmt.Sprintf(`void setTimeout(() => location = %q)`, url))
			tab.Wait(`refused === "frame-src"`)
		}
		if n := requests.Load(); n != 0 {
			t.Errorf("the other server got %d requests", n)
		}
		tab.Goto(outside)
		if requests.Load() == 0 {
			t.Error("the browser could not have reached the other server in any case")
		}
	})
}

func TestRuntimeTellsTheViewer(t *testing.T) {
	inBothModes(t, func(t *testing.T, s *testserver.Server) {
		outside, requests := neighbour(t)
		p := s.Publish(t, "", "index.html", files{"index.html": fmt.Sprintf(`<!doctype html>
			<a id="handled" href="%[1]shandled" onclick="return false">handled</a>
			<a id="save" href="index.html" download="copy.html">save</a>
			<form method="post" action="%[1]sform"><button id="post">post</button></form>
			<p onclick="event.stopPropagation()"><a id="out" href="%[1]slink" target="_blank">out</a></p>`, outside)})
		tab, page := view(t, s, p.ID)
		tab.Eval(`window.heard = [], addEventListener("message", ({data}) => heard.push(data.type + " " + data.url))`)
		hears := func(message string) {
			t.Helper()
			tab.Wait(fmt.Sprintf(`heard.some(text => text.startsWith(%q))`, message))
		}

		if got := page.Text(`document.cookie + typeof RTCPeerConnection + typeof webkitRTCPeerConnection`); got != "undefinedundefined" {
			t.Errorf("the page has a cookie or WebRTC: %s", got)
		}
		page.Eval(fmt.Sprintf(`void (new Image().src = %q)`, outside+"a.png"))
		hears("blocked " + outside + "a.png")
		page.Click("#handled")
		page.Click("#save")
		hears("blocked copy.html")
		page.Click("#post")
		hears("blocked " + outside + "form")
		page.Click("#out")
		hears("link " + outside + "link")
		page.Eval(fmt.Sprintf(`open(%q)`, outside+"window"))
		hears("link " + outside + "window")
		if tab.Eval(`heard.some(text => text.endsWith("handled"))`) == true || requests.Load() != 0 {
			t.Errorf("%d requests left, and the viewer heard %v", requests.Load(), tab.Eval("heard"))
		}
	})
}

func TestWebRTCSendsNothing(t *testing.T) {
	inBothModes(t, func(t *testing.T, s *testserver.Server) {
		stun, err := new(net.ListenConfig).ListenPacket(t.Context(), "udp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		defer stun.Close()
		p := s.Publish(t, "", "index.html", files{"index.html": "<p>own</p>", "bare.svg": bare})
		tab, page := view(t, s, p.ID, chromedp.Flag("force-webrtc-ip-handling-policy", "default"))
		tab.Goto(p.URL + "/bare.svg")
		page.Wait(`document.contentType === "image/svg+xml"`)
		const call = `window.peer = new RTCPeerConnection({iceServers: [{urls: "stun:%s"}]}), peer.createDataChannel(""), void peer.setLocalDescription()`
		page.Eval(fmt.Sprintf(call, stun.LocalAddr()))

		// The viewer has no such limit. By the time that its call has been tried twice, the page's would have been.
		control, err := new(net.ListenConfig).ListenPacket(t.Context(), "udp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		defer control.Close()
		tab.Eval(fmt.Sprintf(call, control.LocalAddr()))
		arrives := func(at net.PacketConn, within time.Duration) bool {
			_ = at.SetReadDeadline(time.Now().Add(within))
			_, _, err := at.ReadFrom(make([]byte, 1500))
			return err == nil
		}
		for range 2 {
			if !arrives(control, 30*time.Second) {
				t.Fatal("WebRTC does not work in this browser at all")
			}
		}
		if arrives(stun, 50*time.Millisecond) {
			t.Error("the page sent a packet")
		}
	})
}

func TestAllowedCDNLoads(t *testing.T) {
	t.Parallel()
	cdn, requests := neighbour(t)
	s := testserver.Start(t, func(c *server.Config) { c.AllowCDN = []string{cdn[len("http://") : len(cdn)-1]} })
	p := s.Publish(t, "", "index.html", files{"index.html": `<link rel="stylesheet" href="` + cdn + `a.css"><p>own</p>`})
	view(t, s, p.ID)
	if requests.Load() == 0 {
		t.Error("the style was not asked for")
	}
}
