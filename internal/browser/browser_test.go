package browser_test

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/offprint-dev/offprint/internal/browser"
)

func TestWrongPathIsNamed(t *testing.T) {
	t.Setenv(browser.PathVariable, filepath.Join(t.TempDir(), "no-chrome"))
	if _, err := browser.Find(); err == nil || !strings.Contains(err.Error(), "no-chrome") {
		t.Fatalf("got %v", err)
	}
}

func TestOnlyListedLoopbackNamesResolve(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("here")) }))
	defer server.Close()
	tab, stop, err := browser.Start(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer stop()
	// The last is this same server, by a spelling that the rules do not list.
	for host, want := range map[string]bool{"127.0.0.1": true, "localhost": true, "a.localhost": true, "[::ffff:127.0.0.1]": false} {
		err := chromedp.Do(tab, chromedp.Navigate(strings.Replace(server.URL, "127.0.0.1", host, 1)))
		if (err == nil) != want || err != nil && !strings.Contains(err.Error(), "ERR_NAME_NOT_RESOLVED") {
			t.Errorf("%s: %v", host, err)
		}
	}
}
