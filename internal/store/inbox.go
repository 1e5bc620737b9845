package store

import (
	"context"
	"database/sql"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
)

const selectNotices = `
	SELECT n.id, n.kind, n.artifact_id, n.subject, u.id, u.name, n.agent, n.read_at IS NOT NULL, n.created_at
	FROM notices n JOIN users u ON u.id = n.actor_id`

func scanNotice(rows *sql.Rows) (n api.Notice, err error) {
	err = rows.Scan(&n.ID, &n.Kind, &n.Artifact, &n.Subject, &n.Actor.User.ID, &n.Actor.User.Name, &n.Actor.Agent, &n.Read, timeColumn{&n.Created})
	return n, err
}

// Notices lists a user's notices, the newest first, whether or not the user can still open their artifacts.
func (s *Store) Notices(ctx context.Context, user string, unread bool, after Position, limit int) ([]api.Notice, error) {
	query, args := selectNotices+` WHERE n.user_id = $1`, []any{user, limit}
	if unread {
		query += ` AND n.read_at IS NULL`
	}
	if artifact.IsID(after.ID) {
		query, args = query+` AND (n.created_at, n.id) < ($3, $4)`, append(args, micros(after.Time), after.ID)
	}
	return all(ctx, s.reader, scanNotice, query+` ORDER BY n.created_at DESC, n.id DESC LIMIT $2`, args...)
}

// NoticeToMail returns a notice and its reader, if that is a person with an account that is not disabled.
func (s *Store) NoticeToMail(ctx context.Context, id string) (n api.Notice, to artifact.User, err error) {
	to, err = one(ctx, s.reader, scanUser, `
		SELECT u.id, u.name FROM notices n JOIN users u ON u.id = n.user_id
		WHERE n.id = $1 AND u.kind = 'person' AND u.disabled_at IS NULL`, id)
	if err == nil {
		n, err = one(ctx, s.reader, scanNotice, selectNotices+` WHERE n.id = $1`, id)
	}
	return n, to, err
}

// UnreadNotices counts a user's unread notices for each artifact.
func (s *Store) UnreadNotices(ctx context.Context, user string) (map[string]int, error) {
	counts := map[string]int{}
	scan := func(rows *sql.Rows) (id string, err error) {
		var n int
		err = rows.Scan(&id, &n)
		counts[id] = n
		return id, err
	}
	_, err := all(ctx, s.reader, scan, `SELECT artifact_id, COUNT(*) FROM notices WHERE user_id = $1 AND read_at IS NULL GROUP BY artifact_id`, user)
	return counts, err
}

// MarkRead marks some or all of a user's notices as read.
func (s *Store) MarkRead(ctx context.Context, user string, in api.MarkReadInput) error {
	const mark = `UPDATE notices SET read_at = $2 WHERE user_id = $1 AND read_at IS NULL`
	return s.write(ctx, func(ctx context.Context, tx *tx) error {
		if in.All {
			_, err := exec(ctx, tx, mark, user, micros(now()))
			return err
		}
		for _, id := range in.Notices {
			if _, err := exec(ctx, tx, mark+` AND id = $3`, user, micros(now()), id); err != nil {
				return err
			}
		}
		return nil
	})
}
