//go:build unix

package admin_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/design"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/service"
	"github.com/offprint-dev/offprint/internal/store"
	"github.com/offprint-dev/offprint/internal/testserver"
)

func at(a api.Target, version int) api.VersionInput {
	return api.VersionInput{Target: a, Version: version}
}

func (l *lab) expectVersions(a api.Target, want ...int) {
	l.Helper()
	var got []int
	for _, v := range slices.Backward(call(l, api.ListVersions, api.ListVersionsInput{Target: a}).Items) {
		got = append(got, v.Number)
	}
	if !slices.Equal(got, want) {
		l.Errorf("the versions are %v, not %v", got, want)
	}
}

// collectAll runs a collection, and another as if the grace period were over.
func (l *lab) collectAll() api.Collected {
	out := call(l, api.CollectGarbage, api.CollectInput{})
	assert.Must(l.s.Core.Blobs.Collect(l.Context(), time.Now().Add(time.Hour)))
	return out
}

func asking(question string) string {
	return "```decision\nid: db\nquestion: " + question + "\noptions: [pg, lite]\n```\n"
}

// leak makes an artifact whose versions 2 and 3 have the secret wherever they can, in packs that the others need.
func (l *lab) leak(secret string) (a api.Target) {
	publish := func(title string, files map[string]string) {
		files["same.txt"] = "in every version"
		a.Artifact = l.s.Publish(l, a.Artifact, "a.md", files, func(m *artifact.Manifest) { m.Title, m.Capabilities.Decisions = title, true }).ID
	}
	comment := func(c *client.Client, version int, anchor api.Anchor) {
		assert.Must(client.Call(l.Context(), c, api.AddComment, api.AddCommentInput{Target: a, Version: version, Seen: true, Anchor: anchor, Text: "Look"}))
	}
	// Only a person in a browser can answer a decision.
	token, owner := service.NewSecret(), artifact.Actor{User: l.s.Core.Owner.User, Credential: artifact.NewID(), Scope: artifact.ScopeFull}
	l.ok(l.s.Core.Store.AddCredential(l.Context(), store.Credential{Actor: owner, Kind: store.KindSignIn}, token))
	answer := func(version int) {
		in := api.ResolveDecisionInput{Target: a, Decision: "db", Version: version, Choices: []string{"pg"}}
		assert.Must(client.Call(l.Context(), assert.Must(client.New(l.s.URL, token)), api.ResolveDecision, in))
	}
	publish("First", page("first"))
	comment(l.s.Client, 1, api.Anchor{Path: "a.md", Quote: "first"})
	publish(secret, map[string]string{"a.md": "key " + secret + "\n\n" + asking(secret), secret + ".txt": secret, "new.txt": "came with the leak"})
	comment(l.s.Client, 2, api.Anchor{Path: "a.md", Quote: "key", Suffix: " " + secret})
	answer(2)
	l.picture(a, 2, secret)
	publish("Third", map[string]string{"a.md": "third", "copy.txt": secret})
	publish("Fourth", map[string]string{"a.md": asking("Which?"), "new.txt": "came with the leak"})
	// Someone who cannot see the history still had version 2 open.
	late, _ := l.s.User(l, "late")
	l.s.Share(l, a.Artifact, "late", artifact.RoleCommenter)
	comment(late, 2, api.Anchor{Path: "a.md", Quote: secret})
	answer(4)
	return a
}

func (l *lab) backup() string {
	body := call(l, api.Backup, api.None{}).Body
	defer body.Close()
	return string(assert.Must(io.ReadAll(body)))
}

// rowsHold searches the live rows of either engine.
func (l *lab) rowsHold(text string) (found bool) {
	dump := assert.Must(l.s.Core.Store.Dump(l.Context()))
	defer dump.Close()
	l.ok(dump.Rows(l.Context(), func(rows store.Rows) error {
		found = found || strings.Contains(fmt.Sprintf("%s", rows.Values), text)
		return nil
	}))
	return found
}

