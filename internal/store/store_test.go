//go:build unix

package store

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/testpg"
)

// opener opens one database, again on each call.
type opener func() (*Store, error)

// TestConformance runs every case on both engines.
func TestConformance(t *testing.T) {
	cases := map[string]func(*testing.T, *fixture){
		"commits are read back after reopening": testReopen,
		"one of many racers wins":               testRace,
		"names are unique until deleted":        testNames,
		"blobs belong to one artifact":          testBlobs,
		"lists page and search":                 testList,
		"a failed write leaves nothing":         testFailedWrite,
		"credentials":                           testCredentials,
		"newer data is refused":                 testNewerData,
		"nodes share certificates":              testCertificates,
		"proposals are charged and purged":      testProposals,
		"plugins' storage is linearizable":      testStorageIsLinearizable,
		"plugins' storage pages and fills":      testStoragePages,
		"old audit entries are erased":          testEraseAudit,
	}
	engines := map[string]func(*testing.T) func(*testing.T) opener{
		"sqlite": func(*testing.T) func(*testing.T) opener {
			return func(t *testing.T) opener {
				path := filepath.Join(t.TempDir(), "a b?#%.db")
				return func() (*Store, error) { return OpenSQLite(t.Context(), path) }
			}
		},
		"postgres": func(t *testing.T) func(*testing.T) opener {
			cluster := testpg.Start(t)
			return func(t *testing.T) opener {
				url := cluster.Database(t)
				return func() (*Store, error) { return OpenPostgres(t.Context(), url, artifact.StoragePatience) }
			}
		},
	}
	for engine, start := range engines {
		t.Run(engine, func(t *testing.T) {
			database := start(t)
			for name, run := range cases {
				t.Run(name, func(t *testing.T) {
					f := &fixture{t: t, open: database(t)}
					f.Store = assert.Must(f.open())
					t.Cleanup(func() { f.Close() })
					user := assert.Must(f.EnsureUser(t.Context(), artifact.User{ID: artifact.NewID(), Name: "Owner"}, true))
					f.actor = artifact.Actor{User: user, Credential: "c", Agent: true}
					run(t, f)
				})
			}
		})
	}
}

type fixture struct {
	*Store
	t     *testing.T
	open  opener
	actor artifact.Actor
}

func (f *fixture) fresh(name string) artifact.Artifact {
	return artifact.Artifact{ID: artifact.NewID(), Kind: artifact.KindPage, Name: name, Owner: f.actor.User}
}

func (f *fixture) commit(a artifact.Artifact, title string, pack *Pack) (artifact.Artifact, error) {
	file := artifact.File{Path: "a.md", Size: int64(len(title)), Type: artifact.TypeMarkdown, Digest: artifact.Sum([]byte(title))}
	m := &artifact.Manifest{Entry: "a.md", Title: title, Files: []artifact.File{file}}
	a, _, err := f.Commit(f.t.Context(), Commit{Artifact: a, Content: Encode(m), Pack: pack, Actor: f.actor})
	return a, err
}

func testReopen(t *testing.T, f *fixture) {
	ctx := t.Context()
	a := assert.Must(f.commit(assert.Must(f.commit(f.fresh(""), "one", nil)), "two", nil))
	before := assert.Must(f.Version(ctx, a.ID, 2))
	f.Close()
	f.Store = assert.Must(f.open())
	if got := assert.Must(f.Artifact(ctx, a.ID)); got != a || got.Head != 2 || got.Title != "two" {
		t.Errorf("artifact is %+v, want %+v", got, a)
	}
	if got := assert.Must(f.Version(ctx, a.ID, 2)); !reflect.DeepEqual(got, before) || got.Actor != f.actor {
		t.Errorf("version is %+v, want %+v", got, before)
	}
	if got := assert.Must(f.Versions(ctx, a.ID, 2, 10)); len(got) != 1 || got[0].Title != "one" {
		t.Errorf("versions before 2 are %+v", got)
	}
	if _, err := f.Version(ctx, a.ID, 1<<40); !errors.Is(err, ErrNotFound) || !artifact.Is(err, artifact.CodeNotFound) {
		t.Errorf("a missing version gave %v", err)
	}
}

