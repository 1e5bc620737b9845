package server_test

import (
	"context"
	"database/sql"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/server"
	"github.com/offprint-dev/offprint/internal/service"
	"github.com/offprint-dev/offprint/internal/site"
	"github.com/offprint-dev/offprint/internal/testpg"
	"github.com/offprint-dev/offprint/internal/testserver"
	"github.com/offprint-dev/offprint/watch"
)

// nodes are two servers on one database and one folder of packs.
type nodes struct {
	*testing.T
	a, b *testserver.Server
	db   *sql.DB
}

func TestNodes(t *testing.T) {
	cluster := testpg.Start(t)
	for name, test := range map[string]func(nodes){
		"events": nodes.events, "unheard": nodes.unheard, "fresh": nodes.fresh, "revocation": nodes.revocation, "expiry": nodes.expiry,
		"login": nodes.login, "editing": nodes.editing, "race": nodes.race, "history": nodes.history, "upload": nodes.upload,
		"thumbnail": nodes.thumbnail,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(startNodes(t, cluster.Database(t)))
		})
	}
}

// startNodes starts both at once on an empty database, so that they race to migrate it and to make its owner.
func startNodes(t *testing.T, database string) nodes {
	t.Helper()
	n, dir := nodes{T: t}, t.TempDir()
	var starts sync.WaitGroup
	for name, node := range map[string]**testserver.Server{"a": &n.a, "b": &n.b} {
		starts.Go(func() {
			*node = testserver.Start(t, func(c *server.Config) {
				c.Database, c.DataDir, c.OwnerName, c.Admins = database, dir, name, []string{"first", "second"}
			})
		})
	}
	if starts.Wait(); t.Failed() {
		t.FailNow()
	}
	var err error
	n.db, err = sql.Open("pgx", database)
	n.check(err)
	t.Cleanup(func() { n.check(n.db.Close()) })
	return n
}

func (n nodes) check(err error) {
	n.Helper()
	if err != nil {
		n.Fatal(err)
	}
}

func callNode[In, Out any](n nodes, c *client.Client, op api.Op[In, Out], in In) Out {
	n.Helper()
	return testserver.Call(n, c, op, in)
}

// silently changes the database, with no word to either node.
func (n nodes) silently(query string, args ...any) {
	n.Helper()
	_, err := n.db.ExecContext(n.Context(), query, args...)
	n.check(err)
}

func (n nodes) eventually(what string, done func() bool) {
	n.Helper()
	for start := time.Now(); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			n.Fatalf("never true: %s", what)
		}
	}
}

// view returns the latest page as node b serves it, as the destination of a fetch.
func (n nodes) view(token, id, query, destination string) string {
	n.Helper()
	req, err := http.NewRequestWithContext(n.Context(), http.MethodGet, n.b.URL+site.ContentPath+site.Label(id, 0)+"/"+query, nil)
	n.check(err)
	req.Header.Set("Authorization", "Bearer "+token)
	req.Header.Set("Sec-Fetch-Dest", destination)
	resp, err := http.DefaultClient.Do(req)
	n.check(err)
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	n.check(err)
	return string(body)
}

func (n nodes) shows(token, id, text string) bool {
	return strings.Contains(n.view(token, id, "", "empty"), text)
}

// follow watches on node b. Its function gives the next event, or why there are no more.
func (n nodes) follow(token, id string) func() (api.Event, error) {
	n.Helper()
	options := watch.FollowOptions{URL: n.b.URL, Header: http.Header{"Authorization": {"Bearer " + token}}, Artifact: id}
	ctx, cancel := context.WithTimeout(n.Context(), time.Minute)
	n.Cleanup(cancel)
	events := make(chan api.Event, 100)
	var ended error
	go func() {
		defer close(events)
		ended = watch.Follow(ctx, options, func(e api.Event) error { events <- e; return nil })
	}()
	next := func() (api.Event, error) {
		if e, ok := <-events; ok {
			return e, nil
		}
		return api.Event{}, ended
	}
	_, err := next() // it has connected
	n.check(err)
	return next
}

