package e2e

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/offprint-dev/offprint/internal/browsertest"
	"github.com/offprint-dev/offprint/internal/testbin"
	"github.com/offprint-dev/offprint/internal/transfer"
)

func TestCopyToAnotherServer(t *testing.T) {
	laptop, team := newHome(t), testbin.NewHome(t, bins)
	_, url := team.Serve("--listen", "127.0.0.1:0")
	laptop.Write("page.md", "# Page\n\nShip in March.")
	original := laptop.Publish("page.md")
	laptop.OK("comment", "page.md", "Too soon", "--quote", "March")

	laptop.Fails(2, "copy", "page.md")
	laptop.Fails(2, "copy", "page.md", "--to", running(t, laptop).URL)
	if e := laptop.Fails(4, "copy", "page.md", "--to", url); !strings.Contains(e.Hint, "publisher login "+url) {
		t.Errorf("%+v", e)
	}

	signedIn := laptop.With("OFFPRINT_SERVER="+url, "OFFPRINT_TOKEN="+team.Token())
	var made transfer.Result
	signedIn.JSON(&made, "copy", "page.md", "--to", url)
	if out := team.OK("comments", made.URL).Stdout; !strings.Contains(out, "Too soon") {
		t.Errorf("the copy's comments: %s", out)
	}
	if out := signedIn.OK("copy", original.URL, "--to", url).Stdout; !strings.Contains(out, made.URL) || !strings.Contains(out, "webhooks") {
		t.Errorf("again: %s", out)
	}
}

func TestCopySendsNoCredentialOfTheSource(t *testing.T) {
	h := newHome(t)
	h.Write("page.md", "# Page")
	h.Publish("page.md")
	var leaked atomic.Bool
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		leaked.CompareAndSwap(false, r.Header.Get("Authorization") != "")
		w.WriteHeader(http.StatusNotFound)
	}))
	defer other.Close()
	token := "OFFPRINT_TOKEN=" + h.Token()
	for _, env := range [][]string{nil, {token}, {token, "OFFPRINT_SERVER=" + running(t, h).URL}} {
		h.With(env...).Fails(1, "copy", "page.md", "--to", other.URL)
	}
	if leaked.Load() {
		t.Error("the other server was sent a credential")
	}
}

func TestCopyAfterLogin(t *testing.T) {
	laptop, team := newHome(t), testbin.NewHome(t, bins)
	_, url := team.Serve("--listen", "127.0.0.1:0")
	team.Write("theirs.md", "# Theirs")
	tab := browsertest.Open(t, team.Publish("theirs.md").OpenURL)
	laptop.Write("page.md", "# Page")
	original := laptop.Publish("page.md")
	if exit := logIn(t, laptop, tab, "publisher", url, ".primary"); exit != 0 {
		t.Fatalf("login: exit %d", exit)
	}
	var made transfer.Result
	laptop.JSON(&made, "copy", "page.md", "--to", url)
	if made.Source != original.URL {
		t.Errorf("%+v", made)
	}
	team.OK("show", made.URL)
}
