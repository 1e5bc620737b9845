//go:build unix

package backups_test

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/backup"
	"github.com/offprint-dev/offprint/internal/service/sharing"
	"github.com/offprint-dev/offprint/internal/store"
	"github.com/offprint-dev/offprint/internal/testpg"
	"github.com/offprint-dev/offprint/internal/testserver"
)

var writeSample = flag.Bool("sample", false, "add a sample of the present format to testdata")

func TestDataMovesBetweenEngines(t *testing.T) {
	t.Parallel()
	laptop := start(t, "")
	f := laptop.fill()
	data := laptop.backup()
	wantEveryTableFilled(t, data)
	if *writeSample {
		r, err := backup.NewReader(bytes.NewReader(data))
		assert.OK(t, err)
		assert.OK(t, os.WriteFile(fmt.Sprintf("testdata/schema-%04d.backup", r.Header.Schema), data, 0o644))
	}

	company := start(t, testpg.Start(t).Database(t))
	ann, _ := company.User(t, "ann")
	if done := company.restore(data); done.Artifacts != 2 || done.Tokens != 2 || done.Links != 1 {
		t.Errorf("the restore says %+v", done)
	}
	company.wantFilled()
	must(company.as(ann), api.GetArtifact, api.VersionInput{Target: f.page})
	company.wantNothingOld(laptop, f)

	// What clients saw on one restored server is old on the next, from the same backup too.
	again := start(t, "")
	again.restore(data)
	again.wantFilled()
	again.wantNothingOld(company, f)

	back := start(t, "")
	moved := company.backup()
	back.restore(moved)
	before, after := rowCounts(t, moved), rowCounts(t, back.backup())
	before["events"] += 2 // the resets
	before["credentials"]++
	before["audit"]++ // the restore
	for table, n := range before {
		// Each server has its own settings, and a delivery may be logged at any time.
		if after[table] != n && table != "settings" && table != "deliveries" && !slices.Contains(store.UnrestoredTables(), table) {
			t.Errorf("%s had %d rows on Postgres, and has %d", table, n, after[table])
		}
	}
}

// wantNothingOld checks that what the other server gave out after the backup does not pass for current.
func (l *lab) wantNothingOld(other *lab, f filled) {
	t := l.t
	for _, token := range []string{f.token, other.Token} {
		old, err := client.New(l.URL, token)
		assert.OK(t, err)
		if _, err := client.Call(t.Context(), old, api.GetArtifact, api.VersionInput{Target: f.page}); !artifact.Is(err, artifact.CodeUnauthorized) {
			t.Errorf("an old token got %v", err)
		}
	}
	if _, err := sharing.NewDoor(l.Core).Admit(t.Context(), path.Base(f.link)); err == nil {
		t.Error("an old link still opens")
	}
	for _, id := range []string{"one", "later"} {
		seen := must(other, api.SetDocument, vote(f.page, id)).Revision
		if got := must(l, api.SetDocument, vote(f.page, id)).Revision; got <= seen {
			t.Errorf("%s is at revision %d, and a client has seen %d", id, got, seen)
		}
	}
	cursor := must(other, api.ListThreads, api.ListThreadsInput{Target: f.page}).Seq
	if threads := must(l, api.ListThreads, api.ListThreadsInput{Target: f.page, Since: &cursor}); len(threads.Items) != 2 || threads.Seq <= cursor {
		t.Errorf("after %d come %+v", cursor, threads)
	}
	if e := must(l, api.ListEvents, api.ListEventsInput{Target: f.page, Since: cursor}).Items[0]; e.Type != api.EventReset || e.Artifact != f.page.Artifact || e.Seq <= cursor {
		t.Errorf("after %d comes %+v", cursor, e)
	}
	thread := must(l, api.AddComment, api.AddCommentInput{Target: f.page, Text: "New"})
	if e := <-f.posts; e.Seq != thread.Seq {
		t.Errorf("the webhook got %+v, not event %d", e, thread.Seq)
	}
}

func TestSamplesOfEveryFormatAreRestored(t *testing.T) {
	t.Parallel()
	samples, err := filepath.Glob("testdata/*.backup")
	if len(samples) == 0 {
		t.Fatal("there are no samples", err)
	}
	var data []byte
	for _, sample := range samples {
		data, err = os.ReadFile(sample)
		assert.OK(t, err)
		l := start(t, "")
		l.restore(data)
		l.wantFilled()
	}
	wantEveryTableFilled(t, data)
}

