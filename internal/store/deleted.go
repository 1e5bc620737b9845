package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
)

const isRestorable = `deleted_at IS NOT NULL AND erased_at IS NULL`

// DeletedArtifacts lists those of an owner that can be brought back, the last deleted first.
func (s *Store) DeletedArtifacts(ctx context.Context, owner string, after Position, limit int) ([]api.Deleted, error) {
	query, args := `SELECT id, title, name, head, deleted_at FROM artifacts WHERE owner_id = $1 AND `+isRestorable, []any{owner, limit}
	if artifact.IsID(after.ID) {
		query, args = query+` AND (deleted_at, id) < ($3, $4)`, append(args, micros(after.Time), after.ID)
	}
	scan := func(rows *sql.Rows) (d api.Deleted, err error) {
		err = rows.Scan(&d.ID, &d.Title, &d.Name, &d.Version, timeColumn{&d.Deleted})
		d.Kept = d.Deleted.AddDate(0, 0, api.KeptDays)
		return d, err
	}
	return all(ctx, s.reader, scan, query+` ORDER BY deleted_at DESC, id DESC LIMIT $2`, args...)
}

// Undelete brings back an owner's deleted artifact, or gives ErrNotFound. It returns its name if that had to be dropped.
func (s *Store) Undelete(ctx context.Context, owner, id string) (dropped string, err error) {
	err = s.write(ctx, func(ctx context.Context, tx *tx) error {
		var name, title string
		scan := func(rows *sql.Rows) (seq int64, err error) {
			err = rows.Scan(&seq, &name, &title)
			return seq, err
		}
		seq, err := one(ctx, tx, scan,
			`UPDATE artifacts SET seq = seq WHERE id = $1 AND owner_id = $2 AND `+isRestorable+` RETURNING seq, name, title`, id, owner)
		if err != nil {
			return err
		}
		taken, err := one(ctx, tx, scanValue[bool],
			`SELECT EXISTS (SELECT 1 FROM artifacts WHERE owner_id = $1 AND name = $2 AND name <> '' AND deleted_at IS NULL)`, owner, name)
		if err != nil {
			return err
		}
		if taken {
			dropped, name = name, ""
		}
		if err := s.revive(ctx, tx, owner, `UPDATE artifacts SET deleted_at = NULL, name = $2, search = $3 WHERE id = $1`, id, name, fold(title+" "+name)); err != nil {
			return err
		}
		if err := reopenLog(ctx, tx, id, seq); err != nil {
			return err
		}
		s.accessChanged(tx)
		return s.appendEvent(ctx, tx, &api.Event{Type: api.EventShare, Artifact: id})
	})
	return dropped, err
}

// reopenLog lets watchers read past a deletion, which becomes what it turned out to be: a change of access.
// seq is the artifact's, and is ahead of its log if it came from a backup while deleted.
func reopenLog(ctx context.Context, tx *tx, id string, seq int64) error {
	scan := func(rows *sql.Rows) (e api.Event, err error) {
		err = rows.Scan(jsonColumn{&e})
		return e, err
	}
	last, err := one(ctx, tx, scan, `SELECT body FROM events WHERE artifact_id = $1 ORDER BY seq DESC LIMIT 1`, id)
	if err != nil {
		return err
	}
	last.Type = api.EventShare
	_, err = exec(ctx, tx, `UPDATE events SET body = $3 WHERE artifact_id = $1 AND seq = $2`, id, last.Seq, jsonColumn{last})
	if err == nil && last.Seq < seq {
		reset := api.Event{Type: api.EventReset, Artifact: id, Seq: seq, Time: now()}
		_, err = exec(ctx, tx, `INSERT INTO events (artifact_id, seq, body) VALUES ($1, $2, $3)`, id, seq, jsonColumn{reset})
	}
	return err
}

