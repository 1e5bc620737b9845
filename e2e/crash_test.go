package e2e

import (
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/assert"
)

// proxyTo starts a proxy in front of a server, which edit may make unreliable.
func proxyTo(t *testing.T, server string, edit func(*httputil.ReverseProxy)) string {
	t.Helper()
	target, err := url.Parse(server)
	assert.OK(t, err)
	proxy := &httputil.ReverseProxy{
		Rewrite:      func(r *httputil.ProxyRequest) { r.SetURL(target) },
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	}
	edit(proxy)
	front := httptest.NewServer(proxy)
	t.Cleanup(front.Close)
	return front.URL
}

type readFunc func([]byte) (int, error)

func (f readFunc) Read(p []byte) (int, error) { return f(p) }

func TestKillKeepsAcknowledgedVersionsAndNoOthers(t *testing.T) {
	h := newHome(t)
	server, address := h.Serve("--listen", "127.0.0.1:0")
	h.Write("site/index.md", "# One\n")
	id := h.Publish("site").ID
	h.Write("site/index.md", "# Two\n")
	h.Publish("site")

	// The server dies when it has been sent half of the third version.
	noise := make([]byte, 8*artifact.MiB)
	_, _ = rand.NewChaCha8([32]byte{1}).Read(noise)
	h.Write("site/index.md", "# Three\n")
	h.Write("site/noise.bin", string(noise))
	kill := sync.OnceFunc(func() { server.End(os.Kill) })
	front := proxyTo(t, address, func(p *httputil.ReverseProxy) {
		route := p.Rewrite
		p.Rewrite = func(r *httputil.ProxyRequest) {
			route(r)
			if half := r.Out.ContentLength / 2; half > artifact.MiB {
				r.Out.Body = io.NopCloser(io.MultiReader(io.LimitReader(r.Out.Body, half), readFunc(func([]byte) (int, error) {
					kill()
					return 0, io.ErrUnexpectedEOF
				})))
			}
		}
	})
	remote := h.With("OFFPRINT_SERVER="+front, "OFFPRINT_TOKEN="+h.Token())
	if e := remote.Fails(1, "publish", "site", "--url", id, "--force"); e.Code != artifact.CodeUnreachable {
		t.Errorf("got %+v", e)
	}
	kill() // waits for the first call

	if got := versions(h, id); len(got) != 2 {
		t.Fatalf("after the crash: %+v", got)
	}
	h.OK("pull", id, "after")
	if got := h.Read("after/index.md"); got != "# Two\n" {
		t.Errorf("the head is %q", got)
	}
	if p := h.Publish("site"); p.Version != 3 {
		t.Errorf("the repeat made version %d", p.Version)
	}
	h.OK("pull", id, "after")
	if h.Read("after/noise.bin") != string(noise) {
		t.Error("the file that was half sent came back different")
	}
}

func TestPublishWhoseAnswerWasLostCanBeRepeated(t *testing.T) {
	h := newHome(t)
	_, address := h.Serve("--listen", "127.0.0.1:0")
	var lose atomic.Bool
	front := proxyTo(t, address, func(p *httputil.ReverseProxy) {
		p.ModifyResponse = func(*http.Response) error {
			if lose.Load() {
				return io.ErrUnexpectedEOF
			}
			return nil
		}
	})
	remote := h.With("OFFPRINT_SERVER="+front, "OFFPRINT_TOKEN="+h.Token())

	// First a create is lost, then an update. Each time the file is edited again before the repeat.
	for i, titles := range [][2]string{{"One", "Two"}, {"Three", "Four"}} {
		lose.Store(true)
		h.Write("page.md", "# "+titles[0])
		remote.Fails(1, "publish", "page.md")
		lose.Store(false)
		h.Write("page.md", "# "+titles[1])
		if p := remote.Publish("page.md"); p.Version != 2*i+2 {
			t.Errorf("%s is version %d", titles[1], p.Version)
		}
	}
	var list api.List[api.Listed]
	if h.JSON(&list, "list"); len(list.Items) != 1 {
		t.Errorf("want one artifact, got %+v", list.Items)
	}
}
