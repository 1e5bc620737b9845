package content_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/server/content"
	"github.com/offprint-dev/offprint/internal/testserver"
)

func TestContentIsPrivate(t *testing.T) {
	inBothModes(t, func(t *testing.T, s *testserver.Server) {
		p := s.Publish(t, "", "index.md", files{"index.md": "private", "a b.md": "more"})
		_, stranger := s.User(t, "stranger")
		get(t, p.ContentURL, bearer(s.Token)...).expect(t, http.StatusOK)
		get(t, p.ContentURL).expect(t, http.StatusUnauthorized)
		get(t, p.ContentURL, bearer("wrong")...).expect(t, http.StatusUnauthorized)
		get(t, p.ContentURL, bearer(stranger)...).expect(t, http.StatusNotFound)
		get(t, p.ContentURL, inFrame()...).expect(t, http.StatusUnauthorized, `type: "denied"`)
		get(t, s.Core.Site.ContentURL(p.ID, 1)+"a%20b.md", "Sec-Fetch-Dest", "document").
			expect(t, http.StatusFound, "Location: "+p.URL+"/a%20b.md?v=1\r\n")

		if _, err := client.Call(t.Context(), s.Client, api.DeleteArtifact, api.Target{Artifact: p.ID}); err != nil {
			t.Fatal(err)
		}
		get(t, p.ContentURL, bearer(s.Token)...).expect(t, http.StatusNotFound)
	})
}

// frameFor opens an artifact with a credential of its own, which signOut ends.
func frameFor(t *testing.T, s *testserver.Server, id string, singleHost bool) (frame content.Frame, signOut func()) {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	token, err := client.Call(t.Context(), s.Client, api.CreateToken, api.CreateTokenInput{})
	must(err)
	actor, err := s.Core.Authenticate(t.Context(), token.Token)
	must(err)
	frame, err = content.New(s.Core).Frame(t.Context(), actor, id, 0, "", singleHost, s.Core.Site.URL(""))
	must(err)
	c, err := client.New(s.URL, token.Token)
	must(err)
	return frame, func() {
		_, err := client.Call(t.Context(), c, api.SignOut, api.None{})
		must(err)
	}
}

func TestCookieOpensOneArtifactWhileSignedIn(t *testing.T) {
	t.Parallel()
	s := testserver.Start(t)
	own := s.Publish(t, "", "index.md", files{"index.md": "own"})
	other := s.Publish(t, "", "index.md", files{"index.md": "other"})
	frame, signOut := frameFor(t, s, own.ID, false)

	entered := get(t, frame.URL, inFrame()...).expect(t, http.StatusFound, "Location: /\r\n", "HttpOnly", "Secure", "Partitioned")
	cookie, _, _ := strings.Cut(entered.header.Get("Set-Cookie"), ";")
	_, value, _ := strings.Cut(cookie, "=")
	get(t, own.ContentURL, "Cookie", cookie).expect(t, http.StatusOK, "own")
	get(t, own.ContentURL, "Cookie", cookie, "Sec-Fetch-Dest", "document").expect(t, http.StatusFound, own.URL)
	get(t, own.ContentURL, "Cookie", cookie, "Sec-Fetch-Site", "same-site").expect(t, http.StatusUnauthorized)
	get(t, other.ContentURL, "Cookie", cookie).expect(t, http.StatusUnauthorized)
	get(t, strings.Replace(frame.URL, own.ID, other.ID, 1)).expect(t, http.StatusUnauthorized)
	get(t, strings.Replace(frame.URL, "path=", "path=//localhost/", 1)).expect(t, http.StatusFound, "Location: /localhost/\r\n")
	call(t, http.MethodPost, s.URL+api.Prefix+api.WhoAmI.Name, bearer(value)...).expect(t, http.StatusUnauthorized)

	get(t, frame.Origin+content.PingPath).expect(t, http.StatusNoContent, "Cross-Origin-Resource-Policy: cross-origin")

	signOut()
	get(t, own.ContentURL, "Cookie", cookie).expect(t, http.StatusUnauthorized)
	get(t, frame.URL).expect(t, http.StatusUnauthorized)
}

func TestKeyOpensOneArtifactWhileSignedIn(t *testing.T) {
	inBothModes(t, func(t *testing.T, s *testserver.Server) {
		own := s.Publish(t, "", "index.md", files{"index.md": "own"})
		other := s.Publish(t, "", "index.md", files{"index.md": "other"})
		frame, signOut := frameFor(t, s, own.ID, true)

		page := get(t, frame.URL, inFrame()...).expect(t, http.StatusOK, "own", "sandbox allow-", "Access-Control-Allow-Origin: *")
		if all := page.header.Get("Content-Security-Policy") + frame.Sandbox; strings.Contains(all, "allow-same-origin") {
			t.Errorf("the page would have the viewer's origin: %s", all)
		}
		get(t, frame.URL, "Sec-Fetch-Dest", "document").expect(t, http.StatusFound, own.URL)
		get(t, strings.Replace(frame.URL, own.ID, other.ID, 1)).expect(t, http.StatusUnauthorized)
		get(t, strings.TrimSuffix(frame.URL, "/")+"%22;/", inFrame()...).expect(t, http.StatusNotFound, "text/plain")

		signOut()
		get(t, frame.URL).expect(t, http.StatusUnauthorized)
	})
}
