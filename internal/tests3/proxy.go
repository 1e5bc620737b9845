package tests3

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"testing"

	"github.com/offprint-dev/offprint/internal/assert"
)

// Intercept points the SDK at fn, which may count, spoil or pass on each request.
func (s *Server) Intercept(t testing.TB, fn func(w http.ResponseWriter, r *http.Request, store http.Handler)) {
	t.Helper()
	target, err := url.Parse(s.Endpoint)
	assert.OK(t, err)
	store := httputil.NewSingleHostReverseProxy(target)
	store.ErrorLog = log.New(io.Discard, "", 0)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fn(w, r, store) }))
	t.Cleanup(proxy.Close)
	Setenv(t, proxy.URL)
}
