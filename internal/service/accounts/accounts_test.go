package accounts_test

import (
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/server"
	"github.com/offprint-dev/offprint/internal/testpg"
	"github.com/offprint-dev/offprint/internal/testserver"
	"github.com/offprint-dev/offprint/watch"
)

func using(t *testing.T, s *testserver.Server, secret string) *client.Client {
	t.Helper()
	c, err := client.New(s.URL, secret)
	assert.OK(t, err)
	return c
}

// browser spends a sign-in link, and returns a client with what the cookie would hold.
func browser(t *testing.T, s *testserver.Server, link string) *client.Client {
	t.Helper()
	u, err := url.Parse(link)
	assert.OK(t, err)
	secret, _, err := s.Core.SignIn(t.Context(), u.Query().Get("code"))
	assert.OK(t, err)
	return using(t, s, secret)
}

func as(s *testserver.Server, c *client.Client) *testserver.Server {
	other := *s
	other.Client = c
	return &other
}

func page() map[string]string { return map[string]string{"a.md": "# Plan"} }

func TestOnBothEngines(t *testing.T) {
	t.Parallel()
	cluster := testpg.Start(t)
	for name, test := range map[string]func(*testing.T, *testserver.Server){
		"tokens": testTokens, "disable": testDisable, "transfer": testTransfer, "subjects": testSubjects,
	} {
		t.Run(name+"/sqlite", func(t *testing.T) { test(t, testserver.Start(t)) })
		t.Run(name+"/postgres", func(t *testing.T) {
			test(t, testserver.Start(t, func(c *server.Config) { c.Database = cluster.Database(t) }))
		})
	}
}

func testTokens(t *testing.T, s *testserver.Server) {
	ada, _ := s.User(t, "ada")
	reader := testserver.Call(t, ada, api.CreateToken, api.CreateTokenInput{Scope: artifact.ScopeRead})
	writer := testserver.Call(t, ada, api.CreateToken, api.CreateTokenInput{Scope: artifact.ScopeWrite, Label: "ci"})
	target := api.Target{Artifact: as(s, using(t, s, writer.Token)).Publish(t, "", "a.md", page()).ID}
	testserver.Call(t, using(t, s, reader.Token), api.GetArtifact, api.VersionInput{Target: target})
	testserver.Refused(t, artifact.CodeForbidden, using(t, s, reader.Token), api.DeleteArtifact, target)
	testserver.Refused(t, artifact.CodeForbidden, using(t, s, writer.Token), api.CreateToken, api.CreateTokenInput{})
	testserver.Refused(t, artifact.CodeInvalid, ada, api.CreateToken, api.CreateTokenInput{Scope: "root"})

	first := testserver.Call(t, ada, api.ListTokens, api.ListTokensInput{Paging: api.Paging{Limit: 1}})
	rest := testserver.Call(t, ada, api.ListTokens, api.ListTokensInput{Paging: api.Paging{Cursor: first.NextCursor}})
	if first.Items[0] != writer.TokenInfo || len(rest.Items) != 2 || rest.Items[0] != reader.TokenInfo {
		t.Errorf("listed %+v, then %+v", first, rest)
	}
	testserver.Call(t, ada, api.RevokeToken, api.TokenInput{ID: reader.ID})
	testserver.Refused(t, artifact.CodeUnauthorized, using(t, s, reader.Token), api.WhoAmI, api.None{})
	testserver.Refused(t, artifact.CodeNotFound, ada, api.RevokeToken, api.TokenInput{ID: reader.ID})
	testserver.Refused(t, artifact.CodeForbidden, s.Client, api.RevokeToken, api.TokenInput{ID: testserver.Call(t, s.Client, api.WhoAmI, api.None{}).Credential})
}

