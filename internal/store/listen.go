package store

import (
	"context"
	"log/slog"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/clock"
)

const (
	changesChannel = "offprint_changes"
	beatEvery      = time.Second
	// beatLasts bounds how far memory can be behind when a connection dies in silence.
	beatLasts = 5 * time.Second
)

// listener hears of every node's commits. It sends itself beats by the same way: notifications
// arrive in the order of their commits, so a beat proves that all before it have been heard.
type listener struct {
	began time.Time
	// until is the time since began up to which memory is trusted, or 0.
	until  atomic.Int64
	cancel context.CancelFunc
	tasks  sync.WaitGroup
}

func (l *listener) current() bool { return int64(time.Since(l.began)) < l.until.Load() }

func (l *listener) stop() {
	if l.cancel != nil {
		l.cancel()
		l.tasks.Wait()
	}
}

// notify has Postgres pass a transaction's changes on, if and when it commits.
func notify(ctx context.Context, t *tx) error {
	for _, c := range t.changes {
		if _, err := exec(ctx, t, `SELECT pg_notify($1, $2)`, changesChannel, c.String()); err != nil {
			return err
		}
	}
	return nil
}

// Listen follows other nodes' changes until the store is closed. It is called once, after Hooks is set.
func (s *Store) Listen(ctx context.Context, log *slog.Logger) {
	if s.IsSQLite() {
		return
	}
	l := &s.listener
	ctx, l.cancel = context.WithCancel(context.WithoutCancel(ctx))
	l.tasks.Go(func() { every(ctx, time.Minute, func() { _ = s.dropOldDrafts(ctx) }) }) // a failure is made up for next time
	l.tasks.Go(func() {
		every(ctx, beatEvery, func() {
			err := s.hear(ctx)
			if l.until.Store(0); ctx.Err() == nil {
				log.WarnContext(ctx, "cannot hear the other nodes; polling the database until that works", "error", err)
				s.catchUp(ctx)
			}
		})
	})
}

// every runs fn now, and then with pauses until ctx ends.
func every(ctx context.Context, pause time.Duration, fn func()) {
	for ctx.Err() == nil {
		fn()
		clock.Sleep(ctx, pause)
	}
}

// hear applies changes for as long as one connection lasts.
func (s *Store) hear(ctx context.Context) error {
	l, beats := &s.listener, "offprint_beat_"+artifact.NewID()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	soon, cancelSoon := context.WithTimeout(ctx, beatLasts)
	defer cancelSoon()
	conn, err := pgx.Connect(soon, s.dsn)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	if _, err := conn.Exec(soon, "LISTEN "+changesChannel+"; LISTEN "+pgx.Identifier{beats}.Sanitize()); err != nil {
		return err
	}
	s.catchUp(ctx)
	l.tasks.Go(func() {
		every(ctx, beatEvery, func() {
			until := time.Since(l.began) + beatLasts
			// A beat that is not sent is not heard, which is all that its failure means.
			_, _ = exec(ctx, s.db, `SELECT pg_notify($1, $2)`, beats, strconv.FormatInt(int64(until), 10))
		})
	})
	for {
		wait, cancelWait := context.WithTimeout(ctx, beatLasts)
		heard, err := conn.WaitForNotification(wait)
		cancelWait()
		switch {
		case err != nil:
			return err
		case heard.Channel == beats:
			until, _ := strconv.ParseInt(heard.Payload, 10, 64) // 0 trusts nothing
			l.until.Store(until)
		default:
			s.applyHeard(ctx, parseChange(heard.Payload))
		}
	}
}

// applyHeard is also given this node's own changes, since a commit whose answer was lost may land after its writer gave up.
func (s *Store) applyHeard(ctx context.Context, c change) {
	s.apply(c)
	if c.kind == changeAccess {
		// It may be a new link, which must expire even if the node that made it is gone.
		s.expiry.soon(context.WithoutCancel(ctx), s, time.Now())
	}
}

// catchUp does whatever any change that went unheard would have done.
func (s *Store) catchUp(ctx context.Context) {
	s.apply(change{kind: changePurge})
	s.applyHeard(ctx, change{kind: changeAccess})
	s.apply(change{kind: changeJobs})
	s.apply(change{kind: changePlugins})
	s.apply(change{kind: changeSettings})
	s.Hooks.Missed()
}
