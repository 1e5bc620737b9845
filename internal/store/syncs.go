package store

import (
	"context"
	"database/sql"
	"math"

	"github.com/offprint-dev/offprint/api"
)

// Syncs lists up to limit syncs numbered below before, the newest first.
func (s *Store) Syncs(ctx context.Context, id string, before, limit int) ([]api.Sync, error) {
	scan := func(rows *sql.Rows) (sync api.Sync, err error) {
		err = rows.Scan(&sync.Number, &sync.Version, &sync.Commit, &sync.Branch, &sync.Default, timeColumn{&sync.Created})
		return sync, err
	}
	return all(ctx, s.reader, scan, `
		SELECT number, version, git_commit, branch, is_default, created_at FROM syncs
		WHERE artifact_id = $1 AND number < $2 ORDER BY number DESC LIMIT $3`, id, before, limit)
}

// ConfirmSync records that a source gives the head as it is, or gives ErrMoved.
func (s *Store) ConfirmSync(ctx context.Context, id string, head int, source api.Source) error {
	last, err := s.Syncs(ctx, id, math.MaxInt, 1)
	if err != nil || len(last) > 0 && last[0].Version == head && last[0].Source == source {
		return err
	}
	return s.write(ctx, func(ctx context.Context, tx *tx) error {
		held, err := exec(ctx, tx, `UPDATE artifacts SET head = head WHERE id = $1 AND head = $2 AND deleted_at IS NULL`, id, head)
		if err != nil {
			return err
		}
		if held == 0 {
			return ErrMoved
		}
		return insertSync(ctx, tx, id, head, source)
	})
}

// insertSync needs the artifact's row locked.
func insertSync(ctx context.Context, tx *tx, id string, version int, source api.Source) error {
	_, err := exec(ctx, tx, `
		INSERT INTO syncs (artifact_id, number, version, git_commit, branch, is_default, created_at)
		VALUES ($1, (SELECT COALESCE(MAX(number), 0) + 1 FROM syncs WHERE artifact_id = $1), $2, $3, $4, $5, $6)`,
		id, version, source.Commit, source.Branch, source.Default, micros(now()))
	return err
}
