package store

import (
	"context"
	"database/sql"

	"github.com/offprint-dev/offprint/artifact"
)

func scanUser(rows *sql.Rows) (u artifact.User, err error) {
	err = rows.Scan(&u.ID, &u.Name)
	return u, err
}

// UserByName finds a user, in any letter case.
func (s *Store) UserByName(ctx context.Context, name string) (artifact.User, error) {
	return userByName(ctx, s.reader, name)
}

func userByName(ctx context.Context, q querier, name string) (artifact.User, error) {
	return one(ctx, q, scanUser, `SELECT id, name FROM users WHERE name_key = $1`, fold(name))
}

// User finds a user by id.
func (s *Store) User(ctx context.Context, id string) (artifact.User, error) {
	return one(ctx, s.reader, scanUser, `SELECT id, name FROM users WHERE id = $1`, id)
}

// EnsureUser adds a user, unless the id or the name is taken, and returns the one of that name.
func (s *Store) EnsureUser(ctx context.Context, u artifact.User, admin bool) (artifact.User, error) {
	err := s.write(ctx, func(ctx context.Context, tx *tx) error {
		_, err := exec(ctx, tx, `INSERT INTO users (id, name, name_key, admin, created_at) VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING`,
			u.ID, u.Name, fold(u.Name), admin, micros(now()))
		if err != nil {
			return err
		}
		u, err = userByName(ctx, tx, u.Name)
		return err
	})
	return u, err
}