func testPurgeVersion(l *lab) {
	const secret = "hunter2secret"
	a := l.leak(secret)
	if !l.rowsHold(secret) || len(l.packsHolding(secret)) != 2 || l.s.Core.Store.IsSQLite() && len(l.holding("*", secret)) == 0 {
		l.Fatal("the search is blind")
	}
	call(l, api.GetVersion, at(a, 2)) // so that it is in memory
	refused(l, artifact.CodeInvalid, api.PurgeVersion, at(a, 4))
	refused(l, artifact.CodeInvalid, api.PurgeVersion, at(a, 0))
	refused(l, artifact.CodeNotFound, api.PurgeVersion, at(a, 5))
	refused(l, artifact.CodeNotFound, api.PurgeVersion, api.VersionInput{Target: a, Proposal: 1})

	out := call(l, api.PurgeVersion, at(a, 2))
	shared := []api.SharedFile{{Path: secret + ".txt", Versions: []int{3}}, {Path: "new.txt", Versions: []int{4}}, {Path: "same.txt", Versions: []int{1, 3, 4}}}
	if out.Quotes != 3 || !reflect.DeepEqual(out.Shared, shared) {
		l.Errorf("%+v", out)
	}
	refused(l, artifact.CodeNotFound, api.GetVersion, at(a, 2))
	refused(l, artifact.CodeNotFound, api.Rollback, at(a, 2))
	l.expectText(a, 3, "third")
	for range 2 {
		call(l, api.PurgeVersion, at(a, 3))
	}
	l.ok(l.s.Core.Store.SaveThumbnail(l.Context(), a.Artifact, 2, []byte(secret))) // as one that was being taken
	if assert.Must(l.s.Core.Store.Thumbnail(l.Context(), a.Artifact, 2)).Image != nil {
		l.Error("the thumbnail is left")
	}
	if traces := slices.Concat(l.holding("*", secret), l.packsHolding(secret)); len(traces) > 0 || l.rowsHold(secret) {
		l.Errorf("traces in the rows, or in %v", traces)
	}

	if diff := call(l, api.DiffVersions, api.DiffInput{Target: a}); diff.From != 1 || diff.To != 4 {
		l.Errorf("compared %d with %d", diff.From, diff.To)
	}
	threads := call(l, api.ListThreads, api.ListThreadsInput{Target: a}).Items
	if len(threads) != 3 || threads[0].Quote != "first" || threads[1].Messages[0].Text != "Look" {
		l.Errorf("%+v", threads)
	}
	if d := call(l, api.ListDecisions, at(a, 0)).Items[0]; d.Answer == nil || d.Answer.Wording.Question != "Which?" {
		l.Errorf("%+v", d)
	}
	call(l, api.Rollback, at(a, 1))
	l.expectVersions(a, 1, 4, 5)
	if out := l.expectWhole(); out.Versions != 3 {
		l.Errorf("%+v", out)
	}
	fresh, backup := newLab(l.T, ""), l.backup()
	call(fresh, api.Restore, api.RestoreInput{Upload: api.Upload{Body: strings.NewReader(backup), Length: int64(len(backup))}})
	fresh.expectVersions(a, 1, 4, 5)
	fresh.expectWhole()
}

func testKeep(l *lab) {
	var a api.Target
	for i := 1; i <= 6; i++ {
		a = l.publish(a.Artifact, fmt.Sprint("text ", i))
		if i == 2 {
			// Its pack also gets a small file that a later version needs.
			l.s.Publish(l, a.Artifact, "a.md", map[string]string{"a.md": "text 3, which is long", "b.txt": "text 6"})
			i++
		}
	}
	call(l, api.PinVersion, api.PinInput{Target: a, Version: 1})
	thread := call(l, api.AddComment, api.AddCommentInput{Target: a, Version: 2, Text: "Why?"})
	for _, dry := range []bool{true, false} {
		if out := call(l, api.KeepVersions, api.KeepInput{Target: a, Keep: 2, DryRun: dry}); !slices.Equal(out.Removed, []int{3, 4}) {
			l.Errorf("%+v", out)
		}
	}
	refused(l, artifact.CodeNotFound, api.PinVersion, api.PinInput{Target: a, Version: 3})
	call(l, api.GetVersion, at(a, 5))
	l.s.Publish(l, a.Artifact, "a.md", map[string]string{"a.md": "text 7, which is long", "b.txt": "kept"})
	refused(l, artifact.CodeNotFound, api.GetVersion, at(a, 5))
	l.expectVersions(a, 1, 2, 6, 7)
	if !call(l, api.GetVersion, at(a, 1)).Pinned || call(l, api.GetRetention, a).Keep != 2 {
		l.Error("the pin or the limit is not shown")
	}

	// These two count on bytes that are there, and so share the pack of version 7.
	for _, entry := range []string{"b.txt", "c.txt"} {
		in := testserver.Input("a.md", map[string]string{"a.md": "text 6", entry: "kept"})
		in.Artifact, in.Force, in.Blobs, in.Upload = a.Artifact, true, nil, api.Upload{}
		call(l, api.Publish, in)
	}
	call(l, api.UnpinVersion, api.PinInput{Target: a, Version: 1})
	call(l, api.DeleteComment, api.MessageInput{ThreadInput: api.ThreadInput{Target: a, Thread: thread.ID}, Message: thread.Messages[0].ID})
	if out := call(l, api.CollectGarbage, api.CollectInput{}); out.Versions != 2 || out.Rewritten != 1 || out.Packs != 0 {
		l.Errorf("%+v", out)
	}
	l.collectAll()
	if left := l.packsHolding("text"); len(left) != 1 || len(l.packsHolding("")) != 2 {
		l.Errorf("left: %v", l.packsHolding(""))
	}
	l.expectVersions(a, 8, 9)
	l.expectText(a, 8, "text 6")
	l.expectWhole()
}