func testRace(t *testing.T, f *fixture) {
	var woken atomic.Int32
	f.Hooks.Event = func(string) { woken.Add(1) }
	a := f.fresh("")
	for round := 1; round <= 3; round++ {
		var wins atomic.Int32
		var racers sync.WaitGroup
		for i := range 16 {
			racers.Go(func() {
				if _, err := f.commit(a, fmt.Sprint(round, i), nil); err == nil {
					wins.Add(1)
				} else if !errors.Is(err, ErrMoved) {
					t.Error(err)
				}
			})
		}
		racers.Wait()
		if a = assert.Must(f.Artifact(t.Context(), a.ID)); wins.Load() != 1 || a.Head != round {
			t.Fatalf("round %d: %d winners, head %d", round, wins.Load(), a.Head)
		}
	}
	events := assert.Must(f.Events(t.Context(), a.ID, 1, 10))
	if len(events) != 2 || events[0].Seq != 2 || events[1].Version != 3 || woken.Load() != 3 {
		t.Errorf("%d wake-ups, and after 1 the log has %+v", woken.Load(), events)
	}
}

func testNames(t *testing.T, f *fixture) {
	ctx := t.Context()
	a := assert.Must(f.commit(f.fresh("docs"), "one", nil))
	if _, err := f.commit(f.fresh("docs"), "twin", nil); !errors.Is(err, ErrMoved) {
		t.Errorf("a second artifact of one name gave %v", err)
	}
	if got := assert.Must(f.ArtifactByName(ctx, a.Owner.ID, "docs")); got != assert.Must(f.Artifact(ctx, a.ID)) {
		t.Errorf("by name: %+v", got)
	}
	if err := f.DeleteArtifact(ctx, a.ID); err != nil {
		t.Fatal(err)
	}
	if _, err := f.Artifact(ctx, a.ID); !errors.Is(err, ErrNotFound) {
		t.Errorf("a deleted artifact gave %v", err)
	}
	if _, err := f.commit(a, "late", nil); !errors.Is(err, ErrMoved) {
		t.Errorf("a commit after deletion gave %v", err)
	}
	if events := assert.Must(f.Events(ctx, a.ID, 1, 10)); len(events) != 1 || events[0].Type != api.EventDeleted {
		t.Errorf("the log ends with %+v", events)
	}
	assert.Must(f.commit(f.fresh("docs"), "again", nil))
}

func testBlobs(t *testing.T, f *fixture) {
	pack := &Pack{Name: "p"}
	var files []artifact.File
	for i := range 2*rowsPerStatement + 3 {
		files = append(files, artifact.File{Digest: artifact.Sum([]byte{byte(i)})})
		pack.Blobs = append(pack.Blobs, Location{files[i].Digest, "p", int64(i) << 31, 7})
	}
	a, other := assert.Must(f.commit(f.fresh(""), "a", pack)), assert.Must(f.commit(f.fresh(""), "b", nil))
	found := assert.Must(f.Locate(t.Context(), a.ID, append(files, artifact.File{})))
	if len(found) != len(files) || slices.ContainsFunc(pack.Blobs, func(l Location) bool { return found[l.Digest] != l }) {
		t.Errorf("found %v", found)
	}
	if found := assert.Must(f.Locate(t.Context(), other.ID, files)); len(found) != 0 {
		t.Errorf("another artifact holds %d of them", len(found))
	}
}

