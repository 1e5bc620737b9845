package jobs

import (
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"
	"github.com/riverqueue/river/rivertype"

	"github.com/offprint-dev/offprint/internal/store"
)

const (
	workers    = 100
	relayBatch = 200
	stopTime   = 3 * time.Second
)

// Start runs jobs until stop is called, which interrupts those under way. They run again at the next start.
func (q *Queue) Start(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	done := make(chan struct{})
	go func() {
		defer close(done)
		for failures := 1; ctx.Err() == nil; failures++ {
			if err := q.run(ctx); err != nil && ctx.Err() == nil {
				q.log.ErrorContext(ctx, "the job queue failed, and will start again", "error", err)
				select {
				case <-time.After(Backoff(min(failures, 3))):
				case <-ctx.Done():
				}
			}
		}
	}()
	return func() {
		cancel()
		<-done
	}
}

// run has River, which polls, up only around the times that a job is due. A server that never had a job never opens it.
func (q *Queue) run(ctx context.Context) (err error) {
	if used, err := q.store.HasHadJobs(ctx); err != nil {
		return err
	} else if !used {
		select {
		case <-q.store.Queued():
		case <-ctx.Done():
			return nil
		}
	}
	db, err := q.store.OpenForQueue()
	if err != nil {
		return err
	}
	defer db.Close()
	client, err := q.open(ctx, db)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, halt(ctx, client)) }()
	for ctx.Err() == nil {
		if err := q.relay(ctx, db, client); err != nil {
			return err
		}
		alarm, err := q.adjust(ctx, client)
		if err != nil {
			return err
		}
		select {
		case <-q.store.Queued():
		case <-alarm:
		case <-ctx.Done():
		}
	}
	return nil
}

func (q *Queue) open(ctx context.Context, db *sql.DB) (*river.Client[*sql.Tx], error) {
	var driver riverdriver.Driver[*sql.Tx] = riverdatabasesql.New(db)
	if q.store.IsSQLite() {
		driver = riversqlite.New(db)
	}
	log := slog.New(troubleOnly{q.log.Handler(), ctx})
	migrator, err := rivermigrate.New(driver, &rivermigrate.Config{Logger: log})
	if err != nil {
		return nil, err
	}
	if _, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
		return nil, err
	}
	// A database has one server, so what is marked as running or leading now was cut short by a crash.
	for _, rescue := range []string{`UPDATE river_job SET state = 'available' WHERE state = 'running'`, `DELETE FROM river_leader`} {
		if _, err := db.ExecContext(ctx, rescue); err != nil {
			return nil, err
		}
	}
	kinds := river.NewWorkers()
	river.AddWorker(kinds, &worker{Queue: q, stopping: ctx})
	return river.NewClient(driver, &river.Config{
		Workers: kinds, Queues: map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: workers}},
		PollOnly: true, FetchCooldown: 20 * time.Millisecond, FetchPollInterval: 100 * time.Millisecond,
		// For a job whose end could not be recorded. One with a longer time-out of its own is left alone.
		RescueStuckJobsAfter:        river.JobTimeoutDefault + 10*time.Second,
		CompletedJobRetentionPeriod: time.Minute, ReindexerSchedule: river.NeverSchedule(), Logger: log,
	})
}

// relay moves the outbox into River's table. Both are in one database, so no job is lost or doubled on the way.
func (q *Queue) relay(ctx context.Context, db *sql.DB, client *river.Client[*sql.Tx]) error {
	for {
		if moved, err := q.relayBatch(ctx, db, client); err != nil || moved < relayBatch {
			return err
		}
	}
}

func (q *Queue) relayBatch(ctx context.Context, db *sql.DB, client *river.Client[*sql.Tx]) (int, error) {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return 0, err
	}
	defer tx.Rollback()
	taken, err := store.TakeJobs(ctx, tx, relayBatch)
	if err != nil || len(taken) == 0 {
		return 0, err
	}
	inserts := make([]river.InsertManyParams, len(taken))
	for i, j := range taken {
		inserts[i] = river.InsertManyParams{Args: task{j}, InsertOpts: &river.InsertOpts{MaxAttempts: q.handlers[j.Kind].Attempts}}
	}
	if _, err := client.InsertManyTx(ctx, tx, inserts); err != nil {
		return 0, err
	}
	return len(taken), tx.Commit()
}

// adjust starts River if a job is running or about to be due, and else stops it. The alarm says when to look again.
func (q *Queue) adjust(ctx context.Context, client *river.Client[*sql.Tx]) (alarm <-chan time.Time, err error) {
	next, err := client.JobList(ctx, river.NewJobListParams().First(1).OrderBy(river.JobListOrderByScheduledAt, river.SortOrderAsc).
		States(rivertype.JobStateAvailable, rivertype.JobStateRunning, rivertype.JobStateRetryable, rivertype.JobStateScheduled))
	if err != nil {
		return nil, err
	}
	if len(next.Jobs) == 0 {
		return nil, halt(ctx, client)
	}
	if wait := time.Until(next.Jobs[0].ScheduledAt) - q.linger; wait > 0 {
		return time.After(wait), halt(ctx, client)
	}
	// Starting it while it runs does nothing. It outlives ctx, to record how its jobs ended.
	return time.After(q.linger), client.Start(context.WithoutCancel(ctx))
}

func halt(ctx context.Context, client *river.Client[*sql.Tx]) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopTime)
	defer cancel()
	return client.StopAndCancel(ctx)
}

// troubleOnly drops River's account of its routine, and of the queries that a stop interrupts.
type troubleOnly struct {
	slog.Handler
	stopping context.Context
}

func (t troubleOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && t.stopping.Err() == nil && t.Handler.Enabled(ctx, level)
}
