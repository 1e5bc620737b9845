package web_test

import (
	"bytes"
	"errors"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/offprint-dev/offprint/web"
)

func TestRuntimeIsSmall(t *testing.T) {
	runtime, err := web.Get("page/runtime.js")
	if err != nil {
		t.Fatal(err)
	}
	if n := len(runtime.Gzip); n < 500 || n > 6<<10 {
		t.Errorf("the script that every page waits for is %d bytes compressed", n)
	}
}

func TestUnknownAssets(t *testing.T) {
	for _, name := range []string{"page/none.js", "page/runtime.ts", "page", "page/../protocol.js", "embed.go"} {
		if _, err := web.Get(name); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestAssetCaching(t *testing.T) {
	asset, err := web.Get("page/runtime.js")
	if err != nil {
		t.Fatal(err)
	}
	get := func(url, name, value string) *httptest.ResponseRecorder {
		w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, url, nil)
		r.Header.Set(name, value)
		asset.ServeHTTP(w, r)
		return w
	}
	if w := get("/?v=old", "If-None-Match", asset.ETag); w.Code != http.StatusNotModified || w.Header().Get("Cache-Control") != "no-cache" {
		t.Errorf("revalidation: %d %v", w.Code, w.Header())
	}
	if w := get("/?v="+asset.Version(), "Accept-Encoding", "gzip"); !bytes.Equal(w.Body.Bytes(), asset.Gzip) || w.Header().Get("Cache-Control") == "no-cache" {
		t.Errorf("versioned URL: %v", w.Header())
	}
}

func TestWantsGzip(t *testing.T) {
	for accept, want := range map[string]bool{
		"": false, "br": false, "gzip": true, "br, GZIP": true, "gzip;q=0.5": true, "gzip; q=0.0, br": false,
	} {
		if got := web.WantsGzip(&http.Request{Header: http.Header{"Accept-Encoding": {accept}}}); got != want {
			t.Errorf("%q: %v", accept, got)
		}
	}
}
