package store

import (
	"context"
	"database/sql"
	"time"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
)

// Link is a secret link that still works.
type Link struct {
	Grant
	ID, Artifact string
}

const selectLinks = `
	SELECT l.id, l.artifact_id, l.role, l.expires_at FROM links l JOIN artifacts a ON a.id = l.artifact_id
	WHERE a.deleted_at IS NULL AND (l.expires_at IS NULL OR l.expires_at > $1)`

func scanLink(rows *sql.Rows) (l Link, err error) {
	err = rows.Scan(&l.ID, &l.Artifact, &l.Role, timeColumn{&l.Expires})
	return l, err
}

// LinkBySecret finds the link that a secret belongs to.
func (s *Store) LinkBySecret(ctx context.Context, secret string) (Link, error) {
	hash := hashSecret(secret)
	return one(ctx, s.reader, scanLink, selectLinks+` AND l.hash = $2`, micros(now()), hash[:])
}

func (s *Store) links(ctx context.Context, id string) ([]api.Link, error) {
	scan := func(rows *sql.Rows) (l api.Link, err error) {
		err = rows.Scan(&l.ID, &l.Role, timeColumn{&l.Created}, timeColumn{&l.Expires}, &l.Visitors)
		return l, err
	}
	return all(ctx, s.reader, scan, `
		SELECT l.id, l.role, l.created_at, l.expires_at,
			(SELECT COUNT(*) FROM grants g WHERE g.artifact_id = l.artifact_id AND g.link_id = l.id)
		FROM links l WHERE l.artifact_id = $1 ORDER BY l.created_at`, id)
}

func addLink(ctx context.Context, tx *tx, l Link, secret string) error {
	count, err := one(ctx, tx, scanValue[int], `SELECT COUNT(*) FROM links WHERE artifact_id = $1`, l.Artifact)
	if err != nil {
		return err
	}
	if count >= maxLinks {
		return artifact.Errorf(artifact.CodeLimit, "an artifact can have at most %d secret links", maxLinks).
			WithHint("Remove one with `publisher share REF --link-id ID --remove`.")
	}
	hash := hashSecret(secret)
	_, err = exec(ctx, tx, `INSERT INTO links (id, artifact_id, hash, role, created_at, expires_at) VALUES ($1, $2, $3, $4, $5, $6)`,
		l.ID, l.Artifact, hash[:], string(l.Role), micros(now()), micros(l.Expires))
	return err
}

// removeLink also ends the access of everyone who came by the link.
func removeLink(ctx context.Context, tx *tx, id, link string) (err error) {
	var removed int64
	if artifact.IsID(link) {
		if removed, err = exec(ctx, tx, `DELETE FROM links WHERE artifact_id = $1 AND id = $2`, id, link); err != nil {
			return err
		}
	}
	if removed == 0 {
		return notShared("this artifact has no link with the id %.40q", link)
	}
	_, err = exec(ctx, tx, `DELETE FROM grants WHERE artifact_id = $1 AND link_id = $2`, id, link)
	return err
}

// FollowLink gives a user the link's role, or ErrNotFound if the link has just ended.
func (s *Store) FollowLink(ctx context.Context, l Link, user string) error {
	return s.write(ctx, func(ctx context.Context, tx *tx) error { return s.followLink(ctx, tx, l, user) })
}

func (s *Store) followLink(ctx context.Context, tx *tx, l Link, user string) error {
	// The lock keeps a removal from missing the new grant.
	if err := lockArtifact(ctx, tx, l.Artifact); err != nil {
		return err
	}
	if _, err := one(ctx, tx, scanLink, selectLinks+` AND l.id = $2`, micros(now()), l.ID); err != nil {
		return err
	}
	tx.announce(change{changeGrant, l.Artifact, user})
	_, err := putGrant(ctx, tx, l.Artifact, user, l.ID, l.Grant)
	return err
}

// AddGuest makes a guest who has followed the link, signed in with the secret until expires.
func (s *Store) AddGuest(ctx context.Context, l Link, secret string, expires time.Time) error {
	guest := artifact.Actor{User: artifact.User{ID: artifact.NewID()}, Credential: artifact.NewID(), Scope: artifact.ScopeWrite}
	return s.write(ctx, func(ctx context.Context, tx *tx) error {
		// No user's name starts with a space, so no name finds a guest, and a guest takes none.
		_, err := exec(ctx, tx, `INSERT INTO users (id, name, name_key, admin, kind, created_at) VALUES ($1, $2, $3, FALSE, 'guest', $4)`,
			guest.User.ID, artifact.UnnamedGuest, " "+guest.User.ID, micros(now()))
		if err != nil {
			return err
		}
		if err := addCredential(ctx, tx, Credential{Actor: guest, Kind: KindSignIn, Expires: expires}, secret); err != nil {
			return err
		}
		return s.followLink(ctx, tx, l, guest.User.ID)
	})
}

// NameGuest changes a guest's name.
func (s *Store) NameGuest(ctx context.Context, guest artifact.User) error {
	return s.write(ctx, func(ctx context.Context, tx *tx) error {
		tx.announce(change{kind: changeName})
		_, err := exec(ctx, tx, `UPDATE users SET name = $2 WHERE id = $1 AND kind = 'guest'`, guest.ID, guest.Name)
		return err
	})
}
