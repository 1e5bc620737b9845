package e2e

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/testbin"
)

func TestCredentialsGoOnlyToTheirServer(t *testing.T) {
	h := newHome(t)
	h.Write("page.md", "# Page")
	p := h.Publish("page.md")
	var leaked atomic.Bool
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			leaked.Store(true)
		}
		w.WriteHeader(http.StatusNotFound)
	}))
	defer other.Close()

	configured := h.With("OFFPRINT_SERVER="+running(t, h).URL, "OFFPRINT_TOKEN="+h.Token())
	// It has the id of an artifact that is here, which must not be taken for it.
	elsewhere := other.URL + "/a/" + p.ID
	for _, user := range []*testbin.Home{h, configured} {
		user.Fails(4, "show", elsewhere)
		user.Fails(4, "watch", elsewhere)
		user.Fails(4, "delete", elsewhere, "--yes")
		user.Fails(4, "publish", "page.md", "--url", elsewhere)
		user.Fails(1, "list", "--server", other.URL)
	}
	h.With("OFFPRINT_SERVER="+other.URL).Fails(1, "list")
	if leaked.Load() {
		t.Error("the other server was sent a credential")
	}
}

func TestNamingTheHomesOwnServer(t *testing.T) {
	h := newHome(t)
	_, url := h.Serve("--listen", "127.0.0.1:0")
	h.Write("page.md", "# Page")
	p := h.Publish("page.md")
	viewer, _, _ := strings.Cut(p.URL, "/a/")
	for _, name := range []string{url, viewer + "/"} {
		if again := h.With("OFFPRINT_SERVER=" + name).Publish("page.md"); again.ID != p.ID {
			t.Errorf("as %s the path made a new artifact", name)
		}
	}
	h.With("OFFPRINT_TOKEN=wrong").Fails(4, "list")
}

func TestAnotherUserFromAnotherMachine(t *testing.T) {
	owner := newHome(t)
	_, url := owner.Serve("--listen", "127.0.0.1:0")
	owner.Write("page.md", "# Private")
	private := owner.Publish("page.md")
	owner.OK("user", "add", "bot")
	var tokens [2]api.NewToken
	for i := range tokens {
		owner.JSON(&tokens[i], "token", "create", "--user", "bot")
	}
	// Each job has a fresh home, as in CI.
	job := func(token, text string) *testbin.Home {
		h := testbin.NewHome(t, bins).With("OFFPRINT_SERVER="+url, "OFFPRINT_TOKEN="+token)
		h.Write("page.md", text)
		return h
	}

	first := job(tokens[0].Token, "# One").Publish("page.md", "--name", "docs")
	h := job(tokens[0].Token, "# Two")
	if second := h.Publish("page.md", "--name", "docs"); second.ID != first.ID || second.Version != 2 || second.Actor.User.Name != "bot" {
		t.Errorf("the second job gave %+v", second)
	}
	stale := job(tokens[1].Token, "# Three").Fails(3, "publish", "page.md", "--name", "docs", "--server", url)
	if !strings.Contains(stale.Hint, "publisher pull --server "+url) {
		t.Errorf("the way out leads to another server: %s", stale.Hint)
	}
	h.OK("show", first.URL)
	h.Fails(4, "user", "add", "another")
	if running(t, h) != nil {
		t.Error("a job started a server of its own")
	}

	for want, e := range map[artifact.Code]artifact.Error{
		artifact.CodeNotFound:     h.Fails(1, "watch", private.URL),
		artifact.CodeUnauthorized: job("", "").Fails(4, "watch", private.URL),
	} {
		if e.Code != want {
			t.Errorf("want %s, got %+v", want, e)
		}
	}
	owner.OK("stop")
	if e := h.Fails(1, "watch", first.ID); e.Code != artifact.CodeUnreachable {
		t.Errorf("with the server stopped: %+v", e)
	}
}
