package viewer_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/browsertest"
	"github.com/offprint-dev/offprint/internal/server/viewer"
	"github.com/offprint-dev/offprint/internal/testserver"
)

func TestOnlyTheOwnerGetsAnything(t *testing.T) {
	s := testserver.Start(t)
	id := s.Publish(t, "", "index.md", handbook("secret"), titled("secret")).ID
	_, stranger := s.User(t, "stranger")
	for _, path := range []string{"/a/" + id, "/a/" + id + "?view=source", "/frame/" + id, "/files/" + id + "/1/index.md", "/zip/" + id + "/1"} {
		for token, want := range map[string]int{"": 401, "wrong": 401, stranger: 404, s.Token: 200} {
			status, _, body := get(t, s, path, token)
			if status != want || want != 200 && strings.Contains(body, "secret") {
				t.Errorf("%s: got %d, want %d: %.300q", path, status, want, body)
			}
		}
	}
}

func TestSignInStaysOnTheViewer(t *testing.T) {
	s := testserver.Start(t)
	for next, want := range map[string]string{"/?q=a": "/?q=a", "//a.invalid": "/", `/\a.invalid`: "/", "/\t/a.invalid": "/", "http://a.invalid": "/"} {
		link, err := url.Parse(s.Publish(t, "", "index.md", handbook("one")).OpenURL)
		assert.OK(t, err)
		query := link.Query()
		query.Set("next", next)
		if _, header, _ := get(t, s, link.Path+"?"+query.Encode(), ""); header.Get("Location") != want {
			t.Errorf("next=%q leads to %q, want %q", next, header.Get("Location"), want)
		}
	}
}

func TestSignInAndOut(t *testing.T) {
	s := testserver.Start(t)
	p := s.Publish(t, "", "index.md", handbook("one"))
	tab := browsertest.Open(t, p.URL)
	waitText(&tab.Document, ".command", "publisher open "+p.ID)

	tab.Goto(viewer.LaunchURL(s.URL, p.OpenURL))
	waitText(tab.Frame(), "h1", "Home one")
	tab.Wait(fmt.Sprintf(`location.href === %q && document.cookie === ""`, p.URL))
	expectNoCookieNextDoor(t, tab, "127.0.0.1", "localhost")

	tab.Goto(p.URL)
	tab.Click(".avatar")
	tab.Click(".account button[role=menuitem]")
	waitText(&tab.Document, ".message h1", "Sign in to continue")
	tab.Goto(p.OpenURL)
	waitText(&tab.Document, ".message h1", "has been used")
}

// expectNoCookieNextDoor visits another server on loopback, by each of the names.
func expectNoCookieNextDoor(t *testing.T, tab *browsertest.Tab, hosts ...string) {
	t.Helper()
	neighbour := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprintf(w, "%d cookies", len(r.Cookies()))
	}))
	defer neighbour.Close()
	for _, host := range hosts {
		tab.Goto(strings.Replace(neighbour.URL, "127.0.0.1", host, 1))
		if got := tab.Text("document.body.innerText"); got != "0 cookies" {
			t.Errorf("another port of %s got %s", host, got)
		}
	}
}
