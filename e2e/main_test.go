// Package e2e tests the built commands from outside, as a user runs them.
package e2e

import (
	"io"
	"net/http"
	"sync"
	"testing"

	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/testbin"
)

var bins testbin.Binaries

func TestMain(m *testing.M) { testbin.Main(m, &bins) }

var dependOnSources = sync.OnceValue(func() error { return testbin.DependOn("..") })

func newHome(t *testing.T) *testbin.Home {
	t.Helper()
	assert.OK(t, dependOnSources())
	t.Parallel()
	return testbin.NewHome(t, bins)
}

// get fetches a URL as a script would, with a bearer token if there is one.
func get(t *testing.T, url, token string) (status int, header http.Header, body string) {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	assert.OK(t, err)
	if token != "" {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	transport := client.NewTransport()
	defer transport.CloseIdleConnections()
	resp, err := transport.RoundTrip(req)
	assert.OK(t, err)
	defer resp.Body.Close()
	b, err := io.ReadAll(resp.Body)
	assert.OK(t, err)
	return resp.StatusCode, resp.Header, string(b)
}
