package store

import (
	"context"
	"database/sql"
	"errors"
	"sync"
	"time"

	"github.com/offprint-dev/offprint/api"
)

// expiryRetry is the wait after a failed sweep.
const expiryRetry = 5 * time.Second

// ExpireLinks removes the links whose time is up, and from then on each one as
// its time comes. A request checks the time itself; this is what closes open
// sockets, and narrows the audience.
func (s *Store) ExpireLinks(ctx context.Context) error {
	scan := func(rows *sql.Rows) (l Link, err error) {
		err = rows.Scan(&l.ID, &l.Artifact, timeColumn{&l.Expires})
		return l, err
	}
	for {
		next, err := one(ctx, s.reader, scan, `SELECT id, artifact_id, expires_at FROM links WHERE expires_at IS NOT NULL ORDER BY expires_at LIMIT 1`)
		switch {
		case errors.Is(err, ErrNotFound):
			return nil
		case err != nil:
			return err
		case next.Expires.After(now()):
			s.expiry.soon(context.WithoutCancel(ctx), s, next.Expires)
			return nil
		}
		if err := s.write(ctx, func(ctx context.Context, tx *tx) error { return s.expire(ctx, tx, next) }); err != nil {
			return err
		}
	}
}

func (s *Store) expire(ctx context.Context, tx *tx, l Link) error {
	// Every node tries. The first to lock the artifact does it.
	if _, err := exec(ctx, tx, `UPDATE artifacts SET seq = seq WHERE id = $1`, l.Artifact); err != nil {
		return err
	}
	if left, err := one(ctx, tx, scanValue[int], `SELECT COUNT(*) FROM links WHERE id = $1`, l.ID); err != nil || left == 0 {
		return err
	}
	s.accessChanged(tx)
	// A deleted artifact's links expire too.
	if err := s.appendEvent(ctx, tx, &api.Event{Type: api.EventShare, Artifact: l.Artifact}); err != nil && !errors.Is(err, ErrNotFound) {
		return err
	}
	if err := removeLink(ctx, tx, l.Artifact, l.ID); err != nil {
		return err
	}
	return sumUpAudience(ctx, tx, l.Artifact)
}

// expiryTimer runs ExpireLinks at the earliest time that it has been given.
type expiryTimer struct {
	mu      sync.Mutex
	timer   *time.Timer
	due     time.Time
	stopped bool
}

func (e *expiryTimer) soon(ctx context.Context, s *Store, at time.Time) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.stopped || e.timer != nil && !at.Before(e.due) {
		return
	}
	if e.timer != nil {
		e.timer.Stop()
	}
	// A timer does not count the time that a laptop sleeps, so a long wait is taken in steps.
	e.due, e.timer = at, time.AfterFunc(min(time.Until(at), time.Minute), func() {
		e.mu.Lock()
		e.timer = nil
		e.mu.Unlock()
		if s.ExpireLinks(ctx) != nil {
			e.soon(ctx, s, time.Now().Add(expiryRetry))
		}
	})
}

func (e *expiryTimer) stop() {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.stopped = true; e.timer != nil {
		e.timer.Stop()
	}
}
