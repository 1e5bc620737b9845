package jobs

import (
	"context"
	"log/slog"
	"testing"
	"time"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/store"
	"github.com/offprint-dev/offprint/internal/testpg"
)

func TestNodes(t *testing.T) {
	database, log := testpg.Start(t).Database(t), slog.New(slog.NewTextHandler(t.Output(), nil))
	started := make(chan string, 10)
	node := func(name string) *Queue {
		s, err := store.OpenPostgres(t.Context(), database, artifact.StoragePatience)
		assert.OK(t, err)
		t.Cleanup(func() { assert.OK(t, s.Close()) })
		s.Listen(t.Context(), log)
		q := New(s, log)
		q.beatEvery = 20 * time.Millisecond
		Handle(q, "hang", Options{}, func(ctx context.Context, _ any) error {
			started <- name
			<-ctx.Done()
			return ctx.Err()
		})
		return q
	}
	a, b, idle := node("a"), node("b"), node("idle")

	// Both open River at once, for a job from a node that runs none.
	stops := map[string]func(){"a": a.Start(t.Context()), "b": b.Start(t.Context())}
	defer stops["a"]()
	defer stops["b"]()
	assert.OK(t, idle.store.Enqueue(t.Context(), "hang", nil))
	first := receive(t, started)

	// A node that starts, and frees a crashed node's job, leaves the live one's alone.
	stopLate := node("late").Start(t.Context())
	defer stopLate()
	awaitZero(t, a, `SELECT 3 - COUNT(*) FROM queue_nodes`)
	count(t, a, `INSERT INTO queue_nodes VALUES ('crashed', extract(epoch FROM now())::bigint) RETURNING 0`)
	count(t, a, `
		INSERT INTO river_job (args, kind, max_attempts, state, attempt, attempted_at, attempted_by)
		SELECT args, kind, max_attempts, state, attempt, attempted_at, '{crashed}' FROM river_job RETURNING 0`)
	count(t, a, `UPDATE queue_nodes SET seen_at = seen_at - 41 WHERE id = 'crashed' RETURNING 0`)
	receive(t, started)
	if n := count(t, a, `SELECT cardinality(attempted_by) FROM river_job WHERE state = 'running' ORDER BY id LIMIT 1`); n != 1 || len(started) != 0 {
		t.Fatalf("a live node's job was taken %d times", n)
	}

	stops[first]()
	if next := receive(t, started); next == first {
		t.Errorf("%s ran a job after it stopped", next)
	}
}