func TestABackupIsOfOneMoment(t *testing.T) {
	t.Parallel()
	l := start(t, "")
	page := l.page("", "first")
	// This is more than the connection holds, so the server is still sending when the asset goes.
	l.Publish(t, "", "a.md", map[string]string{"a.md": "large", "a.bin": strings.Repeat("a", 12<<20)})
	asset := l.asset(page, "soon deleted")
	ctx, stop := context.WithCancel(t.Context())
	var writers sync.WaitGroup
	defer writers.Wait()
	defer stop()
	busy := make(chan struct{})
	writers.Go(func() {
		for n := 0; ctx.Err() == nil; n++ {
			if l.page(page.Artifact, fmt.Sprint(n)); n == 2 {
				close(busy)
			}
		}
	})
	<-busy
	download := must(l, api.Backup, api.None{})
	stop()
	writers.Wait()
	late := l.page("", "too late")
	must(l, api.DeleteAsset, asset)

	restored := start(t, "")
	restored.restore(l.read(download))
	head := must(restored, api.GetArtifact, api.VersionInput{Target: page}).Version
	versions := must(restored, api.ListVersions, api.ListVersionsInput{Target: page, Paging: api.Paging{Limit: 1000}}).Items
	events := must(restored, api.ListEvents, api.ListEventsInput{Target: page, Limit: 1000}).Items
	if head < 4 || len(versions) != head || len(events) != head+2 {
		t.Errorf("version %d has a history of %d, and %d events", head, len(versions), len(events))
	}
	if assets := must(restored, api.ListAssets, api.ListAssetsInput{Target: page}); assets.Usage.Count != len(assets.Items) {
		t.Errorf("the assets are %+v", assets)
	}
	if _, err := client.Call(t.Context(), restored.Client, api.GetArtifact, api.VersionInput{Target: late}); !artifact.Is(err, artifact.CodeNotFound) {
		t.Errorf("an artifact from after the snapshot gave %v", err)
	}
}

func TestARefusedBackupChangesNothing(t *testing.T) {
	t.Parallel()
	data, err := os.ReadFile("testdata/schema-0014.backup")
	assert.OK(t, err)
	var newer bytes.Buffer
	w, err := backup.NewWriter(&newer, backup.Header{Schema: 9999})
	assert.OK(t, err)
	assert.OK(t, w.End(nil))
	l := start(t, "")
	refuse := func(data []byte, want string) {
		t.Helper()
		_, err := client.Call(t.Context(), l.Client, api.Restore, api.RestoreInput{Upload: upload(data)})
		if !artifact.Is(err, artifact.CodeInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
	refuse(data[:len(data)-1], "cut short")
	refuse(data[:bytes.LastIndex(data, []byte("an asset"))+2], "cut short")
	refuse(bytes.Replace(data, []byte("an asset"), []byte("an asseT"), 1), "digests")
	refuse(bytes.Replace(data, []byte("backup 1"), []byte("backup 2"), 1), `format "2"`)
	refuse(newer.Bytes(), "format 9999")
	refuse(nil, "not a backup")
	if left, _ := filepath.Glob(filepath.Join(l.dir, "*", "*")); len(left) > 0 || len(must(l, api.ListUsers, api.ListUsersInput{}).Items) != 1 {
		t.Errorf("something was left: %v", left)
	}
	l.restore(data)
	refuse(data, "already holds artifacts")
	l.wantFilled()
}

func TestOnlyAWholeBackupIsSaved(t *testing.T) {
	t.Parallel()
	data, err := os.ReadFile("testdata/schema-0014.backup")
	assert.OK(t, err)
	dir := t.TempDir()
	file := filepath.Join(dir, "a.backup")
	save := func(data []byte) error {
		_, err := backup.Save(file, func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(data)), nil })
		return err
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 60 {
		at, flipped := random.IntN(len(data)), bytes.Clone(data)
		flipped[at] ^= 1 << random.IntN(8)
		if save(flipped) == nil || save(data[:at]) == nil {
			t.Fatalf("damage at %d went unnoticed", at)
		}
	}
	l := start(t, "")
	l.page("", "lost")
	assert.OK(t, os.RemoveAll(filepath.Join(l.dir, "packs")))
	if err := save(l.backup()); !artifact.Is(err, artifact.CodeCorrupt) {
		t.Errorf("a missing pack gave %v", err)
	}
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Fatalf("failures left %v", left)
	}
	assert.OK(t, save(data))
	if err := save(data); !artifact.Is(err, artifact.CodeInvalid) {
		t.Errorf("saving over a file gave %v", err)
	}
	info, err := os.Stat(file)
	if assert.OK(t, err); info.Mode().Perm() != 0o600 || info.Size() != int64(len(data)) {
		t.Errorf("the file has mode %v and %d bytes", info.Mode(), info.Size())
	}
}

