//go:build unix

package admin_test

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/store"
	"github.com/offprint-dev/offprint/internal/testserver"
)

func testHealing(l *lab) {
	a := l.publish("", "first")
	l.publish(a.Artifact, "second")
	call(l, api.Rollback, api.VersionInput{Target: a, Version: 1})
	offer := func() api.Published {
		return call(l, api.Publish, api.PublishInput{Artifact: a.Artifact, Force: true, Manifest: testserver.Input("a.md", page("first")).Manifest})
	}
	finders := []func(){
		func() { refused(l, artifact.CodeCorrupt, api.ReadFiles, reading(a, 1)) },
		func() {
			out := call(l, api.CheckStorage, api.CheckInput{})
			if out.OK || len(out.Problems) != 1 || out.Problems[0].Path != "a.md" || !slices.Equal(out.Problems[0].Versions, []int{1, 3}) {
				l.Fatalf("%+v", out)
			}
		},
	}
	for _, find := range finders {
		l.ok(os.WriteFile(l.holding("packs/*", "first")[0], []byte("firsT"), 0o600))
		find()
		if out := offer(); out.Status != api.Incomplete || len(out.Missing) != 1 {
			l.Errorf("the bytes were not asked for: %+v", out)
		}
		if out := l.s.Publish(l, a.Artifact, "a.md", page("first")); out.Status != api.Unchanged || out.Version != 3 {
			l.Errorf("%+v", out)
		}
		if out := offer(); out.Status != api.Unchanged {
			l.Errorf("the bytes were asked for again: %+v", out)
		}
		l.expectText(a, 1, "first")
		l.expectWhole()
	}
}

func testOtherDamage(l *lab) {
	a := l.publish("", "first")
	l.publish(a.Artifact, "second")
	asset := l.upload(a, "attached")
	in := testserver.Input("", map[string]string{"a.txt": "synced"})
	in.Kind, in.Key = artifact.KindDesign, "key"
	project := call(l, api.Publish, in).ID
	propose := func() {
		in := testserver.Input("", map[string]string{"a.txt": "proposed"})
		in.Kind, in.Artifact, in.Propose, in.Force = artifact.KindDesign, project, true, true
		call(l, api.Publish, in)
	}
	propose()
	if out := l.expectWhole(); out.Artifacts != 2 || out.Versions != 3 || out.Proposals != 1 || out.Assets != 1 {
		l.Errorf("%+v", out)
	}
	problems := func() []*api.Damage { return call(l, api.CheckStorage, api.CheckInput{}).Problems }

	l.ok(os.Remove(l.holding("packs/*", "proposed")[0]))
	if p := problems(); len(p) != 1 || p[0].Artifact != project || !slices.Equal(p[0].Proposals, []int{1}) {
		l.Fatalf("%+v", p)
	}
	propose()
	l.ok(os.Truncate(l.holding("packs/*", "attached")[0], 3))
	l.exec(`UPDATE manifests SET body = $2 WHERE artifact_id = $1`, a.Artifact, []byte("{}"))
	if p := problems(); len(p) != 3 || !slices.Equal(p[1].Versions, []int{2}) || p[2].Asset != asset.ID {
		l.Errorf("%+v", p)
	}
}

func testAbandoned(l *lab) {
	a := l.publish("", "live")
	in := testserver.Input("a.md", page("late"))
	pack := assert.Must(l.s.Core.Blobs.Write(l.Context(), in.Manifest.Files, in.Body))
	if out := call(l, api.CollectGarbage, api.CollectInput{}); out != (api.Collected{Waiting: 1}) {
		l.Errorf("within the grace period: %+v", out)
	}
	l.ok(os.WriteFile(filepath.Join(l.dir, "packs", artifact.NewID()+"."+artifact.NewID()+".pack"), []byte("another database's"), 0o600))
	for _, path := range l.holding("packs/*", "") {
		l.ok(os.Chtimes(path, daysAgo(2), daysAgo(2)))
	}
	if out := call(l, api.CollectGarbage, api.CollectInput{}); out != (api.Collected{Packs: 1, Bytes: 4, Foreign: 1}) || len(l.holding("packs/*", "")) != 2 {
		l.Errorf("after it: %+v", out)
	}
	head := assert.Must(l.s.Core.Store.Artifact(l.Context(), a.Artifact))
	_, _, err := l.s.Core.Store.Commit(l.Context(), store.Commit{Artifact: head, Content: store.Encode(in.Manifest), Pack: pack, Actor: l.s.Core.Owner})
	if !artifact.Is(err, artifact.CodeFailed) {
		l.Errorf("a late commit gave %v", err)
	}
	l.expectText(a, 0, "live")
}

