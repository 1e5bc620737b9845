package decisions_test

import (
	"slices"
	"sync"
	"testing"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/server"
	"github.com/offprint-dev/offprint/internal/service"
	"github.com/offprint-dev/offprint/internal/store"
	"github.com/offprint-dev/offprint/internal/testpg"
	"github.com/offprint-dev/offprint/internal/testserver"
)

// review is a page with the decision "db", and two commenters who are signed in as browsers are.
type review struct {
	*testserver.Server
	t        *testing.T
	target   api.Target
	ann, bob *client.Client
}

func startReview(t *testing.T, s *testserver.Server) *review {
	r := &review{Server: s, t: t}
	r.publish("Which?", "")
	r.ann, r.bob = r.commenter("ann"), r.commenter("bob")
	return r
}

func (r *review) publish(question, preamble string) {
	source := preamble + "\n\n```decision\nid: db\nquestion: " + question + "\noptions: [pg, lite]\n```\n"
	r.target.Artifact = r.Publish(r.t, r.target.Artifact, "a.md", map[string]string{"a.md": source},
		func(m *artifact.Manifest) { m.Capabilities.Decisions = true }).ID
}

func (r *review) commenter(name string) *client.Client {
	user, err := r.Core.Store.EnsureUser(r.t.Context(), artifact.User{ID: artifact.NewID(), Name: name}, false)
	assert.OK(r.t, err)
	actor, secret := artifact.Actor{User: user, Credential: artifact.NewID(), Scope: artifact.ScopeFull}, service.NewSecret()
	assert.OK(r.t, r.Core.Store.AddCredential(r.t.Context(), store.Credential{Actor: actor, Kind: store.KindSignIn}, secret))
	r.Share(r.t, r.target.Artifact, name, artifact.RoleCommenter)
	c, err := client.New(r.URL, secret)
	assert.OK(r.t, err)
	return c
}

func (r *review) resolve(c *client.Client, version int, choices ...string) error {
	in := api.ResolveDecisionInput{Target: r.target, Decision: "db", Version: version, Choices: choices, Note: "why\x00"}
	_, err := client.Call(r.t.Context(), c, api.ResolveDecision, in)
	return err
}

func (r *review) reopen(c *client.Client) error {
	_, err := client.Call(r.t.Context(), c, api.ReopenDecision, api.ReopenDecisionInput{Target: r.target, Decision: "db"})
	return err
}

func (r *review) state(c *client.Client) api.Decision {
	r.t.Helper()
	list, err := client.Call(r.t.Context(), c, api.ListDecisions, api.VersionInput{Target: r.target})
	assert.OK(r.t, err)
	return list.Items[0]
}

func (r *review) refused(err error, code artifact.Code) {
	r.t.Helper()
	if !artifact.Is(err, code) {
		r.t.Errorf("got %v, want %s", err, code)
	}
}

func (r *review) expectNotices(c *client.Client, want int) {
	r.t.Helper()
	inbox, err := client.Call(r.t.Context(), c, api.ListInbox, api.ListInboxInput{})
	assert.OK(r.t, err)
	got := 0
	for _, n := range inbox.Items {
		if n.Kind == api.NoticeDecision {
			got++
		}
	}
	if got != want {
		r.t.Errorf("%d notices of decisions, want %d", got, want)
	}
}

func TestLifeOfADecision(t *testing.T) {
	t.Run("sqlite", func(t *testing.T) { life(startReview(t, testserver.Start(t))) })
	t.Run("postgres", func(t *testing.T) {
		life(startReview(t, testserver.Start(t, func(c *server.Config) { c.Database = testpg.Start(t).Database(t) })))
	})
}

func life(r *review) {
	t := r.t
	r.expectNotices(r.ann, 1)
	r.refused(r.resolve(r.Client, 1, "pg"), artifact.CodeForbidden) // the owner, but by token
	r.ann.Agent = true
	r.refused(r.resolve(r.ann, 1, "pg"), artifact.CodeForbidden)
	r.ann.Agent = false
	for _, choices := range [][]string{{"other"}, {"pg", "lite"}, {"pg", "pg"}, {}} {
		r.refused(r.resolve(r.ann, 1, choices...), artifact.CodeInvalid)
	}

	r.publish("Which?", "# Moved, but not reworded")
	r.expectNotices(r.ann, 1)
	existing, missing := r.resolve(r.ann, 1, "pg"), r.resolve(r.ann, 99, "pg")
	if !artifact.Is(existing, artifact.CodeStale) || missing == nil || existing.Error() != missing.Error() {
		t.Fatalf("with the history closed: %v, and %v", existing, missing)
	}
	assert.OK(t, r.Core.Store.SetHistory(t.Context(), r.target.Artifact, true))
	assert.OK(t, r.resolve(r.ann, 1, "pg"))
	assert.OK(t, r.Core.Store.SetHistory(t.Context(), r.target.Artifact, false))
	if a := r.state(r.Client).Answer; a == nil || a.By.Name != "ann" || a.Version != 1 || a.Wording.Question != "Which?" ||
		a.Note != "why\x00" || a.At.IsZero() || !slices.Equal(a.Choices, []string{"pg"}) {
		t.Fatalf("the answer is %+v", a)
	}
	r.refused(r.resolve(r.bob, 2, "lite"), artifact.CodeConflict)
	r.refused(r.reopen(r.bob), artifact.CodeForbidden)

	r.publish("Which one now?", "")
	r.expectNotices(r.bob, 2)
	if d := r.state(r.Client); d.Status != api.DecisionOpen || len(d.History) != 1 || d.History[0].Wording.Question != "Which?" {
		t.Fatalf("after rewording: %+v", d)
	}
	if d := r.state(r.bob); len(d.History) != 0 {
		t.Errorf("a commenter sees an earlier version's wording: %+v", d.History)
	}
	r.refused(r.resolve(r.bob, 2, "lite"), artifact.CodeStale)
	assert.OK(t, r.resolve(r.bob, 3, "lite"))
	assert.OK(t, r.reopen(r.bob))
	r.expectNotices(r.ann, 3)
	if d := r.state(r.Client); d.Answer != nil || len(d.History) != 2 || d.History[0].ReopenedBy.User.Name != "bob" {
		t.Fatalf("after reopening: %+v", d)
	}

	for range 5 {
		errs := make([]error, 6)
		var racers sync.WaitGroup
		for i := range errs {
			racers.Go(func() { errs[i] = r.resolve([]*client.Client{r.ann, r.bob}[i%2], 3, "pg") })
		}
		racers.Wait()
		if won := slices.DeleteFunc(errs, func(err error) bool { return artifact.Is(err, artifact.CodeConflict) }); len(won) != 1 || won[0] != nil {
			t.Fatalf("a race ended in %v", won)
		}
		assert.OK(t, r.reopen(r.Client))
	}
}