func testKeepProject(l *lab) {
	var project api.Target
	sync := func(text string, source api.Source) {
		in := testserver.Input("", map[string]string{design.BundleJS: text})
		if in.Kind, in.Artifact, in.Force, in.Source = artifact.KindDesign, project.Artifact, true, &source; in.Artifact == "" {
			in.Key = "key"
		}
		project.Artifact = call(l, api.Publish, in).ID
	}
	for _, text := range []string{"1", "2", "3"} {
		sync(text, api.Source{Branch: "main", Default: true})
	}
	built := l.s.Publish(l, "", "a.md", page("text"), func(m *artifact.Manifest) { m.Design = artifact.Pin{Artifact: project.Artifact, Version: 1} })
	sync("4", api.Source{})
	call(l, api.KeepVersions, api.KeepInput{Target: project, Keep: 1})
	l.expectVersions(project, 1, 3, 4)
	if syncs := call(l, api.ListSyncs, api.ListVersionsInput{Target: project}).Items; len(syncs) != 3 {
		l.Errorf("%+v", syncs)
	}
	call(l, api.Purge, api.Target{Artifact: built.ID})
	sync("5", api.Source{Branch: "main", Default: true})
	l.expectVersions(project, 5)
}

// testLateCommits has writes that were checked before a purge reach the database after it.
func testLateCommits(l *lab) {
	a := l.publish("", "gone")
	l.publish(a.Artifact, "second")
	db := l.s.Core.Store
	old := assert.Must(db.Version(l.Context(), a.Artifact, 1))
	where := assert.Must(db.Locate(l.Context(), a.Artifact, old.Manifest.Files))[old.Manifest.Files[0].Digest]
	commit := store.Commit{Artifact: assert.Must(db.Artifact(l.Context(), a.Artifact)), Content: store.Encode(old.Manifest), Actor: l.s.Core.Owner}
	call(l, api.PurgeVersion, at(a, 1))
	if _, _, err := db.Commit(l.Context(), commit); !errors.Is(err, store.ErrFilesGone) {
		l.Errorf("a publish gave %v", err)
	}
	commit.Repeats = 1
	if _, _, err := db.Commit(l.Context(), commit); !errors.Is(err, store.ErrRemoved) {
		l.Errorf("a rollback gave %v", err)
	}
	if _, err := l.s.Core.Blobs.ReadOrMark(l.Context(), a.Artifact, old.Manifest.Files[0], where); !artifact.Is(err, artifact.CodeNotFound) {
		l.Errorf("a read gave %v", err)
	}
	_, _, err := db.ChangeThread(l.Context(), a.Artifact, artifact.NewID(), nil, func(t *api.Thread) error {
		t.Version, t.Origin.Quote, t.Messages = 1, "gone", []api.Message{{ID: artifact.NewID(), AuthorID: l.s.Core.Owner.User.ID, Text: "Look"}}
		return nil
	})
	if l.ok(err); l.rowsHold("gone") {
		l.Error("a comment brought the quote back")
	}
}

// testRemovalRace publishes files that come and go, sending only what is asked for, while packs are rewritten with no grace.
func testRemovalRace(l *lab) {
	a := l.publish("", "start")
	call(l, api.KeepVersions, api.KeepInput{Target: a, Keep: 2})
	stop, cancel := context.WithCancel(l.Context())
	var others sync.WaitGroup
	defer others.Wait()
	defer cancel()
	repeat := func(step func() error) {
		others.Go(func() {
			for stop.Err() == nil {
				if err := step(); err != nil {
					l.Error(err)
					return
				}
				time.Sleep(time.Millisecond)
			}
		})
	}
	for range 2 {
		repeat(func() error { return l.s.Core.Blobs.Cleanse(l.Context(), a.Artifact) })
	}
	repeat(func() error {
		out, err := client.Call(l.Context(), l.s.Client, api.CheckStorage, api.CheckInput{})
		if err == nil && !out.OK {
			err = fmt.Errorf("damaged: %+v", *out.Problems[0])
		}
		return err
	})
	random := rand.New(rand.NewPCG(5, 16))
	for range 15 {
		files := map[string]string{"a.md": fmt.Sprint("text ", random.IntN(4)), "b.txt": fmt.Sprint("more ", random.IntN(4))}
		in := testserver.Input("a.md", files)
		in.Artifact, in.Force = a.Artifact, true
		offer := in
		offer.Blobs, offer.Upload = nil, api.Upload{}
		if call(l, api.Publish, offer).Status == api.Incomplete {
			call(l, api.Publish, in)
		}
		l.expectText(a, 0, files["a.md"])
	}
	l.expectWhole()
}
