package content_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/browsertest"
	"github.com/offprint-dev/offprint/internal/server"
	"github.com/offprint-dev/offprint/internal/testserver"
)

type files = map[string]string

// inBothModes runs a test against a server that gives each artifact an origin, and one that does not.
func inBothModes(t *testing.T, test func(t *testing.T, s *testserver.Server)) {
	t.Parallel()
	for name, singleHost := range map[string]bool{"origins": false, "single-host": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, testserver.Start(t, func(c *server.Config) { c.SingleHost = singleHost }))
		})
	}
}

type answer struct {
	status int
	header http.Header
	body   string
}

// get follows no redirect and undoes no compression. headers are names and values in turn.
func get(t *testing.T, url string, headers ...string) answer {
	t.Helper()
	return call(t, http.MethodGet, url, headers...)
}

func call(t *testing.T, method, url string, headers ...string) answer {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), method, url, nil)
	if err != nil {
		t.Fatal(err)
	}
	req.Close = true
	req.Header.Set("Accept-Encoding", "identity")
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	resp, err := client.NewTransport().RoundTrip(req)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err != nil {
		t.Fatal(err)
	}
	return answer{resp.StatusCode, resp.Header, string(body)}
}

// expect checks the status, and that the body or the headers, as "Name: value", hold each part.
func (a answer) expect(t *testing.T, status int, parts ...string) answer {
	t.Helper()
	var all strings.Builder
	_ = a.header.Write(&all)
	all.WriteString(a.body)
	if a.status != status {
		t.Errorf("status %d, not %d:\n%.2000s", a.status, status, &all)
	}
	for _, part := range parts {
		if !strings.Contains(all.String(), part) {
			t.Errorf("no %q in:\n%.2000s", part, &all)
		}
	}
	return a
}

func bearer(token string, more ...string) []string {
	return append([]string{"Authorization", "Bearer " + token}, more...)
}

func inFrame(more ...string) []string { return append(more, "Sec-Fetch-Dest", "iframe") }

// view signs a new browser in, and opens an artifact in the viewer.
func view(t *testing.T, s *testserver.Server, id string, options ...chromedp.ExecAllocatorOption) (*browsertest.Tab, *browsertest.Document) {
	t.Helper()
	link, err := client.Call(t.Context(), s.Client, api.CreateSignInLink, api.SignInLinkInput{Artifact: id})
	if err != nil {
		t.Fatal(err)
	}
	tab := browsertest.Open(t, link.URL, options...)
	page := tab.Frame()
	page.Wait(`location.protocol === "http:" && document.readyState === "complete"`)
	if opaque := page.Eval(`origin === "null"`); opaque != s.Core.Site.SingleHost() {
		t.Fatalf("the frame is opaque: %v", opaque)
	}
	return tab, page
}