func TestTheRestorerMayAlsoBeInTheBackup(t *testing.T) {
	t.Parallel()
	from := start(t, "")
	c, _ := from.User(t, "ann")
	for _, l := range []*lab{from, from.as(c)} {
		in := testserver.Input("a.md", map[string]string{"a.md": "text"})
		in.Name = "report"
		l.Share(t, must(l, api.Publish, in).ID, "bob", artifact.RoleViewer)
	}
	to := start(t, "")
	c, _ = to.User(t, "ann")
	ann := to.as(c)
	assert.OK(t, to.Core.Store.SetAdmins(t.Context(), []string{must(ann, api.WhoAmI, api.None{}).User.ID}))
	done := ann.restore(from.backup())
	if mine := must(ann, api.ListArtifacts, api.ListArtifactsInput{}).Items; len(mine) != 2 || len(done.Unnamed) != 1 {
		t.Errorf("ann has %+v after %+v", mine, done)
	}
}

func TestADisabledUserStaysSoOnAServerThatHasThem(t *testing.T) {
	t.Parallel()
	from := start(t, "")
	page := from.page("", "private")
	for _, name := range []string{"ann", "bob"} {
		from.Share(t, page.Artifact, name, artifact.RoleViewer)
		user, err := from.Core.Store.UserByName(t.Context(), name)
		assert.OK(t, err)
		assert.OK(t, from.Core.Store.SetDisabled(t.Context(), user.ID, true))
	}
	to := start(t, "")
	ann, _ := to.User(t, "ann")
	c, _ := to.User(t, "bob")
	bob := to.as(c)
	assert.OK(t, to.Core.Store.SetAdmins(t.Context(), []string{must(bob, api.WhoAmI, api.None{}).User.ID}))
	bob.restore(from.backup()) // which also checks that it did not lock bob out
	if _, err := client.Call(t.Context(), ann, api.GetArtifact, api.VersionInput{Target: page}); !artifact.Is(err, artifact.CodeUnauthorized) {
		t.Errorf("ann was disabled, and reading the page gave %v", err)
	}
}

func TestOlderDataIsMigrated(t *testing.T) {
	t.Parallel()
	data, err := os.ReadFile("testdata/schema-0014.backup")
	assert.OK(t, err)
	r, err := backup.NewReader(bytes.NewReader(data))
	assert.OK(t, err)
	// This is the sample, less what the migrations after the eleventh added.
	var older bytes.Buffer
	w, err := backup.NewWriter(&older, backup.Header{Schema: 11})
	assert.OK(t, err)
	for part, err := r.Next(); !errors.Is(err, io.EOF); part, err = r.Next() {
		if assert.OK(t, err); part.Kind == backup.KindPack {
			assert.OK(t, w.Write(part, r))
		} else if part.Name != "damage" {
			var rows store.EncodedRows
			assert.OK(t, r.JSON(&rows))
			kept := len(rows.Columns) - map[string]int{"artifacts": 2, "packs": 1}[part.Name]
			rows.Columns = rows.Columns[:kept]
			for i := range rows.Values {
				rows.Values[i] = rows.Values[i][:kept]
			}
			assert.OK(t, w.WriteJSON(part.Kind, part.Name, rows))
		}
	}
	assert.OK(t, w.End(nil))
	l := start(t, "")
	l.restore(older.Bytes())
	l.wantFilled()
}