func TestNothingOutlivesOrOutranksItsMaker(t *testing.T) {
	t.Parallel()
	s := testserver.Start(t)
	made := testserver.Call(t, s.Client, api.CreateToken, api.CreateTokenInput{Lifetime: 3600, Agent: true})
	if left := time.Until(made.Expires); left > time.Hour || left < 0 {
		t.Fatalf("an hour's token expires at %s", made.Expires)
	}
	maker := using(t, s, made.Token)
	for route, c := range map[string]*client.Client{
		"directly":           maker,
		"through a sign-in":  browser(t, s, testserver.Call(t, maker, api.CreateSignInLink, api.SignInLinkInput{}).URL),
		"by inviting itself": browser(t, s, testserver.Call(t, maker, api.AddUser, api.AddUserInput{Name: "owner"}).Invitation),
	} {
		for _, lifetime := range []int64{0, 7200} {
			if got := testserver.Call(t, c, api.CreateToken, api.CreateTokenInput{Lifetime: lifetime}); !got.Expires.Equal(made.Expires) || !got.Agent {
				t.Errorf("%s, asking for %d s: %+v", route, lifetime, got.TokenInfo)
			}
		}
	}
	invited := browser(t, s, testserver.Call(t, maker, api.AddUser, api.AddUserInput{Name: "ada"}).Invitation)
	if got := testserver.Call(t, invited, api.CreateToken, api.CreateTokenInput{}); !got.Expires.IsZero() {
		t.Errorf("an invitee's token expires at %s", got.Expires)
	}

	brief := testserver.Call(t, s.Client, api.CreateToken, api.CreateTokenInput{Lifetime: 1})
	time.Sleep(time.Until(brief.Expires) + time.Millisecond)
	testserver.Refused(t, artifact.CodeUnauthorized, using(t, s, brief.Token), api.WhoAmI, api.None{})
}

func testDisable(t *testing.T, s *testserver.Server) {
	ada, _ := s.User(t, "Ada")
	id := as(s, ada).Publish(t, "", "a.md", page()).ID
	err := watch.Follow(t.Context(), watch.FollowOptions{URL: s.URL, Header: ada.Header(), Artifact: id, Dial: client.Dial}, func(api.Event) error {
		testserver.Call(t, s.Client, api.DisableUser, api.UserInput{Name: "ada"})
		return nil
	})
	if !artifact.Is(err, artifact.CodeUnauthorized) {
		t.Errorf("the socket ended with %v", err)
	}
	testserver.Refused(t, artifact.CodeUnauthorized, ada, api.WhoAmI, api.None{})
	testserver.Refused(t, artifact.CodeForbidden, s.Client, api.AddUser, api.AddUserInput{Name: "ada"})
	testserver.Refused(t, artifact.CodeForbidden, s.Client, api.CreateToken, api.CreateTokenInput{User: "ada"})
	testserver.Refused(t, artifact.CodeForbidden, s.Client, api.DisableUser, api.UserInput{Name: "owner"})

	first := testserver.Call(t, s.Client, api.ListUsers, api.ListUsersInput{Paging: api.Paging{Limit: 1}})
	rest := testserver.Call(t, s.Client, api.ListUsers, api.ListUsersInput{Paging: api.Paging{Cursor: first.NextCursor}})
	if !first.Items[0].Disabled || len(rest.Items) != 1 || !rest.Items[0].Admin {
		t.Errorf("listed %+v, then %+v", first, rest)
	}
	testserver.Call(t, s.Client, api.EnableUser, api.UserInput{Name: "ada"})
	testserver.Call(t, ada, api.WhoAmI, api.None{})
}

func testTransfer(t *testing.T, s *testserver.Server) {
	ada, _ := s.User(t, "ada")
	bo, _ := s.User(t, "bo")
	named := func(c *client.Client, name string) string {
		in := testserver.Input("a.md", page())
		in.Name = name
		return testserver.Call(t, c, api.Publish, in).ID
	}
	plan, notes, own := named(ada, "plan"), named(ada, "notes"), named(bo, "plan")
	as(s, ada).Share(t, notes, "bo", artifact.RoleViewer)
	done := testserver.Call(t, s.Client, api.Transfer, api.TransferInput{From: "ada", To: "bo"})
	if len(done.Artifacts) != 2 || !slices.Equal(done.Unnamed, []string{"plan"}) {
		t.Errorf("got %+v", done)
	}
	for id, name := range map[string]string{plan: "", notes: "notes", own: "plan"} {
		in := api.VersionInput{Target: api.Target{Artifact: id}}
		if got := testserver.Call(t, bo, api.GetArtifact, in); got.Role != artifact.RoleOwner || got.Name != name || got.Audience != artifact.AudiencePrivate {
			t.Errorf("got %+v", got)
		}
		testserver.Refused(t, artifact.CodeNotFound, ada, api.GetArtifact, in)
	}
	testserver.Refused(t, artifact.CodeNotFound, s.Client, api.Transfer, api.TransferInput{Artifact: artifact.NewID(), To: "bo"})
	testserver.Refused(t, artifact.CodeNotFound, s.Client, api.Transfer, api.TransferInput{Artifact: plan, To: "nobody"})
}

