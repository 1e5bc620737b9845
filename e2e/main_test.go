// Package e2e tests the built commands from outside, as a user runs them.
package e2e

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/testbin"
)

var bins testbin.Binaries

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "offprint-e2e-")
	if err == nil {
		defer os.RemoveAll(dir)
		bins, err = testbin.Build(context.Background(), dir)
	}
	if err != nil {
		panic(fmt.Errorf("build the commands: %w", err))
	}
	m.Run()
}

// dependOnSources lists the module's folders while a test runs. That is how go
// test learns to drop a cached result when the commands' sources change.
var dependOnSources = sync.OnceValue(func() error {
	return fs.WalkDir(os.DirFS(".."), ".", func(path string, d fs.DirEntry, err error) error {
		if err == nil && d.IsDir() && path != "." && (d.Name()[0] == '.' || d.Name() == "node_modules") {
			return fs.SkipDir
		}
		return err
	})
})

func newHome(t *testing.T) *testbin.Home {
	t.Helper()
	must(t, dependOnSources())
	t.Parallel()
	return testbin.NewHome(t, bins)
}

// get fetches a URL as a script would, with a bearer token if there is one.
func get(t *testing.T, url, token string) (status int, header http.Header, body string) {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	must(t, err)
	if token != "" {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	transport := client.NewTransport()
	defer transport.CloseIdleConnections()
	resp, err := transport.RoundTrip(req)
	must(t, err)
	defer resp.Body.Close()
	b, err := io.ReadAll(resp.Body)
	must(t, err)
	return resp.StatusCode, resp.Header, string(b)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}
