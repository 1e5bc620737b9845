package store

import (
	"context"
	"database/sql"
	"time"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
)

const (
	draftLifetime = 10 * time.Minute
	draftsPerUser = 8
)

// SetPresence says that an editor has an artifact open for a while longer, or with 0 that they left. It returns the others.
func (s *Store) SetPresence(ctx context.Context, id string, own api.Editor, lifetime time.Duration) (others []api.Editor, err error) {
	scan := func(rows *sql.Rows) (e api.Editor, err error) {
		err = rows.Scan(jsonColumn{&e})
		return e, err
	}
	// On its own, so that two editors who come back at once do not each wait for the other's row.
	err = s.write(ctx, func(ctx context.Context, tx *tx) error {
		_, err := exec(ctx, tx, `DELETE FROM presence WHERE expires_at <= $1`, micros(now()))
		return err
	})
	if err != nil {
		return nil, err
	}
	err = s.write(ctx, func(ctx context.Context, tx *tx) error {
		_, err := exec(ctx, tx, `
			INSERT INTO presence (artifact_id, user_id, editor, expires_at) VALUES ($1, $2, $3, $4)
			ON CONFLICT (artifact_id, user_id) DO UPDATE SET editor = excluded.editor, expires_at = excluded.expires_at`,
			id, own.User.ID, jsonColumn{own}, micros(now().Add(lifetime)))
		return err
	})
	if err != nil {
		return nil, err
	}
	return all(ctx, s.reader, scan, `SELECT editor FROM presence WHERE artifact_id = $1 AND user_id <> $2 AND expires_at > $3`,
		id, own.User.ID, micros(now()))
}

// ShareDraft lets other nodes show a user's unsaved text for a while. SQLite has none, so there it stays off the disk.
func (s *Store) ShareDraft(ctx context.Context, id, user string, digest artifact.Digest, text []byte) error {
	if s.IsSQLite() {
		return nil
	}
	_, err := exec(ctx, s.db, `
		INSERT INTO drafts (user_id, artifact_id, digest, body, expires_at) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (artifact_id, digest, user_id) DO UPDATE SET expires_at = excluded.expires_at`,
		user, id, digest[:], text, micros(now().Add(draftLifetime)))
	if err == nil {
		_, err = exec(ctx, s.db, `
			DELETE FROM drafts WHERE user_id = $1
			AND expires_at <= (SELECT expires_at FROM drafts WHERE user_id = $1 ORDER BY expires_at DESC LIMIT 1 OFFSET $2)`, user, draftsPerUser)
	}
	return err
}

// Draft returns text that a node has shared.
func (s *Store) Draft(ctx context.Context, id string, digest artifact.Digest) ([]byte, error) {
	return one(ctx, s.reader, scanValue[[]byte], `SELECT body FROM drafts WHERE artifact_id = $1 AND digest = $2 AND expires_at > $3 LIMIT 1`,
		id, digest[:], micros(now()))
}

func (s *Store) dropOldDrafts(ctx context.Context) error {
	_, err := exec(ctx, s.db, `DELETE FROM drafts WHERE expires_at <= $1`, micros(now()))
	return err
}
