package csp_test

import (
	"strings"
	"testing"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/artifact/render"
	"github.com/offprint-dev/offprint/csp"
)

func check(t *testing.T, page string, caps artifact.Capabilities, allowCDN ...string) []artifact.Warning {
	t.Helper()
	info, err := render.Inspect("p.html", artifact.TypeHTML, []byte(page))
	if err != nil {
		t.Fatal(err)
	}
	return csp.Check("p.html", info.Refs, caps, allowCDN)
}

func TestCheckSaysWhatIsBlocked(t *testing.T) {
	for page, want := range map[string]string{
		`<script src="https://example.com/chart.js"></script>`:        "script https://example.com/chart.js will be blocked; publish with --vendor",
		`<img src=//example.com/a.png>`:                               "image //example.com/a.png will be blocked; publish with --vendor",
		`<script>new WebSocket("wss://example.com")</script>`:         "request to wss://example.com",
		`<script>fetch("https://cdn.example.com/a")</script>`:         "request to https://cdn.example.com/a",
		`<script src="https://fonts.googleapis.com/a.js"></script>`:   "will be blocked",
		`<form action="https://example.com">`:                         "form that posts to https://example.com",
		`<iframe src="https://example.com"></iframe>`:                 "only its own files",
		`<a download href=a.csv>`:                                     `declare the capability "downloads"`,
		`<img src="file:///a.png">`:                                   "relative path",
		`<img src=a.png><a href="https://example.com">`:               "",
		`<link rel=stylesheet href=https://fonts.googleapis.com/css>`: "",
		`<script src="https://unpkg.com/mermaid"></script>`:           "",
		`<script src="https://cdn.example.com/a.js"></script>`:        "",
	} {
		got := check(t, "\n"+page, artifact.Capabilities{}, "cdn.example.com")
		if want == "" && len(got) == 0 {
			continue
		}
		if want == "" || len(got) != 1 || got[0].File != "p.html" || got[0].Line != 2 || !strings.Contains(got[0].Message, want) {
			t.Errorf("%s: got %v, want %q", page, got, want)
		}
	}
	if got := check(t, `<a download href=a.csv>`, artifact.Capabilities{Downloads: true}); len(got) != 0 {
		t.Errorf("a declared download: %v", got)
	}
}

func TestWarningsAreBounded(t *testing.T) {
	got := check(t, strings.Repeat("<img src=//example.com/a><img src=//example.com/a>\n", 150), artifact.Capabilities{})
	if len(got) != 101 || !strings.HasPrefix(got[100].Message, "50 more") {
		t.Errorf("got %d warnings: %v", len(got), got)
	}
}

func TestAllowedHosts(t *testing.T) {
	allowed := []string{"A.example/", "*.b.example", "https://c.example:8443"}
	for url, want := range map[string]bool{
		"https://a.EXAMPLE:443/x": false, "https://a.example:1/x": true, "https://xa.example/x": true, "https://a.example@d.example/x": true,
		"//x.b.example/x": false, "//b.example/x": true, "https://c.example:8443/x": false, "http://c.example:8443/x": true,
	} {
		if csp.Blocked(render.Ref{URL: url, Kind: render.Script}, allowed) != want {
			t.Errorf("%s: want blocked to be %t", url, want)
		}
	}
	for _, entry := range []string{"", "*", "https:", "a.example/path", "a.example; script-src *", "a b.example", "ftp://a.example"} {
		if csp.CheckCDN(entry) == nil || (csp.Policy{AllowCDN: []string{entry}}).Header() != (csp.Policy{}).Header() {
			t.Errorf("%q is accepted", entry)
		}
	}
}

func TestPolicy(t *testing.T) {
	p := csp.Policy{Self: "'self'", Viewer: []string{"https://viewer.example"}, AllowCDN: []string{"cdn.example"}}
	for _, want := range []string{
		"default-src 'none';", "script-src 'self' blob: data: cdn.example ", "connect-src 'self' blob: data:;", "form-action 'self';",
		"sandbox allow-scripts allow-forms allow-modals allow-pointer-lock allow-same-origin;", "frame-ancestors 'self' https://viewer.example",
	} {
		if !strings.Contains(p.Header(), want) {
			t.Errorf("no %q in %s", want, p.Header())
		}
	}
	p.Opaque, p.Capabilities.Downloads = true, true
	if got := p.Sandbox(); strings.Contains(got, "same-origin") || strings.Contains(got, "allow-downloads") || !strings.Contains(p.Header(), "allow-downloads") {
		t.Errorf("opaque, with downloads: %s", got)
	}
}
