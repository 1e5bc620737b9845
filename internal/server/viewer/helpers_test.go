package viewer_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/browsertest"
	"github.com/offprint-dev/offprint/internal/testserver"
)

// handbook is a site of two pages, each of which names its edition.
func handbook(edition string) map[string]string {
	filler := strings.Repeat("A paragraph.\n\n", 80)
	return map[string]string{
		"index.md":          "# Home " + edition + "\n\n[Guide](docs/the%20guide.md)\n",
		"docs/the guide.md": "# Guide " + edition + "\n\n" + filler + "## Setup\n\n" + filler,
	}
}

func titled(title string) func(*artifact.Manifest) {
	return func(m *artifact.Manifest) { m.Title = title }
}

// waitText waits for an element to hold the text.
func waitText(d *browsertest.Document, selector, text string) {
	d.Wait(fmt.Sprintf("document.querySelector(%q).textContent.includes(%q)", selector, text))
}

// resolving gives the browser no names but those that the rules map.
func resolving(rules ...string) chromedp.ExecAllocatorOption {
	return chromedp.Flag("host-resolver-rules", strings.Join(append(rules, "MAP * ~NOTFOUND", "EXCLUDE 127.0.0.1"), ", "))
}

// get asks the viewer's host for a path, and follows no redirect.
func get(t *testing.T, s *testserver.Server, path, token string) (status int, header http.Header, body string) {
	t.Helper()
	r, err := http.NewRequestWithContext(t.Context(), http.MethodGet, s.URL+path, nil)
	assert.OK(t, err)
	r.Host = s.Core.Site.Viewer.Host
	if token != "" {
		r.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := http.DefaultTransport.RoundTrip(r)
	assert.OK(t, err)
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	assert.OK(t, err)
	return response.StatusCode, response.Header, string(data)
}
