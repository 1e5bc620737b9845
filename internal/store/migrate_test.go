//go:build unix

package store

import (
	"sync"
	"testing"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/testpg"
)

func TestNodesThatStartTogetherMigrateOnce(t *testing.T) {
	url := testpg.Start(t).Database(t)
	var starts sync.WaitGroup
	for range 4 {
		starts.Go(func() {
			s, err := OpenPostgres(t.Context(), url, artifact.StoragePatience)
			if err != nil {
				t.Error(err)
				return
			}
			defer s.Close()
			// No node comes up before the last migration is in, and none is in twice.
			var runs, distinct int
			err = s.db.QueryRowContext(t.Context(), `SELECT COUNT(*), COUNT(DISTINCT version_id) FROM goose_db_version WHERE version_id > 0`).Scan(&runs, &distinct)
			if want := len(assert.Must(loadMigrations(false))); err != nil || runs != want || distinct != want {
				t.Errorf("%d runs of %d migrations, of %d: %v", runs, distinct, want, err)
			}
		})
	}
	starts.Wait()
}
