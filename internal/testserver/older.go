package testserver

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"testing"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/assert"
)

// Older returns the server at a second URL, where it refuses what the first release did:
// a name in place of an artifact's id, and the field authors.
func (s *Server) Older(t testing.TB) *Server {
	proxy := httputil.NewSingleHostReverseProxy(assert.Must(url.Parse(s.URL)))
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		refuse := func(status int, code artifact.Code) {
			w.WriteHeader(status)
			_ = json.NewEncoder(w).Encode(api.Failure{Error: artifact.Errorf(code, "refused by an older server")}) // the client reports a lost answer
		}
		body, _ := io.ReadAll(r.Body) // the server reports a short one
		var in struct {
			Artifact string
			Authors  bool
		}
		_ = json.Unmarshal(body, &in) // an upload passes
		switch {
		case in.Authors:
			refuse(http.StatusUnprocessableEntity, artifact.CodeInvalid)
		case in.Artifact != "" && !artifact.IsID(in.Artifact):
			refuse(http.StatusNotFound, artifact.CodeNotFound)
		default:
			r.Body = io.NopCloser(bytes.NewReader(body))
			proxy.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(front.Close)
	older := *s
	older.URL = front.URL
	return &older
}
