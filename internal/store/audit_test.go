package store

import (
	"context"
	"errors"
	"path/filepath"
	"testing"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/internal/assert"
)

func TestAChangeAndItsAuditEntryCommitTogether(t *testing.T) {
	t.Parallel()
	s := assert.Must(OpenSQLite(t.Context(), filepath.Join(t.TempDir(), "db")))
	defer s.Close()
	entries := func() []api.AuditEntry {
		return assert.Must(s.Audit(t.Context(), api.ListAuditInput{}, Position{}, 10))
	}
	ctx, trail := WithTrail(t.Context(), api.AuditEntry{ID: "one", Outcome: api.OutcomeUnfinished})

	if s.write(ctx, func(context.Context, *tx) error { return errors.New("refused") }) == nil || trail.Written() || len(entries()) != 0 {
		t.Fatal("a write that failed left an entry")
	}
	assert.Must(exec(ctx, s.db, `CREATE TRIGGER refuse BEFORE INSERT ON audit BEGIN SELECT RAISE(ABORT, 'refused'); END`))
	if _, err := s.Setting(ctx, "colour", "red"); err == nil {
		t.Fatal("a change was made without its entry")
	}
	assert.Must(exec(ctx, s.db, `DROP TRIGGER refuse`))
	if got := assert.Must(s.Setting(ctx, "colour", "blue")); got != "blue" {
		t.Fatalf("the change without an entry left %q", got)
	}
	assert.Must(s.Setting(ctx, "size", "large"))
	if got := entries(); len(got) != 1 || got[0].Outcome != api.OutcomeUnfinished {
		t.Fatalf("before the action ended: %+v", got)
	}
	if err := s.EndTrail(ctx, trail, api.AuditEntry{ID: "one", Outcome: api.OutcomeOK}); err != nil {
		t.Fatal(err)
	}
	if got := entries(); len(got) != 1 || got[0].Outcome != api.OutcomeOK {
		t.Fatalf("after the action ended: %+v", got)
	}
}