func testDeleted(l *lab) {
	old, recent := l.furnish("bygone"), l.furnish("recent")
	before := l.rowsOf(recent)
	for a, days := range map[api.Target]int{old: 31, recent: 29} {
		call(l, api.DeleteArtifact, a)
		l.exec(`UPDATE artifacts SET deleted_at = $2 WHERE id = $1`, a.Artifact, daysAgo(days).UnixMicro())
	}
	if out := call(l, api.CollectGarbage, api.CollectInput{}); out != (api.Collected{Artifacts: 1, Waiting: 3}) {
		l.Errorf("%+v", out)
	}
	l.exec(`UPDATE packs SET dead_at = $1 WHERE dead_at IS NOT NULL`, daysAgo(2).UnixMicro())
	if out := call(l, api.CollectGarbage, api.CollectInput{}); out.Packs != 3 || len(l.holding("packs/*", "bygone")) > 0 {
		l.Errorf("%+v", out)
	}
	if rows := l.rowsOf(old); !maps.Equal(rows, map[string]int{"events": 1}) {
		l.Errorf("left: %v", rows)
	}
	refused(l, artifact.CodeNotFound, api.Undelete, old)
	call(l, api.Undelete, recent)
	if before["events"] += 2; !maps.Equal(l.rowsOf(recent), before) {
		l.Errorf("came back with %v of %v", l.rowsOf(recent), before)
	}
	l.expectWhole()
}

func testUndelete(l *lab) {
	named := func() api.Target {
		in := testserver.Input("a.md", page("text"))
		in.Name = "report"
		return api.Target{Artifact: call(l, api.Publish, in).ID}
	}
	a := named()
	refused(l, artifact.CodeNotFound, api.Undelete, a)
	call(l, api.DeleteArtifact, a)
	if out := call(l, api.Undelete, a); out.Name != "report" || out.DroppedName != "" {
		l.Errorf("%+v", out)
	}
	call(l, api.DeleteArtifact, a)
	b := named()
	call(l, api.DeleteArtifact, b)
	first := call(l, api.ListDeleted, api.Paging{Limit: 1})
	listed := slices.Concat(first.Items, call(l, api.ListDeleted, api.Paging{Cursor: first.NextCursor}).Items)
	if len(listed) != 2 || listed[0].ID != b.Artifact || listed[1].ID != a.Artifact {
		l.Errorf("%+v", listed)
	}
	other, _ := l.s.User(l, "other")
	if theirs := assert.Must(client.Call(l.Context(), other, api.ListDeleted, api.Paging{})); len(theirs.Items) > 0 {
		l.Errorf("another user sees %+v", theirs)
	}
	l.exec(`UPDATE artifacts SET seq = 100 WHERE id = $1`, b.Artifact) // as a restore leaves it
	call(l, api.Undelete, b)
	if log := call(l, api.ListEvents, api.ListEventsInput{Target: b}).Items; len(log) != 4 || log[1].Type != api.EventShare || log[2].Type != api.EventReset {
		l.Errorf("after a restore: %+v", log)
	}
	if out := call(l, api.Undelete, a); out.Name != "" || out.DroppedName != "report" {
		l.Errorf("%+v", out)
	}
	l.expectText(a, 0, "text")
	events := call(l, api.ListEvents, api.ListEventsInput{Target: a}).Items
	if len(events) != 5 || slices.ContainsFunc(events, func(e api.Event) bool { return e.Type == api.EventDeleted }) {
		l.Errorf("a watcher would stop in %+v", events)
	}
}

