package jobs

import (
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/store"
	"github.com/offprint-dev/offprint/internal/testpg"
)

func receive[T any](t *testing.T, from <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(time.Minute):
		t.Fatal("no job ran")
	}
	return value
}

func count(t *testing.T, q *Queue, query string) (n int) {
	t.Helper()
	db, err := q.store.OpenForQueue()
	assert.OK(t, err)
	defer db.Close()
	assert.OK(t, db.QueryRowContext(t.Context(), query).Scan(&n))
	return n
}

func awaitZero(t *testing.T, q *Queue, query string) {
	t.Helper()
	for start := time.Now(); count(t, q, query) != 0; time.Sleep(20 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			t.Fatalf("never zero: %s", query)
		}
	}
}

func TestQueue(t *testing.T) {
	cluster := testpg.Start(t)
	engines := map[string]func(*testing.T) (*store.Store, error){
		"sqlite": func(t *testing.T) (*store.Store, error) {
			return store.OpenSQLite(t.Context(), filepath.Join(t.TempDir(), "db"))
		},
		"postgres": func(t *testing.T) (*store.Store, error) {
			return store.OpenPostgres(t.Context(), cluster.Database(t), artifact.StoragePatience)
		},
	}
	for engine, open := range engines {
		for name, test := range map[string]func(*testing.T, *Queue){
			"backlog": testBacklog, "retry": testRetry, "rest": testRest, "stop": testStop,
		} {
			t.Run(engine+"/"+name, func(t *testing.T) {
				t.Parallel()
				s, err := open(t)
				assert.OK(t, err)
				defer s.Close()
				test(t, New(s, slog.New(slog.NewTextHandler(t.Output(), nil))))
			})
		}
	}
}

// Jobs that were committed while no queue ran all run, once each.
func testBacklog(t *testing.T, q *Queue) {
	const n = relayBatch + 5
	ran := make(chan int, 2*n)
	Handle(q, "note", Options{}, func(_ context.Context, i int) error { ran <- i; return nil })
	for i := range n {
		assert.OK(t, q.store.Enqueue(t.Context(), "note", i))
	}
	defer q.Start(t.Context())()
	seen := map[int]bool{}
	for range n {
		seen[receive(t, ran)] = true
	}
	if len(seen) != n {
		t.Errorf("%d different jobs ran, of %d", len(seen), n)
	}
}

func testRetry(t *testing.T, q *Queue) {
	ran := make(chan error, 10)
	Handle(q, "slow", Options{Timeout: 10 * time.Millisecond, Attempts: 2}, func(ctx context.Context, _ any) error {
		<-ctx.Done()
		ran <- ctx.Err()
		return ctx.Err()
	})
	defer q.Start(t.Context())()
	assert.OK(t, q.store.Enqueue(t.Context(), "slow", nil))
	first := receive(t, ran)
	awaitZero(t, q, `SELECT COUNT(*) FROM river_job WHERE state <> 'discarded'`)
	if len(ran) != 1 || !errors.Is(first, context.DeadlineExceeded) {
		t.Error("the job did not time out exactly twice")
	}
}

// River is stopped while nothing is due, and started again for a job that waited and for a new one.
func testRest(t *testing.T, q *Queue) {
	q.linger = 50 * time.Millisecond
	ran := make(chan int32, 10)
	var runs atomic.Int32
	Handle(q, "wait", Options{}, func(context.Context, any) error {
		n := runs.Add(1)
		if ran <- n; n == 1 {
			return Again(500 * time.Millisecond)
		}
		return nil
	})
	defer q.Start(t.Context())()
	assert.OK(t, q.store.Enqueue(t.Context(), "wait", nil))
	receive(t, ran)
	receive(t, ran)
	awaitZero(t, q, `SELECT COUNT(*) FROM river_job WHERE state <> 'completed'`)
	awaitZero(t, q, `SELECT COUNT(*) FROM river_leader`)
	assert.OK(t, q.store.Enqueue(t.Context(), "wait", nil))
	receive(t, ran)
}

// A job that a stop interrupts, or that a crash leaves marked as running, runs at the next start.
func testStop(t *testing.T, q *Queue) {
	started := make(chan bool, 10)
	Handle(q, "hang", Options{Attempts: 1}, func(ctx context.Context, _ any) error {
		started <- true
		<-ctx.Done()
		return ctx.Err()
	})
	assert.OK(t, q.store.Enqueue(t.Context(), "hang", nil))
	for _, crashed := range []bool{false, false, true} {
		if crashed {
			count(t, q, `UPDATE river_job SET state = 'running' RETURNING attempt`)
		}
		stop := q.Start(t.Context())
		receive(t, started)
		stop()
	}
}

func TestAQueueWithNoJobsLeavesNoTables(t *testing.T) {
	s, err := store.OpenSQLite(t.Context(), filepath.Join(t.TempDir(), "db"))
	assert.OK(t, err)
	defer s.Close()
	q := New(s, slog.New(slog.DiscardHandler))
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	_ = q.run(ctx) // it may report the deadline
	if n := count(t, q, `SELECT COUNT(*) FROM sqlite_master WHERE name LIKE 'river%'`); n != 0 {
		t.Errorf("River made %d tables and indexes", n)
	}
}
