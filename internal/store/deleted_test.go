package store

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/assert"
)

func TestEmptyingTheLogWaitsForAnotherCheckpoint(t *testing.T) {
	t.Parallel()
	ctx, file := t.Context(), filepath.Join(t.TempDir(), "db")
	s := assert.Must(OpenSQLite(ctx, file))
	defer s.Close()
	// refused runs a checkpoint, and reports whether another was under way.
	refused := func(mode string) bool {
		var busy, logged, moved int
		if err := s.db.QueryRowContext(ctx, `PRAGMA wal_checkpoint(`+mode+`)`).Scan(&busy, &logged, &moved); err != nil {
			t.Error(err)
		}
		return logged < 0
	}

	// A full checkpoint lasts as long as a read that began before the last write.
	read := assert.Must(s.db.BeginTx(ctx, nil))
	defer read.Rollback()
	assert.Must(one(ctx, read, scanValue[int], `SELECT COUNT(*) FROM users`))
	assert.Must(s.EnsureUser(ctx, artifact.User{ID: artifact.NewID(), Name: "ann"}, false))
	var checkpoints errgroup.Group
	checkpoints.Go(func() error {
		for refused("FULL") {
			continue
		}
		return nil
	})
	for !refused("PASSIVE") {
		time.Sleep(time.Millisecond)
	}

	checkpoints.Go(func() error { return emptyLog(ctx, s.batcher.conn) })
	time.Sleep(100 * time.Millisecond) // for it to meet the other
	assert.OK(t, read.Rollback())
	assert.OK(t, checkpoints.Wait())
	if size := assert.Must(os.Stat(file + "-wal")).Size(); size != 0 {
		t.Errorf("the log still has %d bytes", size)
	}
}
