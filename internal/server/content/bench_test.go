package content_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/offprint-dev/offprint/internal/server/content"
	"github.com/offprint-dev/offprint/internal/testserver"
)

func BenchmarkSignedInPage(b *testing.B) {
	s := testserver.Start(b)
	p := s.Publish(b, "", "index.html", files{"index.html": strings.Repeat("<p>text</p>", 3000)})
	h, r := content.New(s.Core), httptest.NewRequest(http.MethodGet, p.ContentURL, nil)
	r.Header.Set("Authorization", "Bearer "+s.Token)
	b.ReportAllocs()
	for b.Loop() {
		w := &httptest.ResponseRecorder{} // with no Body, it discards what is written
		if h.ServeOrigin(w, r, p.ID, 0); w.Code != http.StatusOK {
			b.Fatal(w.Code)
		}
	}
}
