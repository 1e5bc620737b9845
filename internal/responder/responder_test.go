//go:build unix

package responder

import (
	"context"
	"encoding/json"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/home"
	"github.com/offprint-dev/offprint/internal/testserver"
	"github.com/offprint-dev/offprint/internal/watchers"
	"github.com/offprint-dev/offprint/watch"
)

type review struct {
	*testserver.Server
	t        *testing.T
	target   api.Target
	registry watchers.Registry
	reports  chan Report
}

func newReview(t *testing.T) *review {
	t.Parallel()
	s := testserver.Start(t)
	id := s.Publish(t, "", "a.md", map[string]string{"a.md": "# A"}).ID
	return &review{s, t, api.Target{Artifact: id}, watchers.In(home.Home(t.TempDir())), make(chan Report, 100)}
}

func must[In, Out any](v *review, c *client.Client, op api.Op[In, Out], in In) Out {
	v.t.Helper()
	return testserver.Call(v.t, c, op, in)
}

func (v *review) user(name string, role artifact.Role) *client.Client {
	c, _ := v.User(v.t, name)
	v.Share(v.t, v.target.Artifact, name, role)
	return c
}

func (v *review) options(c *client.Client, script string) Options {
	return Options{
		Artifact: must(v, c, api.GetArtifact, api.VersionInput{Target: v.target}),
		Connect:  func(context.Context) (*client.Client, error) { return c, nil },
		Command:  []string{"sh", "-c", script}, From: artifact.RoleEditor, PerHour: 20, Timeout: time.Minute,
		Report: func(r Report) { v.reports <- r },
	}
}

// start follows from the artifact's seq in the options, and returns the responder's id.
func (v *review) start(o Options) string {
	r, err := New(v.registry, o)
	if err != nil {
		v.t.Fatal(err)
	}
	var running sync.WaitGroup
	v.t.Cleanup(running.Wait)
	running.Go(func() { r.Run(v.t.Context()) })
	running.Go(func() {
		follow := watch.FollowOptions{URL: v.URL, Header: v.Client.Header(), Artifact: v.target.Artifact, Since: &o.Artifact.Seq}
		_ = watch.Follow(v.t.Context(), follow, func(e api.Event) error { r.Hear(e); return nil })
	})
	return r.entry.ID
}

func (v *review) comment(c *client.Client, text string) api.ThreadInput {
	return api.ThreadInput{Target: v.target, Thread: must(v, c, api.AddComment, api.AddCommentInput{Target: v.target, Text: text}).ID}
}

func (v *review) messages(t api.ThreadInput) []api.Message {
	return must(v, v.Client, api.GetThread, t).Messages
}

// expect reads a report for each text, which must be in its type, state or reason.
func (v *review) expect(texts ...string) {
	v.t.Helper()
	for _, text := range texts {
		select {
		case r := <-v.reports:
			if !strings.Contains(r.Type+string(r.State)+r.Why, text) {
				v.t.Fatalf("want %q, got %+v", text, r)
			}
		case <-time.After(time.Minute):
			v.t.Fatalf("no report of %q", text)
		}
	}
}

func (v *review) set(id string, to watchers.State) watchers.State {
	now, err := v.registry.Set(id, to, "")
	if err != nil {
		v.t.Fatal(err)
	}
	return now.State
}

func TestOnlyNewCommentsByEditorsAreAnswered(t *testing.T) {
	v := newReview(t)
	ed, cam := v.user("ed", artifact.RoleEditor), v.user("cam", artifact.RoleCommenter)
	agent := *ed
	agent.Agent = true
	old := v.comment(ed, "Old")
	v.start(v.options(v.Client, "cat"))
	must(v, ed, api.ResolveThread, old)
	must(v, ed, api.ReopenThread, old)
	must(v, ed, api.EditComment, api.EditCommentInput{MessageInput: api.MessageInput{ThreadInput: old}, Text: "Older"})
	byAgent, byCam := v.comment(&agent, "Beep"), v.comment(cam, "Hm")
	v.expect("lacks the role editor")
	must(v, ed, api.Reply, api.ReplyInput{ThreadInput: byCam, Text: "Well?"})
	v.expect("replied")
	m := v.messages(byCam)
	var got input
	if len(m) != 3 || !m[2].Agent || json.Unmarshal([]byte(m[2].Text), &got) != nil {
		t.Fatalf("the thread: %+v", m)
	}
	if got.ID != byCam.Thread || got.Comment.Text != "Well?" || len(got.Messages) != 2 || got.Roles[m[0].AuthorID] != artifact.RoleCommenter {
		t.Errorf("the command read %+v", got)
	}
	if len(v.messages(old)) != 1 || len(v.messages(byAgent)) != 1 {
		t.Error("an old comment, or an agent's, was answered")
	}
}

func TestOnlyTheOwnerWidens(t *testing.T) {
	v := newReview(t)
	ed, cam := v.user("ed", artifact.RoleEditor), v.user("cam", artifact.RoleCommenter)
	wide := func(c *client.Client) Options {
		o := v.options(c, "echo Yes")
		o.From = artifact.RoleCommenter
		return o
	}
	for _, o := range []Options{wide(ed), v.options(cam, "echo Yes")} {
		if _, err := New(v.registry, o); !artifact.Is(err, artifact.CodeForbidden) {
			t.Errorf("as %s: %v", o.Artifact.Role, err)
		}
	}
	v.start(wide(v.Client))
	v.comment(cam, "Hm")
	v.expect("replied")
}

func TestACommentIsAnsweredOnce(t *testing.T) {
	v := newReview(t)
	o, later := v.options(v.Client, "echo Yes"), v.options(v.user("ed", artifact.RoleEditor), "echo Again")
	v.start(o)
	v.registry = watchers.In(home.Home(t.TempDir()))
	v.start(o)
	thread := v.comment(v.Client, "Why?")
	v.expect("", "")
	v.start(later)
	v.expect("has been answered")
	if m := v.messages(thread); len(m) != 2 {
		t.Errorf("the thread: %+v", m)
	}
}

func TestTheLimitPausesAndLosesNothing(t *testing.T) {
	v := newReview(t)
	o := v.options(v.Client, "echo Yes")
	o.PerHour = 1
	id := v.start(o)
	v.comment(v.Client, "One")
	second := v.comment(v.Client, "Two")
	v.expect("replied", "limit of 1")
	if len(v.messages(second)) != 1 {
		t.Error("it replied past its limit")
	}
	v.set(id, watchers.Active)
	v.expect("active", "replied")
	third := v.comment(v.Client, "Three")
	v.expect("paused")
	v.set(id, watchers.Disarmed)
	v.expect("disarmed")
	if v.set(id, watchers.Active) != watchers.Disarmed || len(v.messages(third)) != 1 {
		t.Error("disarming was not final")
	}
}

func TestFailuresPostNothingAndPause(t *testing.T) {
	v := newReview(t)
	v.start(v.options(v.Client, `case $(cat) in *'"quiet"'*) ;; *'"long"'*) yes;; *'"bytes"'*) printf '\377';; *) echo half; exit 1;; esac`))
	for _, c := range [][2]string{{"quiet", "printed nothing"}, {"long", "more than"}, {"bytes", "not UTF-8"}, {"fail", "exit status 1"}} {
		thread := v.comment(v.Client, c[0])
		if v.expect(c[1]); len(v.messages(thread)) != 1 {
			t.Errorf("%s was answered", c[0])
		}
	}
	v.expect("3 times in a row")
}
