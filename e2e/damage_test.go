package e2e

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/assert"
)

// A flipped byte is served by no route, whatever the file's size, until publishing again heals it.
func TestAFlippedByteIsNeverServed(t *testing.T) {
	h := newHome(t)
	const good, bad = "Ship in March", "Ship in Marsh"
	files := map[string]string{"index.md": good, "style.css": "/* " + good + " */", "large.txt": good + strings.Repeat(".", 9*artifact.MiB)}
	for name, text := range files {
		h.Write("site/"+name, text)
	}
	published, token := h.Publish("site"), h.Token()
	h.OK("stop") // so that nothing good is left in memory
	packs, err := filepath.Glob(filepath.Join(h.Dir, "*", "packs", "*"))
	assert.OK(t, err)
	for _, pack := range packs {
		data, err := os.ReadFile(pack)
		assert.OK(t, err)
		assert.OK(t, os.WriteFile(pack, bytes.ReplaceAll(data, []byte(good), []byte(bad)), 0o600))
	}
	_, address := h.Serve("--listen", "127.0.0.1:0")
	c, err := client.New(address, token)
	assert.OK(t, err)
	a, err := client.Call(t.Context(), c, api.GetArtifact, api.VersionInput{Target: api.Target{Artifact: published.ID}})
	assert.OK(t, err)
	content, err := url.Parse(a.ContentURL)
	assert.OK(t, err)

	transport := client.NewTransport()
	defer transport.CloseIdleConnections()
	expect := func(whole bool) {
		for name := range files {
			for header, value := range map[string]string{"Accept-Encoding": "identity", "Accept": "*/*", "Range": "bytes=0-2000"} {
				req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address+content.Path+name, nil)
				assert.OK(t, err)
				req.Host, req.Header = content.Host, http.Header{"Authorization": {"Bearer " + token}, header: {value}}
				resp, err := transport.RoundTrip(req)
				assert.OK(t, err)
				body, err := io.ReadAll(resp.Body)
				assert.OK(t, errors.Join(err, resp.Body.Close()))
				if whole != bytes.Contains(body, []byte(good)) || bytes.Contains(body, []byte(bad)) || !whole && resp.StatusCode < 500 {
					t.Errorf("%s with %s: %s, %.200q", name, header, resp.Status, body)
				}
			}
		}
	}
	expect(false)
	if r := h.Run("pull", published.ID, "copy", "--json"); r.Exit == 0 || !strings.Contains(r.Stderr, string(artifact.CodeCorrupt)) {
		t.Errorf("pull: %+v", r)
	}
	if r := h.Run("admin", "check"); r.Exit != 6 || !strings.Contains(r.Stdout, "large.txt") {
		t.Errorf("check: %+v", r)
	}
	h.Publish("site")
	expect(true)
	h.OK("admin", "check")
}
