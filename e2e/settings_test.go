package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/assert"
)

func TestBadSettingLeavesTheRunningServer(t *testing.T) {
	h := newHome(t)
	h.Token()
	record := func() string {
		text, err := os.ReadFile(filepath.Join(h.Dir, "server.json"))
		assert.OK(t, err)
		return string(text)
	}
	before := record()
	for variable, says := range map[string]string{
		"OFFPRINT_PUBLIC_URL=http://pages.example.com": "unencrypted",
		"OFFPRINT_DATABASE=offprint.db":                "postgres://",
		"OFFPRINT_TRUSTED_PROXY=127.0.0.1,proxy":       `"proxy"`,
		"OFFPRINT_SINGLE_HOST=perhaps":                 "$OFFPRINT_SINGLE_HOST",
	} {
		if e := h.With(variable).Fails(2, "serve", "--listen", "127.0.0.1:0"); !strings.Contains(e.Message, says) || e.Hint == "" {
			t.Errorf("%s: %+v", variable, e)
		}
	}
	if h.Token(); record() != before {
		t.Error("the background server gave way")
	}
}

func TestFlagsFromTheEnvironment(t *testing.T) {
	h := newHome(t).With("OFFPRINT_PUBLIC_URL=https://overruled.localhost", "OFFPRINT_CONTENT_DOMAIN=pages.localhost", "OFFPRINT_SINGLE_HOST=false", "OFFPRINT_BLOBS=")
	h.Serve("--public-url", "https://offprint.localhost")
	h.Write("page.md", "# Plan\n")
	if p := h.Publish("page.md"); p.URL != "https://offprint.localhost/a/"+p.ID || p.ContentURL != "https://"+p.ID+".pages.localhost/" {
		t.Errorf("published at %s and %s", p.URL, p.ContentURL)
	}
}

func TestOnlyATrustedProxyNamesTheClient(t *testing.T) {
	h := newHome(t)
	const visitor = "192.0.2.7"
	for proxy, believed := range map[string]bool{"": false, "127.0.0.0/8": true} {
		server, url := h.With("OFFPRINT_TRUSTED_PROXY="+proxy).Serve("--listen", "127.0.0.1:0")
		req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
		assert.OK(t, err)
		req.Header.Set("X-Forwarded-For", visitor)
		resp, err := client.NewTransport().RoundTrip(req)
		assert.OK(t, err)
		assert.OK(t, resp.Body.Close())
		log := server.End(syscall.SIGTERM).Stderr
		if strings.Contains(log, visitor) != believed || strings.Contains(log, "--trusted-proxy") == believed {
			t.Errorf("trusting %q, the log is:\n%s", proxy, log)
		}
	}
}
