package store

import (
	"context"
	"database/sql"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
)

const selectTokens = `
	SELECT c.id, u.id, u.name, c.label, c.scope, c.agent, c.created_at, c.expires_at
	FROM credentials c JOIN users u ON u.id = c.user_id
	WHERE c.kind = 'token' AND c.revoked_at IS NULL`

func scanToken(rows *sql.Rows) (t api.TokenInfo, err error) {
	err = rows.Scan(&t.ID, &t.User.ID, &t.User.Name, &t.Label, &t.Scope, &t.Agent, timeColumn{&t.Created}, timeColumn{&t.Expires})
	return t, err
}

// Token describes a token that has not been revoked, even if it has expired or its user is disabled.
func (s *Store) Token(ctx context.Context, id string) (api.TokenInfo, error) {
	if !artifact.IsID(id) {
		return api.TokenInfo{}, ErrNotFound
	}
	return one(ctx, s.reader, scanToken, selectTokens+` AND c.id = $1`, id)
}

// Tokens lists such tokens of a user's, the newest first.
func (s *Store) Tokens(ctx context.Context, user string, after Position, limit int) ([]api.TokenInfo, error) {
	query, args := selectTokens+` AND c.user_id = $1`, []any{user, limit}
	if artifact.IsID(after.ID) {
		query, args = query+` AND (c.created_at, c.id) < ($3, $4)`, append(args, micros(after.Time), after.ID)
	}
	return all(ctx, s.reader, scanToken, query+` ORDER BY c.created_at DESC, c.id DESC LIMIT $2`, args...)
}
