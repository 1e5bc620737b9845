//go:build unix

package store

import (
	"path/filepath"
	"testing"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/assert"
)

func TestCommitCachesNoVersionThatChangedMeanwhile(t *testing.T) {
	ctx := t.Context()
	s, err := OpenSQLite(ctx, filepath.Join(t.TempDir(), "db"))
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	run := func(statement string) {
		t.Helper()
		db := assert.Must(s.OpenForQueue())
		defer db.Close()
		assert.Must(exec(ctx, db, statement))
	}
	run(`INSERT INTO users (id, name, name_key, admin, created_at) VALUES ('u', 'u', 'u', FALSE, 0)`)
	// This hook runs after the write, and before Commit returns.
	s.Hooks.Event = func(id string) {
		run(`DELETE FROM versions`)
		s.apply(change{changeVersion, id, "1"})
	}
	c := Commit{Artifact: artifact.Artifact{ID: artifact.NewID(), Kind: "page"}, Content: Encode(&artifact.Manifest{})}
	c.Artifact.Owner.ID, c.Actor.User.ID = "u", "u"
	if _, _, err := s.Commit(ctx, c); err != nil {
		t.Fatal(err)
	}
	if _, err := s.Version(ctx, c.Artifact.ID, 1); !artifact.Is(err, artifact.CodeNotFound) {
		t.Errorf("the removed version gives %v", err)
	}
}
