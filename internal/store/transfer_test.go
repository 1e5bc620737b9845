//go:build unix

package store

import (
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/testpg"
)

func TestATransferOfAllAndAPublishLockInOneOrder(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	f := &fixture{t: t, Store: assert.Must(OpenPostgres(ctx, testpg.Start(t).Database(t), artifact.StoragePatience))}
	defer f.Close()
	user := func(name string) artifact.User {
		return assert.Must(f.EnsureUser(ctx, artifact.User{ID: artifact.NewID(), Name: name}, false))
	}
	f.actor.User = user("leaver")
	heir, project, page := user("heir"), f.fresh(""), f.fresh("")
	project.ID, project.Kind, page.ID = strings.Repeat("a", len(page.ID)), artifact.KindDesign, strings.Repeat("b", len(page.ID))
	project, page = assert.Must(f.commit(project, "project", nil)), assert.Must(f.commit(page, "page", nil))

	// While the page is held, the publish and then the transfer queue up for it.
	gate := assert.Must(f.db.BeginTx(ctx, nil))
	defer gate.Rollback()
	assert.Must(gate.ExecContext(ctx, `SELECT 1 FROM artifacts WHERE id = $1 FOR UPDATE`, page.ID))
	queued := func(n int) {
		const waiting = `SELECT COUNT(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`
		for assert.Must(one(ctx, f.db, scanValue[int], waiting)) < n {
			time.Sleep(5 * time.Millisecond)
		}
	}
	var writes errgroup.Group
	writes.Go(func() error {
		pinned := &artifact.Manifest{Title: "page", Design: artifact.Pin{Artifact: project.ID, Version: 1}}
		_, _, err := f.Commit(ctx, Commit{Artifact: page, Content: Encode(pinned), Actor: f.actor})
		return err
	})
	queued(1)
	writes.Go(func() error {
		_, err := f.Transfer(ctx, "", f.actor.User.ID, heir)
		return err
	})
	queued(2)
	if err := gate.Rollback(); err != nil {
		t.Fatal(err)
	}
	if err := writes.Wait(); err != nil {
		t.Fatal(err)
	}
	if got, held := assert.Must(f.Artifact(ctx, page.ID)), assert.Must(f.usage(ctx, f.db, heir.ID)); got.Head != 2 || got.Owner.ID != heir.ID || held.Artifacts != 2 {
		t.Errorf("the page is %+v, and its heir holds %+v", got, held)
	}
}