func (n nodes) wantEnd(next func() (api.Event, error), code artifact.Code) {
	n.Helper()
	var err error
	for err == nil {
		_, err = next()
	}
	if !artifact.Is(err, code) {
		n.Errorf("the watch ended with %v, not %s", err, code)
	}
}

// killListeners ends both nodes' listening connections, once they have them.
func (n nodes) killListeners() {
	const listeners = ` FROM pg_stat_activity WHERE datname = current_database() AND query LIKE 'LISTEN%'`
	n.eventually("both nodes listen", func() bool {
		var count int
		n.check(n.db.QueryRowContext(n.Context(), `SELECT COUNT(*)`+listeners).Scan(&count))
		return count == 2
	})
	n.silently(`SELECT pg_terminate_backend(pid)` + listeners)
}

func (n nodes) events() {
	id := n.a.Publish(n, "", "a.md", page("start")).ID
	next := n.follow(n.b.Token, id)
	for version := 2; version <= 9; version++ {
		if version == 5 {
			n.killListeners()
		}
		text := artifact.NewID()
		n.a.Publish(n, id, "a.md", page(text))
		if e, err := next(); err != nil || e.Version != version || !n.shows(n.b.Token, id, text) {
			n.Fatalf("version %d: event %+v, %v, page %s", version, e, err, n.view(n.b.Token, id, "", "empty"))
		}
	}
}

// What is committed while a node does not listen has its effect there all the same.
func (n nodes) unheard() {
	id := n.a.Publish(n, "", "a.md", page("private words")).ID
	_, token := n.a.User(n, "reader")
	n.a.Share(n, id, "reader", artifact.RoleViewer)
	owner, reader := n.follow(n.b.Token, id), n.follow(token, id)
	if !n.shows(token, id, "private words") {
		n.Fatal("the reader is refused")
	}
	n.silently(`DELETE FROM grants`)
	n.silently(`
		WITH a AS (UPDATE artifacts SET seq = seq + 1 RETURNING id, seq)
		INSERT INTO events (artifact_id, seq, body) SELECT id, seq, json_build_object('type', $1::text, 'seq', seq)::text FROM a`, string(api.EventShare))
	n.killListeners()
	if e, err := owner(); err != nil || e.Seq != 3 {
		n.Errorf("the owner got %+v, %v", e, err)
	}
	n.wantEnd(reader, artifact.CodeForbidden)
	if n.shows(token, id, "private words") {
		n.Error("the reader still sees the page")
	}
}

// Content comes from memory, but not operations, the loading of a frame, or a refusal.
func (n nodes) fresh() {
	id := n.a.Publish(n, "", "a.md", page("old words")).ID
	n.a.Publish(n, id, "a.md", page("new words"))
	_, token := n.a.User(n, "reader")
	fallBehind := func() {
		n.eventually("node b serves from memory", func() bool {
			n.silently(`UPDATE artifacts SET head = 1`)
			n.view(n.b.Token, id, "", "iframe")
			n.view(n.b.Token, id, "", "empty")
			n.silently(`UPDATE artifacts SET head = 2`)
			return n.shows(n.b.Token, id, "old words")
		})
	}
	fallBehind()
	if a := callNode(n, n.b.Client, api.GetArtifact, api.VersionInput{Target: api.Target{Artifact: id}}); a.Head != 2 || !n.shows(n.b.Token, id, "new words") {
		n.Errorf("an operation gave the head %d, or the page stayed behind it", a.Head)
	}
	fallBehind()
	if !strings.Contains(n.view(n.b.Token, id, "", "iframe"), "new words") {
		n.Error("a frame got the old version")
	}
	fallBehind()
	if out := n.b.Publish(n, id, "a.md", page("old words")); out.Status != api.Updated {
		n.Errorf("publishing the old version again: %s", out.Status)
	}
	n.eventually("node b has heard of its own publish", func() bool { return n.shows(n.b.Token, id, "old words") })
	n.silently(`UPDATE artifacts SET everyone_role = 'viewer'`)
	if !n.shows(token, id, "old words") {
		n.Error("new access was refused")
	}
}

