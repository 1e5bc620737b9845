package viewer_test

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/browsertest"
	"github.com/offprint-dev/offprint/internal/server/viewer"
	"github.com/offprint-dev/offprint/internal/testserver"
)

// expectSingleHost checks that the frame has no origin, and still navigates and reloads.
func expectSingleHost(t *testing.T, s *testserver.Server, tab *browsertest.Tab, id string) {
	t.Helper()
	waitText(tab.Frame(), "h1", "Home one")
	if origin := tab.Frame().Text("origin"); origin != "null" {
		t.Errorf("the frame's origin is %s", origin)
	}
	address := tab.Text("location.href")
	expectLiveReload(t, s, tab, id)
	expectDeepLinks(tab, address)
}

func TestFallbackWhenTheContentOriginDoesNotResolve(t *testing.T) {
	s := testserver.Start(t)
	p := s.Publish(t, "", "index.md", handbook("one"))
	tab := browsertest.Open(t, p.OpenURL, resolving("MAP "+s.Core.Site.Viewer.Hostname()+" 127.0.0.1"))
	expectSingleHost(t, s, tab, p.ID)
}

// droppingCookies sends the browser to content origins through a proxy that removes their cookies.
// It says each refusal twice, as happens by chance when the viewer loads a frame again before hearing of the first.
func droppingCookies(t *testing.T, s *testserver.Server) chromedp.ExecAllocatorOption {
	t.Helper()
	direct, err := url.Parse(s.URL)
	assert.OK(t, err)
	proxy := httputil.NewSingleHostReverseProxy(direct)
	proxy.ModifyResponse = func(r *http.Response) error {
		r.Header.Del("Set-Cookie")
		if r.StatusCode != http.StatusUnauthorized {
			return nil
		}
		page, err := io.ReadAll(r.Body)
		_ = r.Body.Close()
		r.Header.Del("Content-Length")
		r.Body = io.NopCloser(bytes.NewReader(bytes.Repeat(page, 2)))
		return err
	}
	dropper := httptest.NewServer(proxy)
	t.Cleanup(dropper.Close)
	return resolving(
		"MAP "+s.Core.Site.Viewer.Hostname()+" 127.0.0.1",
		"MAP *."+s.Core.Site.ContentDomain+" "+dropper.Listener.Addr().String(),
	)
}

func TestFallbackWhenTheCookieIsDropped(t *testing.T) {
	s := testserver.Start(t)
	p := s.Publish(t, "", "index.md", handbook("one"))
	tab := browsertest.Open(t, p.OpenURL, droppingCookies(t, s))
	waitText(tab.Frame(), "h1", "Home one")
	if asked := tab.Text(`performance.getEntriesByType("resource").filter((r) => new URL(r.name).searchParams.has("single")).length`); asked != "1" {
		t.Errorf("the viewer asked for the single-host frame %s times", asked)
	}
	expectSingleHost(t, s, tab, p.ID)
}

func TestLaunchWhenNoLocalhostNameResolves(t *testing.T) {
	s := testserver.Start(t)
	p := s.Publish(t, "", "index.md", handbook("one"))
	tab := browsertest.Open(t, viewer.LaunchURL(s.URL, p.OpenURL), resolving())
	expectSingleHost(t, s, tab, p.ID)
	tab.Click(".brand")
	tab.Wait(`document.querySelector(".row") && location.hostname === "127.0.0.1"`)
	expectNoCookieNextDoor(t, tab, "127.0.0.1")
}