func testPurge(l *lab) {
	const secret = "hunter2secret"
	kept, live, deleted := l.furnish("kept"), l.furnish(secret), l.furnish(secret)
	call(l, api.DeleteArtifact, deleted)
	if l.s.Core.Store.IsSQLite() && len(l.holding("*", secret)) == 0 {
		l.Fatal("the search cannot see into the database")
	}
	var cleared atomic.Bool
	l.s.Core.Caches.Add(func() { cleared.Store(true) })
	for _, a := range []api.Target{live, deleted, live} {
		call(l, api.Purge, a)
		l.ok(l.s.Core.Store.SaveThumbnail(l.Context(), a.Artifact, 2, []byte(secret))) // as one that was being taken
		refused(l, artifact.CodeNotFound, api.ReadFiles, reading(a, 1))
		refused(l, artifact.CodeNotFound, api.Undelete, a)
		if rows := l.rowsOf(a); !maps.Equal(rows, map[string]int{"events": 1}) {
			l.Errorf("left: %v", rows)
		}
	}
	if !cleared.Load() {
		l.Error("the caches were not emptied")
	}
	if traces := slices.Concat(l.holding("*", secret), l.holding("*/*", secret), l.packsHolding(secret)); len(traces) > 0 {
		l.Errorf("traces in %v", traces)
	}
	l.publish(kept.Artifact, "goes on")
	l.expectText(kept, 1, "kept1")
	l.expectWhole()

	keyed := func() api.PublishInput {
		in := testserver.Input("a.md", page("text"))
		in.Key = "key"
		return in
	}
	call(l, api.Purge, api.Target{Artifact: call(l, api.Publish, keyed()).ID})
	refused(l, artifact.CodeNotFound, api.Publish, keyed()) // it would have the same id
}

// testRace collects with no grace at all, so that the collector goes for every upload under way.
func testRace(l *lab) {
	stop, cancel := context.WithCancel(l.Context())
	var collector, writers sync.WaitGroup
	var pause sync.RWMutex
	collector.Go(func() {
		for stop.Err() == nil {
			pause.Lock()
			if _, err := l.s.Core.Blobs.Collect(l.Context(), time.Now().Add(time.Hour)); err != nil {
				l.Error(err)
			}
			pause.Unlock()
		}
	})
	targets, acknowledged := make([]api.Target, 3), make([]map[int]string, 3)
	for w := range targets {
		acknowledged[w] = map[int]string{}
		writers.Go(func() {
			random := rand.New(rand.NewPCG(5, uint64(w)))
			for tries := 0; len(acknowledged[w]) < 12; tries++ {
				text := fmt.Sprint("text ", random.IntN(10)) // often one that it has had before
				in := testserver.Input("a.md", page(text))
				if in.Artifact, in.Force = targets[w].Artifact, true; in.Artifact == "" {
					in.Key = artifact.NewID()
				}
				resume := func() {}
				if tries%5 == 4 { // so that the test ends, whoever is faster
					pause.RLock()
					resume = pause.RUnlock
				}
				out, err := client.Call(l.Context(), l.s.Client, api.Publish, in)
				resume()
				if err == nil {
					targets[w].Artifact, acknowledged[w][out.Version] = out.ID, text
				} else if !strings.Contains(err.Error(), "reclaimed") {
					l.Error(err)
					return
				}
			}
		})
	}
	writers.Wait()
	cancel()
	collector.Wait()
	for w, versions := range acknowledged {
		for number, text := range versions {
			l.expectText(targets[w], number, text)
		}
	}
	if out := l.expectWhole(); out.Versions != 36 {
		l.Errorf("%+v", out)
	}
}