func testSubjects(t *testing.T, s *testserver.Server) {
	find := func(subject, email string) api.Account {
		account, err := s.Core.Store.AccountOf(t.Context(), "https://id.example", subject, email)
		assert.OK(t, err)
		return account
	}
	added := testserver.Call(t, s.Client, api.AddUser, api.AddUserInput{Name: "ada@example.com"})
	if got := find("1", "Ada@example.com"); got.ID != added.ID {
		t.Errorf("by email: %+v", got)
	}
	if got := find("1", "lovelace@example.com"); got.ID != added.ID || got.Name != "lovelace@example.com" {
		t.Errorf("by subject: %+v", got)
	}
	if got := find("2", "ada@example.com"); got.ID == added.ID {
		t.Error("an address that was given up still leads to its account")
	}
}

func TestServiceAccountHasNoBrowser(t *testing.T) {
	t.Parallel()
	s := testserver.Start(t)
	if added := testserver.Call(t, s.Client, api.AddUser, api.AddUserInput{Name: "ci", Service: true}); added.Invitation != "" {
		t.Errorf("invited: %+v", added)
	}
	ci := using(t, s, testserver.Call(t, s.Client, api.CreateToken, api.CreateTokenInput{User: "ci"}).Token)
	testserver.Refused(t, artifact.CodeInvalid, s.Client, api.AddUser, api.AddUserInput{Name: "ci"})
	testserver.Refused(t, artifact.CodeForbidden, ci, api.CreateSignInLink, api.SignInLinkInput{})
	link, err := url.Parse(as(s, ci).Publish(t, "", "a.md", page()).OpenURL)
	assert.OK(t, err)
	if _, _, err := s.Core.SignIn(t.Context(), link.Query().Get("code")); !artifact.Is(err, artifact.CodeForbidden) {
		t.Errorf("a publish's link: %v", err)
	}
}

func TestDeviceFlow(t *testing.T) {
	t.Parallel()
	s := testserver.Start(t)
	anon, ada := using(t, s, ""), browser(t, s, testserver.Call(t, s.Client, api.AddUser, api.AddUserInput{Name: "ada"}).Invitation)
	start := func() (api.PollLoginInput, api.AnswerLoginInput) {
		started := testserver.Call(t, anon, api.StartLogin, api.StartLoginInput{Client: "a laptop", Agent: true})
		typed := strings.ToLower(strings.ReplaceAll(started.UserCode, "-", " "))
		return api.PollLoginInput{DeviceCode: started.DeviceCode}, api.AnswerLoginInput{LoginInput: api.LoginInput{UserCode: typed}, Approve: true}
	}

	poll, answer := start()
	if testserver.Call(t, anon, api.PollLogin, poll).Approved != nil {
		t.Fatal("a token came before any approval")
	}
	testserver.Refused(t, artifact.CodeForbidden, s.Client, api.AnswerLogin, answer)
	testserver.Call(t, ada, api.AnswerLogin, answer)
	testserver.Refused(t, artifact.CodeNotFound, ada, api.AnswerLogin, answer)
	testserver.Refused(t, artifact.CodeUnauthorized, anon, api.PollLogin, api.PollLoginInput{DeviceCode: poll.DeviceCode[:10]})
	token := testserver.Call(t, anon, api.PollLogin, poll).Approved
	if me := testserver.Call(t, using(t, s, token.Token), api.WhoAmI, api.None{}); me.String() != "ada's agent" || token.Label != "a laptop" || !token.Expires.IsZero() {
		t.Errorf("got %+v for %s", token.TokenInfo, me)
	}
	testserver.Refused(t, artifact.CodeUnauthorized, anon, api.PollLogin, poll)

	poll, answer = start()
	answer.Approve = false
	testserver.Call(t, ada, api.AnswerLogin, answer)
	testserver.Refused(t, artifact.CodeForbidden, anon, api.PollLogin, poll)

	for range 1000 {
		if _, err := client.Call(t.Context(), ada, api.GetLogin, api.LoginInput{UserCode: "BBBB-BBBB"}); artifact.Is(err, artifact.CodeTooFast) {
			return
		}
	}
	t.Error("wrong codes can be tried without limit")
}
