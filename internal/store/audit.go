package store

import (
	"context"
	"database/sql"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/offprint-dev/offprint/api"
)

// Trail is an entry of the audit log that waits for the change which it describes.
type Trail struct {
	entry   api.AuditEntry
	written atomic.Bool
}

type trailKey struct{}

// WithTrail has the first write under ctx that succeeds commit the entry as well,
// so that no crash leaves the change without its record.
func WithTrail(ctx context.Context, entry api.AuditEntry) (context.Context, *Trail) {
	t := &Trail{entry: entry}
	return context.WithValue(ctx, trailKey{}, t), t
}

// Written reports whether a change has been committed, and the entry with it.
func (t *Trail) Written() bool { return t.written.Load() }

// write is the only way to change the database. It runs fn atomically, and returns nil once that is durable.
func (s *Store) write(ctx context.Context, fn writeFunc) error {
	trail, ok := ctx.Value(trailKey{}).(*Trail)
	if !ok || trail.Written() {
		return s.transact(ctx, fn)
	}
	err := s.transact(ctx, func(ctx context.Context, tx *tx) error {
		if err := fn(ctx, tx); err != nil {
			return err
		}
		return putAudit(ctx, tx, trail.entry)
	})
	if err == nil {
		trail.written.Store(true)
	}
	return err
}

// EndTrail stores the entry as it is once its action is over.
func (s *Store) EndTrail(ctx context.Context, t *Trail, entry api.AuditEntry) error {
	t.written.Store(true)
	return s.transact(ctx, func(ctx context.Context, tx *tx) error { return putAudit(ctx, tx, entry) })
}

func putAudit(ctx context.Context, tx *tx, e api.AuditEntry) error {
	_, err := exec(ctx, tx, `
		INSERT INTO audit (id, at, action, actor_key, credential, artifact, body) VALUES ($1, $2, $3, $4, $5, $6, $7)
		ON CONFLICT (id) DO UPDATE SET artifact = excluded.artifact, body = excluded.body`,
		e.ID, micros(now()), e.Action, fold(e.User.Name), e.Credential, e.Artifact, jsonColumn{e})
	return err
}

// EraseAudit removes the entries from before a time, and counts them. It goes in batches, so that other writes get their turn.
func (s *Store) EraseAudit(ctx context.Context, before time.Time) (erased int, err error) {
	const batch = 1000
	for n := int64(batch); n == batch; erased += int(n) {
		if err := s.write(ctx, func(ctx context.Context, tx *tx) (err error) {
			n, err = exec(ctx, tx, `DELETE FROM audit WHERE id IN (SELECT id FROM audit WHERE at < $1 LIMIT $2)`, micros(before), batch)
			return err
		}); err != nil {
			return erased, err
		}
	}
	return erased, nil
}

// Audit lists the entries that match and come after a position, the newest first.
func (s *Store) Audit(ctx context.Context, in api.ListAuditInput, after Position, limit int) ([]api.AuditEntry, error) {
	conditions, args := []string{"TRUE"}, []any{limit}
	where := func(given bool, condition string, values ...any) {
		if !given {
			return
		}
		var numbers []any
		for _, v := range values {
			args = append(args, v)
			numbers = append(numbers, len(args))
		}
		conditions = append(conditions, fmt.Sprintf(condition, numbers...))
	}
	where(in.User != "", `actor_key = $%d`, fold(in.User))
	where(in.Credential != "", `credential = $%d`, in.Credential)
	where(in.Artifact != "", `artifact = $%d`, in.Artifact)
	where(in.Action != "", `substr(action || '.', 1, $%d) = $%d`, len(in.Action)+1, in.Action+".")
	where(!in.Since.IsZero(), `at >= $%d`, micros(in.Since))
	where(!in.Until.IsZero(), `at < $%d`, micros(in.Until))
	where(after.ID != "", `(at, id) < ($%d, $%d)`, micros(after.Time), after.ID)
	scan := func(rows *sql.Rows) (e api.AuditEntry, err error) {
		err = rows.Scan(jsonColumn{&e}, timeColumn{&e.Time})
		return e, err
	}
	return all(ctx, s.reader, scan, `SELECT body, at FROM audit WHERE `+strings.Join(conditions, " AND ")+` ORDER BY at DESC, id DESC LIMIT $1`, args...)
}
