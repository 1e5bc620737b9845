package store

import (
	"context"
	"database/sql"
	"time"

	"github.com/offprint-dev/offprint/api"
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
	return lookUp(ctx, s, s.grants, grantKey{id, user}, func(ctx context.Context) ([]Grant, error) {
		scan := func(rows *sql.Rows) (g Grant, err error) {
			err = rows.Scan(&g.Role, timeColumn{&g.Expires})
			return g, err
		}
		return all(ctx, s.reader, scan, `SELECT role, expires_at FROM grants WHERE artifact_id = $1 AND user_id = $2`, id, user)
	})
}

// NamedGrants returns what Grants would for each of the people whom an artifact is shared with by name.
func (s *Store) NamedGrants(ctx context.Context, id string) (map[string][]Grant, error) {
	byUser := map[string][]Grant{}
	scan := func(rows *sql.Rows) (g Grant, err error) {
		var user string
		err = rows.Scan(&user, &g.Role, timeColumn{&g.Expires})
		byUser[user] = append(byUser[user], g)
		return g, err
	}
	_, err := all(ctx, s.reader, scan, `
		SELECT user_id, role, expires_at FROM grants
		WHERE artifact_id = $1 AND user_id IN (SELECT user_id FROM grants WHERE artifact_id = $1 AND link_id = '')`, id)
	return byUser, err
}

// accessChanged is for every write that may take access away: by the time its
// caller hears of the commit, no request and no open socket goes by the old rules.
// Other nodes' pages and sockets follow as they hear of it.
func (*Store) accessChanged(tx *tx) { tx.announce(change{kind: changeAccess}) }

// Collaborators returns the owner, then the named people who have at least a role and are not disabled.
func (s *Store) Collaborators(ctx context.Context, id string, least artifact.Role) ([]artifact.User, error) {
	return collaborators(ctx, s.reader, id, least)
}

func collaborators(ctx context.Context, q querier, id string, least artifact.Role) ([]artifact.User, error) {
	people, err := all(ctx, q, scanPerson, `
		SELECT u.id, u.name, 'owner', FALSE, '' AS place FROM artifacts a JOIN users u ON u.id = a.owner_id WHERE a.id = $1
		UNION ALL
		SELECT u.id, u.name, g.role, FALSE, u.name_key FROM grants g JOIN users u ON u.id = g.user_id
		WHERE g.artifact_id = $1 AND g.link_id = '' AND u.disabled_at IS NULL
		ORDER BY place`, id)
	var users []artifact.User
	for i, p := range people {
		if p.Role.Includes(least) && (i == 0 || p.ID != people[0].ID) {
			users = append(users, p.User)
		}
	}
	return users, err
}

func scanPerson(rows *sql.Rows) (p api.Person, err error) {
	var place string
	err = rows.Scan(&p.ID, &p.Name, &p.Role, &p.Pending, &place)
	return p, err
}

// putGrant sets a user's role by name or, with a link's id, by that link. It reports whether that changed anything.
func putGrant(ctx context.Context, tx *tx, id, user, link string, g Grant) (bool, error) {
	changed, err := exec(ctx, tx, `
		INSERT INTO grants (artifact_id, user_id, link_id, role, expires_at, updated_at)
		VALUES ($1, $2, $3, $4, $5, (SELECT updated_at FROM artifacts WHERE id = $1))
		ON CONFLICT (artifact_id, user_id, link_id) DO UPDATE SET role = excluded.role WHERE grants.role <> excluded.role`,
		id, user, link, string(g.Role), micros(g.Expires))
	return changed > 0, err
}
