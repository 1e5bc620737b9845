package design

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/design"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/testbin"
	"github.com/offprint-dev/offprint/internal/testserver"
)

// on returns the repo as a user of the server at address would have it.
func (r repo) on(address string, s *testserver.Server) repo {
	return r.with("OFFPRINT_SERVER="+address, "OFFPRINT_TOKEN="+s.Token)
}

// gate stands before a server, and holds the first request to publish.
type gate struct {
	url string
	// reached gets that request. It goes on when open is closed.
	reached chan *http.Request
	open    chan struct{}
}

func newGate(t *testing.T, s *testserver.Server) *gate {
	target, err := url.Parse(s.URL)
	assert.OK(t, err)
	g := &gate{reached: make(chan *http.Request, 1), open: make(chan struct{})}
	proxy := &httputil.ReverseProxy{
		Rewrite:      func(r *httputil.ProxyRequest) { r.SetURL(target) },
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	}
	var held atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, api.Publish.Name) && !held.Swap(true) {
			g.reached <- r
			select {
			case <-g.open:
			case <-t.Context().Done():
			}
		}
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	g.url = server.URL
	return g
}

func (g *gate) wait(t *testing.T) *http.Request {
	t.Helper()
	select {
	case r := <-g.reached:
		return r
	case <-time.After(time.Minute):
		t.Fatal("the sync did not get as far as uploading")
		return nil
	}
}

func TestSyncsThatRace(t *testing.T) {
	s := testserver.Start(t)
	r := newRepo(t, kit()).on(s.URL, s)
	r.OK("consent")
	first := r.start()

	// race holds one sync at its upload until the other has moved the head.
	race := func(held, other repo, exit int) verdict {
		g := newGate(t, s)
		held = held.on(g.url, s)
		held.OK("consent")
		waiting := held.Start("sync", "--accept-changes")
		g.wait(t)
		other.verdict(0, "sync", "--accept-changes")
		close(g.open)
		return held.decode(exit, waiting.Wait())
	}

	r.commit(painted("Button", "red"))
	later := r.clone()
	later.commit(painted("Tag", "red"))
	equal(t, "the later commit's version", race(later, r, 0).Version, first.Version+2)

	r.git("pull", "--ff-only", later.Work, "main")
	r.commit(painted("Button", "green"))
	later.commit(painted("Tag", "green"))
	race(later, r, 3)
	equal(t, "the head after a commit that is no descendant", r.head(first.URL).Version, first.Version+3)
	equal(t, "the winner's tier", r.clone().with(noBrowser).verdict(0, "check").Tier, design.Skip)
}

func TestNothingLeavesWithoutConsent(t *testing.T) {
	s := testserver.Start(t)
	local := newRepo(t, kit())
	r := local.on(s.URL, s)
	sync := []string{"sync", "--no-render-check"}

	refused := r.Run(sync...)
	equal(t, "exit with no consent", refused.Exit, 4)
	testbin.Contains(t, refused.Stderr, s.URL, "files", "designsync consent")
	equal(t, "artifacts on the server", r.publisher().OK("list").Stdout, "")

	r.OK("consent")
	project := r.verdict(0, sync...).URL
	r.write(painted("Tag", "red"))
	r.verdict(0, sync...)
	r.OK("import", project)

	r.git("init", "-b", "main")
	r.commit(painted("Tag", "green"))
	r.clone().Fails(4, sync...)
	local.OK("revoke")
	r.Fails(4, sync...)
	r.OK("consent")
	r.OK("create", "Another")
	r.Fails(4, sync...)
	equal(t, "the head", r.head(project).Version, 2)
}

func TestConfigCannotChooseTheServer(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("the server that the config names was asked for %s", r.URL)
	}))
	t.Cleanup(other.Close)
	s := testserver.Start(t)
	r := newRepo(t, kit())
	r.write(files{".design-sync/config.json": `{"project": "` + other.URL + `/a/k3v7q2xwm4zt6bna"}`})
	for _, r := range []repo{r.on(s.URL, s), r.with("OFFPRINT_TOKEN=" + r.publisher().Token())} {
		testbin.Contains(t, r.Fails(4, "sync").Hint, "OFFPRINT_SERVER")
		r.Fails(4, "consent")
		r.OK("status")
		testbin.Contains(t, r.OK("check", "--no-render-check", "--json").Stdout, "no_baseline")
	}
}
