package accounts_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"strings"
	"testing"

	"github.com/oauth2-proxy/mockoidc"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/browsertest"
	"github.com/offprint-dev/offprint/internal/identity"
	"github.com/offprint-dev/offprint/internal/server"
	"github.com/offprint-dev/offprint/internal/testserver"
)

func withProvider(t *testing.T) (*testserver.Server, *mockoidc.MockOIDC) {
	t.Helper()
	provider, err := mockoidc.Run()
	assert.OK(t, err)
	t.Cleanup(func() { assert.OK(t, provider.Server.Close()) })
	return testserver.Start(t, func(c *server.Config) {
		c.Admins = []string{"root@example.org"}
		c.OIDC = identity.Config{
			Issuer: provider.Issuer(), ClientID: provider.ClientID, ClientSecret: provider.ClientSecret,
			Name: "Example ID", Allow: []string{"example.com"},
		}
	}), provider
}

func person(email string) *mockoidc.MockUser {
	return &mockoidc.MockUser{Subject: email, Email: email, EmailVerified: true}
}

func waitText(d *browsertest.Document, selector, text string) {
	d.Wait(fmt.Sprintf("document.querySelector(%q).textContent.includes(%q)", selector, text))
}

// visitor keeps cookies and follows redirects, as `curl -L` with a jar does.
func visitor(t *testing.T) *http.Client {
	jar, err := cookiejar.New(nil)
	assert.OK(t, err)
	c := &http.Client{Jar: jar, Transport: client.NewTransport()}
	t.Cleanup(c.CloseIdleConnections)
	return c
}

type visited struct {
	status         int
	location, body string
}

func visit(t *testing.T, c *http.Client, url, agent string) visited {
	t.Helper()
	r, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	assert.OK(t, err)
	r.Header.Set("User-Agent", agent)
	response, err := c.Do(r)
	assert.OK(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	assert.OK(t, err)
	return visited{response.StatusCode, response.Header.Get("Location"), string(body)}
}

func TestProviderLeadsToWhatWasSharedBeforehand(t *testing.T) {
	t.Parallel()
	s, provider := withProvider(t)
	p := s.Publish(t, "", "a.md", page())
	s.Share(t, p.ID, "ada@example.com", artifact.RoleViewer)

	tab := browsertest.Open(t, p.URL+"?view=page")
	waitText(&tab.Document, ".message a", "Sign in with Example ID")
	provider.QueueUser(person("ada@example.net"))
	tab.Click(".message a")
	waitText(&tab.Document, ".message", "may not sign in")
	provider.QueueUser(person("Ada@Example.com"))
	tab.Click(".message a")
	waitText(tab.Frame(), "h1", "Plan")
	tab.Wait(fmt.Sprintf("performance.getEntriesByType('navigation')[0].name === %q", p.URL+"?view=page"))
}

func TestProviderRefusals(t *testing.T) {
	t.Parallel()
	s, provider := withProvider(t)
	start := s.Core.Site.URL("/oidc/start")
	testserver.Call(t, s.Client, api.AddUser, api.AddUserInput{Name: "ci@example.com", Service: true})
	testserver.Call(t, s.Client, api.AddUser, api.AddUserInput{Name: "gone@example.com"})
	testserver.Call(t, s.Client, api.DisableUser, api.UserInput{Name: "gone@example.com"})
	for want, user := range map[string]*mockoidc.MockUser{
		"has not verified": {Subject: "1", Email: "ada@example.com"},
		"may not sign in":  person("bo@example.org"),
		"service account":  person("ci@example.com"),
		"is disabled":      person("gone@example.com"),
	} {
		provider.QueueUser(user)
		if got := visit(t, visitor(t), start, ""); got.status != http.StatusForbidden || !strings.Contains(got.body, want) {
			t.Errorf("%s: got %+v", want, got)
		}
	}

	provider.QueueUser(person("root@example.org"))
	asker := visitor(t)
	asker.CheckRedirect = func(r *http.Request, _ []*http.Request) error {
		if r.URL.Path == "/oidc/callback" {
			return http.ErrUseLastResponse
		}
		return nil
	}
	callback := visit(t, asker, start, "").location
	if body := visit(t, visitor(t), callback, "").body; !strings.Contains(body, "another browser") {
		t.Errorf("another browser got %s", body)
	}
	if body := visit(t, asker, callback, "").body; !strings.Contains(body, `"admin":true`) {
		t.Errorf("the administrator got %s", body)
	}
}

func TestPreviewDoesNotSpendAnInvitation(t *testing.T) {
	t.Parallel()
	s := testserver.Start(t)
	link := testserver.Call(t, s.Client, api.AddUser, api.AddUserInput{Name: "ada"}).Invitation
	for _, c := range []struct {
		agent    string
		signedIn bool
	}{{"Slackbot-LinkExpanding 1.0", false}, {"WhatsApp/2.23", false}, {"curl/8.5.0", true}, {"curl/8.5.0", false}} {
		if body := visit(t, visitor(t), link, c.agent).body; strings.Contains(body, `"user":"ada"`) != c.signedIn {
			t.Errorf("%+v got %s", c, body)
		}
	}
}

func TestSettings(t *testing.T) {
	t.Parallel()
	s := testserver.Start(t)
	const name = "<img src=x> ada"
	ada, _ := s.User(t, name)
	tab := browsertest.Open(t, testserver.Call(t, s.Client, api.CreateSignInLink, api.SignInLinkInput{}).URL)
	tab.Click(".avatar")
	tab.Click(".account a[href$=settings]")

	tab.Click("#tokens .primary")
	tab.Wait(`document.querySelector("dialog input").value = "<b>laptop</b>"`)
	tab.Click("dialog .primary")
	waitText(&tab.Document, ".settings-secret", "offprint_")
	made := using(t, s, tab.Text(`document.querySelector(".settings-secret code").textContent`))
	if me := testserver.Call(t, made, api.WhoAmI, api.None{}); me.Allowed != artifact.ScopeWrite || me.Expires.IsZero() {
		t.Errorf("the form made %+v", me)
	}
	tab.Click("dialog .actions button")
	waitText(&tab.Document, "#tokens li", "<b>laptop</b>")
	tab.Click("#tokens li button")
	tab.Click("dialog .danger")
	waitText(&tab.Document, "#tokens li", "local owner")
	testserver.Refused(t, artifact.CodeUnauthorized, made, api.WhoAmI, api.None{})

	waitText(&tab.Document, "#users li", name)
	tab.Click("#users li button")
	tab.Click("#users [role=menuitem]:last-child")
	tab.Click("dialog .danger")
	waitText(&tab.Document, "#users li", "disabled")
	testserver.Refused(t, artifact.CodeUnauthorized, ada, api.WhoAmI, api.None{})
}