func testList(t *testing.T, f *fixture) {
	titles := []string{"Café plan", "100% sure", "100 sure", "snake_case", "ÉTÉ Report"}
	for _, title := range titles {
		assert.Must(f.commit(f.fresh(""), title, nil))
	}
	for query, want := range map[string]string{
		"": "ÉTÉ Report|snake_case|100 sure|100% sure|Café plan", "CAFE\u0301": "Café plan", "0%": "100% sure",
		"_": "snake_case", "report été": "ÉTÉ Report", "'; --\x00": "",
	} {
		var got []string
		filter := ArtifactFilter{User: f.actor.User.ID, Owned: true, Query: query, Limit: 2}
		for page := assert.Must(f.Artifacts(t.Context(), filter)); len(page) > 0; page = assert.Must(f.Artifacts(t.Context(), filter)) {
			for _, a := range page {
				got, filter.After = append(got, a.Title), Position{a.Updated, a.ID}
			}
		}
		if strings.Join(got, "|") != want {
			t.Errorf("%q found %q, want %q", query, got, want)
		}
	}
}

func testFailedWrite(t *testing.T, f *fixture) {
	refused := errors.New("refused")
	var writers sync.WaitGroup
	for i := range 40 {
		writers.Go(func() {
			want := []error{nil, refused}[i%2]
			err := f.write(t.Context(), func(ctx context.Context, tx *tx) error {
				assert.Must(exec(ctx, tx, `INSERT INTO settings (name, value) VALUES ($1, $2)`, fmt.Sprint(i), fmt.Sprint(want)))
				return want
			})
			if !errors.Is(err, want) {
				t.Errorf("write %d gave %v", i, err)
			}
		})
	}
	writers.Wait()
	if values := assert.Must(all(t.Context(), f.reader, scanValue[string], `SELECT value FROM settings`)); len(values) != 20 || slices.Contains(values, "refused") {
		t.Errorf("kept %q", values)
	}
}

func testCredentials(t *testing.T, f *fixture) {
	ctx := t.Context()
	c := Credential{Actor: f.actor, Kind: KindToken, Label: "ci", Expires: now().Add(time.Hour)}
	c.Actor.Admin = true
	if first, again := f.AddCredential(ctx, c, "secret"), f.AddCredential(ctx, c, "other"); first != nil || !errors.Is(again, ErrExists) {
		t.Fatalf("adding gave %v, then %v", first, again)
	}
	if got := assert.Must(f.CredentialBySecret(ctx, "secret")); got != c || got != assert.Must(f.Credential(ctx, "c")) {
		t.Errorf("got %+v, want %+v", got, c)
	}
	if hash := assert.Must(one(ctx, f.reader, scanValue[[]byte], `SELECT hash FROM credentials`)); strings.Contains(string(hash), "secret") {
		t.Error("the secret is stored")
	}
	if err := f.RevokeCredential(ctx, "c"); err != nil {
		t.Fatal(err)
	}
	if _, err := f.CredentialBySecret(ctx, "secret"); !errors.Is(err, ErrNotFound) {
		t.Errorf("a revoked credential gave %v", err)
	}
	if got := assert.Must(f.UserByName(ctx, "OWNER")); got != f.actor.User {
		t.Errorf("by name: %+v", got)
	}
}

func testNewerData(t *testing.T, f *fixture) {
	assert.Must(f.db.ExecContext(t.Context(), `INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, TRUE)`))
	if _, err := f.open(); err == nil || !strings.Contains(err.Error(), "format 9999") {
		t.Errorf("opening gave %v", err)
	}
}

func testEraseAudit(t *testing.T, f *fixture) {
	ctx, cutoff := t.Context(), now().Add(-time.Hour)
	assert.Must(exec(ctx, f.db, `
		WITH RECURSIVE n (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 2100)
		INSERT INTO audit (id, at, action, actor_key, credential, artifact, body) SELECT 'e' || i, CAST($1 AS BIGINT) - i, '', '', '', '', '{}' FROM n`, micros(cutoff)))
	erased, left := assert.Must(f.EraseAudit(ctx, cutoff)), assert.Must(f.Audit(ctx, api.ListAuditInput{}, Position{}, 10))
	if erased != 2100 || len(left) != 1 || !left[0].Time.Equal(cutoff) {
		t.Errorf("erased %d, and left %+v", erased, left)
	}
}