func (n nodes) revocation() {
	id := n.a.Publish(n, "", "a.md", page("private words")).ID
	_, token := n.a.User(n, "reader")
	n.a.Share(n, id, "reader", artifact.RoleViewer)
	reader, err := client.New(n.b.URL, token)
	n.check(err)
	credential := callNode(n, reader, api.WhoAmI, api.None{}).Credential
	next := n.follow(token, id)
	if !n.shows(token, id, "private words") {
		n.Fatal("the reader is refused")
	}
	n.check(n.a.Core.Store.RevokeCredential(n.Context(), credential))
	n.wantEnd(next, artifact.CodeUnauthorized)
	if _, err := client.Call(n.Context(), reader, api.WhoAmI, api.None{}); !artifact.Is(err, artifact.CodeUnauthorized) || n.shows(token, id, "private words") {
		n.Errorf("a revoked token still works: %v", err)
	}
}

// Both nodes try to expire a link, and one does.
func (n nodes) expiry() {
	id := n.a.Publish(n, "", "a.md", page("x")).ID
	target := api.Target{Artifact: id}
	n.silently(`INSERT INTO links (id, artifact_id, hash, role, created_at, expires_at) VALUES ($1, $2, 'x', 'viewer', 1, 1)`, artifact.NewID(), id)
	callNode(n, n.a.Client, api.Share, api.ShareInput{Target: target, Circles: api.Circles{Everyone: true}})
	n.eventually("the link is gone", func() bool { return len(callNode(n, n.b.Client, api.GetSharing, target).Links) == 0 })
	if a := callNode(n, n.b.Client, api.GetArtifact, api.VersionInput{Target: target}); a.Seq != 3 {
		n.Errorf("%d events for a publish, a share and an expiry", a.Seq)
	}
}

func (n nodes) login() {
	started := callNode(n, n.a.Client, api.StartLogin, api.StartLoginInput{Client: "laptop"})
	poll := api.PollLoginInput{DeviceCode: started.DeviceCode}
	if callNode(n, n.b.Client, api.PollLogin, poll).Approved != nil {
		n.Fatal("approved by no one")
	}
	person := n.b.Core.Owner
	person.Browser = true
	_, err := service.Invoke(n.Context(), n.b.Core, person, api.AnswerLogin,
		api.AnswerLoginInput{LoginInput: api.LoginInput{UserCode: started.UserCode}, Approve: true})
	n.check(err)
	if callNode(n, n.a.Client, api.PollLogin, poll).Approved == nil {
		n.Error("no token")
	}
	if _, err := client.Call(n.Context(), n.b.Client, api.PollLogin, poll); !artifact.Is(err, artifact.CodeUnauthorized) {
		n.Errorf("collecting twice: %v", err)
	}
}

func (n nodes) editing() {
	id := n.a.Publish(n, "", "a.md", page("saved")).ID
	editor, _ := n.a.User(n, "editor")
	n.a.Share(n, id, "editor", artifact.RoleEditor)
	file := api.FileInput{Target: api.Target{Artifact: id}, Path: "a.md"}
	for leaving, want := range []int{1, 0} {
		callNode(n, editor, api.Editing, api.EditingInput{FileInput: file, Leaving: leaving == 1})
		if others := callNode(n, n.b.Client, api.Editing, api.EditingInput{FileInput: file}).Items; len(others) != want {
			n.Errorf("node b lists %v, not %d editors", others, want)
		}
	}
	for range 10 {
		text := artifact.NewID()
		upload := api.Upload{Body: strings.NewReader(text), Length: int64(len(text))}
		draft := callNode(n, editor, api.PreviewText, api.PreviewInput{FileInput: file, Upload: upload}).Draft
		if shown := n.view(n.b.Token, id, "?"+api.DraftQuery+"="+draft.String(), "iframe"); !strings.Contains(shown, text) {
			n.Fatalf("node b previews %s", shown)
		}
	}
	var kept int
	if n.check(n.db.QueryRowContext(n.Context(), `SELECT COUNT(*) FROM drafts`).Scan(&kept)); kept != 8 {
		n.Errorf("%d drafts are kept", kept)
	}
}
