package sharing_test

import (
	"encoding/json"
	"net/http"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/service/sharing"
	"github.com/offprint-dev/offprint/internal/testserver"
)

func TestLostAccessEndsAtOnce(t *testing.T) {
	t.Parallel()
	s := testserver.Start(t)
	target := publish(t, s, "", "x")
	id := target.Artifact
	ana, token := s.User(t, "ana")
	s.Share(t, id, "ana", artifact.RoleViewer)
	browser := newVisitor(t)
	browser.get(200, s.SignInURL(t, ana, id))
	frame := func(query string) string {
		var f struct{ URL string }
		assert.OK(t, json.Unmarshal([]byte(browser.get(200, s.Core.Site.URL("/frame/"+id+query))), &f))
		return f.URL
	}
	keyed, content := frame("?single"), s.Core.Site.ContentURL(id, 0)
	enter, err := http.NewRequestWithContext(t.Context(), http.MethodGet, frame(""), nil)
	assert.OK(t, err)
	entered, err := client.NewTransport().RoundTrip(enter)
	assert.OK(t, err)
	entered.Body.Close()
	cookie := entered.Cookies()[0].Name + "=" + entered.Cookies()[0].Value
	expect := func(status int) {
		newVisitor(t).get(status, keyed)
		newVisitor(t).get(status, content, "Cookie", cookie)
		newVisitor(t).get(status, content, "Authorization", "Bearer "+token)
		browser.get(status, s.Core.Site.URL("/zip/"+id+"/1"))
	}
	expect(200)
	ended := listen(t, s, token, id)
	testserver.Call(t, s.Client, api.Unshare, api.UnshareInput{Target: target, Circles: people("ana")})
	expect(404)
	publish(t, s, id, "after")
	if events, err := ended(); !artifact.Is(err, artifact.CodeForbidden) || len(events) > 0 {
		t.Errorf("the socket ended with %v after %v", err, events)
	}
}

func TestThePublicSeesTheHeadOnly(t *testing.T) {
	t.Parallel()
	s := testserver.Start(t)
	target := publish(t, s, "", "old")
	id, site := target.Artifact, s.Core.Site
	publish(t, s, id, "new")
	addresses := func(version int) []string {
		n := string(rune('0' + version))
		return []string{
			site.ArtifactURL(id) + "?v=" + n, site.ArtifactURL(id) + "?view=source&v=" + n, site.ContentURL(id, version), site.ContentURL(id, version) + "a.md",
			site.URL("/frame/" + id + "?v=" + n), site.URL("/files/" + id + "/" + n + "/a.md"), site.URL("/zip/" + id + "/" + n),
		}
	}
	head, history := append(addresses(2), site.ArtifactURL(id), site.ContentURL(id, 0)), append(addresses(1), site.ArtifactURL(id)+"?view=changes")
	// This one's sign-in has ended, which leaves it no worse off than one with none.
	signedOut := newVisitor(t)
	signedOut.get(200, s.SignInURL(t, s.Client, ""))
	dead, err := client.New(s.URL, signedOut.Jar.Cookies(site.Viewer)[0].Value)
	assert.OK(t, err)
	testserver.Call(t, dead, api.SignOut, api.None{})
	expect := func(status int, addresses []string) {
		t.Helper()
		for _, address := range addresses {
			newVisitor(t).get(status, address)
			signedOut.get(status, address)
		}
	}
	expect(401, head)
	testserver.Call(t, s.Client, api.Share, api.ShareInput{Target: target, Circles: api.Circles{Public: true}})
	expect(200, head)
	expect(403, append(history, site.URL("/shots/"+id+"/1?path=a.md"), site.ReviewURL(id, 1)))
	testserver.Call(t, s.Client, api.SetHistory, api.HistoryInput{Target: target, Open: true})
	expect(200, history)
	ended := listen(t, s, "", id)
	testserver.Call(t, s.Client, api.Unshare, api.UnshareInput{Target: target, Circles: api.Circles{Public: true}})
	expect(401, head)
	if _, err := ended(); !artifact.Is(err, artifact.CodeUnauthorized) {
		t.Errorf("the socket ended with %v", err)
	}
}

func TestNotFoundDoesNotSayWhatExists(t *testing.T) {
	t.Parallel()
	s := testserver.Start(t)
	ana, _ := s.User(t, "ana")
	browser := newVisitor(t)
	browser.get(200, s.SignInURL(t, ana, ""))
	page := func(id string) string {
		text := strings.ReplaceAll(browser.get(404, s.Core.Site.ArtifactURL(id)), id, "ID")
		return regexp.MustCompile(`nonce="\w+"`).ReplaceAllString(text, "")
	}
	if hidden, absent := page(publish(t, s, "", "x").Artifact), page(artifact.NewID()); hidden != absent {
		t.Errorf("%s\n\n%s", hidden, absent)
	}
}

func TestGuestsAreMarkedAndBounded(t *testing.T) {
	t.Parallel()
	s := testserver.Start(t)
	target := publish(t, s, "", "x")
	secret := path.Base(s.Link(t, target.Artifact, artifact.RoleCommenter))
	door := sharing.NewDoor(s.Core)
	admitted, err := door.Admit(t.Context(), secret)
	assert.OK(t, err)
	guest, err := client.New(s.URL, admitted.Secret)
	assert.OK(t, err)
	comment := api.AddCommentInput{Target: target, Text: "Hello"}
	testserver.Refused(t, artifact.CodeForbidden, guest, api.AddComment, comment)
	testserver.Refused(t, artifact.CodeInvalid, guest, api.NameGuest, api.NameGuestInput{Name: " \t"})
	testserver.Refused(t, artifact.CodeInvalid, guest, api.NameGuest, api.NameGuestInput{Name: "owner\u202e"})
	testserver.Call(t, guest, api.NameGuest, api.NameGuestInput{Name: "owner\n"})
	if name := testserver.Call(t, guest, api.WhoAmI, api.None{}).User.Name; name != "owner (guest)" {
		t.Errorf("named %q", name)
	}
	testserver.Call(t, guest, api.AddComment, comment)
	for n := 0; err == nil && n < 1000; n++ {
		_, err = door.Admit(t.Context(), secret)
	}
	if !artifact.Is(err, artifact.CodeTooFast) {
		t.Errorf("a flood of guests ended with %v", err)
	}
}