// EraseDeleted erases the artifacts that were deleted before a time, each in a write of its own, and counts them.
func (s *Store) EraseDeleted(ctx context.Context, before time.Time) (erased int, err error) {
	ids, err := all(ctx, s.reader, scanValue[string], `SELECT id FROM artifacts WHERE `+isRestorable+` AND deleted_at < $1`, micros(before))
	if err != nil {
		return 0, err
	}
	for _, id := range ids {
		var held int64
		err := s.write(ctx, func(ctx context.Context, tx *tx) (err error) {
			// It may have been brought back since it was listed.
			held, err = exec(ctx, tx, `UPDATE artifacts SET seq = seq WHERE id = $1 AND `+isRestorable+` AND deleted_at < $2`, id, micros(before))
			if err != nil || held == 0 {
				return err
			}
			return s.erase(ctx, tx, id)
		})
		if err != nil {
			return erased, err
		}
		erased += int(held)
	}
	return erased, nil
}

// Erase erases an owner's artifact in any state, or gives ErrNotFound. Its packs are left dead.
func (s *Store) Erase(ctx context.Context, owner, id string) error {
	return s.write(ctx, func(ctx context.Context, tx *tx) error {
		if _, err := one(ctx, tx, scanValue[int64], `UPDATE artifacts SET seq = seq WHERE id = $1 AND owner_id = $2 RETURNING seq`, id, owner); err != nil {
			return err
		}
		if err := s.appendEvent(ctx, tx, &api.Event{Type: api.EventDeleted, Artifact: id}); err != nil && !errors.Is(err, ErrNotFound) {
			return err
		}
		s.accessChanged(tx)
		tx.announce(change{kind: changePurge})
		return s.erase(ctx, tx, id)
	})
}

// erase leaves of a locked artifact only a tombstone: a blank row, and the event that tells watchers to stop.
func (s *Store) erase(ctx context.Context, tx *tx, id string) error {
	// The schema names the tables, so that a new one cannot be forgotten.
	query := `SELECT table_name::text FROM information_schema.columns WHERE table_schema = current_schema() AND column_name = 'artifact_id'`
	if s.IsSQLite() {
		query = `SELECT t.name FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table' AND c.name = 'artifact_id'`
	}
	tables, err := all(ctx, tx, scanValue[string], query)
	if err != nil {
		return err
	}
	for _, table := range tables {
		statement, args := `DELETE FROM "`+table+`" WHERE artifact_id = $1`, []any{id}
		switch table {
		case "packs":
			statement, args = `UPDATE packs SET dead_at = $2 WHERE artifact_id = $1 AND dead_at IS NULL`, append(args, micros(now()))
		case "events":
			statement += ` AND seq < (SELECT MAX(seq) FROM events WHERE artifact_id = $1)`
		}
		if _, err := exec(ctx, tx, statement, args...); err != nil {
			return err
		}
	}
	return rebook(ctx, tx, `
		UPDATE artifacts SET stored = 0, name = '', title = '', search = '', audience = 'private', everyone_role = '', webhooks = 0,
			deleted_at = COALESCE(deleted_at, $2), erased_at = COALESCE(erased_at, $2)
		WHERE id = $1`, id, micros(now()))
}

// Scrub removes what deleted rows have left in SQLite's file and log. Writes wait meanwhile.
// It rebuilds the file, since secure_delete would miss the copies that earlier writes left in free space.
func (s *Store) Scrub(ctx context.Context) error {
	b := s.batcher
	if b == nil {
		return nil
	}
	b.turn.Lock()
	defer b.turn.Unlock()
	ctx = context.WithoutCancel(ctx) // the connection is every writer's
	if _, err := b.conn.ExecContext(ctx, `VACUUM`); err != nil {
		return failure(err)
	}
	return emptyLog(ctx, b.conn)
}

// emptyLog moves SQLite's log into its file, and cuts it to nothing.
func emptyLog(ctx context.Context, conn *sql.Conn) error {
	var busy, logged, moved int
	for end := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		if err := conn.QueryRowContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`).Scan(&busy, &logged, &moved); err != nil {
			return failure(err)
		}
		// SQLite waits for readers, but not for another checkpoint, which any job's commit starts on so long a log.
		// It then gives no count of what is logged.
		if busy == 0 || logged >= 0 || time.Now().After(end) {
			break
		}
	}
	if busy != 0 {
		return errors.New("a long read, such as a backup, still holds the database's log")
	}
	return nil
}
