package store

import (
	"context"
	"database/sql"
	"time"

	"github.com/offprint-dev/offprint/api"
)

// Login is a request of the device flow.
type Login struct {
	api.LoginRequest
	Answered bool
	// Approver is the credential of the person who said yes.
	Approver string
}

func scanLogin(rows *sql.Rows) (l Login, err error) {
	var approver sql.NullString
	err = rows.Scan(jsonColumn{&l.LoginRequest}, &approver)
	l.Answered, l.Approver = approver.Valid, approver.String
	return l, err
}

// AddLogin stores a request until it expires, or gives ErrExists if its code is taken.
func (s *Store) AddLogin(ctx context.Context, r api.LoginRequest, secret string, expires time.Time) error {
	hash := hashSecret(secret)
	return s.write(ctx, func(ctx context.Context, tx *tx) error {
		if _, err := exec(ctx, tx, `DELETE FROM logins WHERE expires_at <= $1`, micros(now())); err != nil {
			return err
		}
		added, err := exec(ctx, tx, `INSERT INTO logins (code, hash, request, expires_at) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
			r.UserCode, hash[:], jsonColumn{r}, micros(expires))
		if err == nil && added == 0 {
			return ErrExists
		}
		return err
	})
}

// WaitingLogin finds an unanswered request.
func (s *Store) WaitingLogin(ctx context.Context, code string) (Login, error) {
	return one(ctx, s.reader, scanLogin, `SELECT request, approver FROM logins WHERE code = $1 AND approver IS NULL AND expires_at > $2`,
		code, micros(now()))
}

// AnswerLogin approves an unanswered request or, with no approver, denies it.
func (s *Store) AnswerLogin(ctx context.Context, code, approver string) error {
	return s.write(ctx, func(ctx context.Context, tx *tx) error {
		_, err := one(ctx, tx, scanValue[string],
			`UPDATE logins SET approver = $2 WHERE code = $1 AND approver IS NULL AND expires_at > $3 RETURNING code`, code, approver, micros(now()))
		return err
	})
}

// CollectLogin returns a request to the holder of its secret. One that has been answered is returned only once.
func (s *Store) CollectLogin(ctx context.Context, code, secret string) (Login, error) {
	hash := hashSecret(secret)
	l, err := one(ctx, s.reader, scanLogin, `SELECT request, approver FROM logins WHERE code = $1 AND hash = $2 AND expires_at > $3`,
		code, hash[:], micros(now()))
	if err != nil || !l.Answered {
		return l, err
	}
	return l, s.write(ctx, func(ctx context.Context, tx *tx) error {
		_, err := one(ctx, tx, scanValue[string], `DELETE FROM logins WHERE code = $1 AND hash = $2 RETURNING code`, code, hash[:])
		return err
	})
}
