package store

import (
	"context"
	"database/sql"
	"time"

	"github.com/offprint-dev/offprint/artifact"
)

// Grant is a role that one user has on one artifact.
type Grant struct {
	Role artifact.Role
	// Expires is zero for never.
	Expires time.Time
}

type grantKey struct{ artifact, user string }

// Grants returns the roles that a user has by name or by link, expired ones too.
func (s *Store) Grants(ctx context.Context, id, user string) ([]Grant, error) {
	return s.grants.Get(ctx, grantKey{id, user}, func(ctx context.Context) ([]Grant, error) {
		scan := func(rows *sql.Rows) (g Grant, err error) {
			err = rows.Scan(&g.Role, timeColumn{&g.Expires})
			return g, err
		}
		return all(ctx, s.reader, scan, `SELECT role, expires_at FROM grants WHERE artifact_id = $1 AND user_id = $2`, id, user)
	})
}

// accessChanged is for every write that may take access away: by the time its
// caller hears of the commit, no request and no open socket goes by the old rules.
func (s *Store) accessChanged(tx *tx) {
	tx.afterCommit(func() {
		s.artifacts.Clear()
		s.grants.Clear()
		s.credentials.Clear()
		s.Hooks.AccessLost()
	})
}
