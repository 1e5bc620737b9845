package store

import (
	"cmp"
	"context"
	"errors"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
)

// Limits on one artifact, which keep its Sharing to one answer.
const (
	maxPeople   = 1000
	maxLinks    = 100
	maxRequests = 1000
)

// Sharing returns who can open an artifact. It leaves the addresses to the caller.
func (s *Store) Sharing(ctx context.Context, id string) (out api.Sharing, err error) {
	a, err := s.Artifact(ctx, id)
	if err != nil {
		return out, err
	}
	out = api.Sharing{
		ID: id, Title: a.Title, Audience: a.Audience, Owner: a.Owner,
		Everyone: a.Everyone, Public: a.Audience == artifact.AudiencePublic, OpenHistory: a.OpenHistory,
	}
	out.People, err = all(ctx, s.reader, scanPerson, `
		SELECT u.id, u.name, g.role, NOT EXISTS (SELECT 1 FROM credentials c WHERE c.user_id = u.id), u.name_key
		FROM grants g JOIN users u ON u.id = g.user_id
		WHERE g.artifact_id = $1 AND g.link_id = '' AND u.id <> $2 ORDER BY u.name_key`, id, a.Owner.ID)
	if err != nil {
		return out, err
	}
	out.Requests, err = all(ctx, s.reader, scanPerson, `
		SELECT u.id, u.name, r.role, FALSE, u.name_key FROM access_requests r JOIN users u ON u.id = r.user_id
		WHERE r.artifact_id = $1 AND u.id <> $2 ORDER BY r.created_at`, id, a.Owner.ID)
	if err != nil {
		return out, err
	}
	out.Links, err = s.links(ctx, id)
	return out, err
}

// changeSharing runs change, then brings the audience in line with it and tells everyone.
func (s *Store) changeSharing(ctx context.Context, id string, change writeFunc) error {
	return s.write(ctx, func(ctx context.Context, tx *tx) error {
		// Before the event, so that the sockets which it wakes are already due for a check.
		s.accessChanged(tx)
		if err := s.appendEvent(ctx, tx, &api.Event{Type: api.EventShare, Artifact: id}); err != nil {
			return err
		}
		if err := change(ctx, tx); err != nil {
			return err
		}
		return sumUpAudience(ctx, tx, id)
	})
}

// sumUpAudience sets an artifact's audience to its widest circle. Being public is recorded nowhere else.
func sumUpAudience(ctx context.Context, tx *tx, id string) error {
	_, err := exec(ctx, tx, `
		UPDATE artifacts SET audience = CASE
			WHEN EXISTS (SELECT 1 FROM links WHERE artifact_id = $1) THEN 'link'
			WHEN everyone_role <> '' THEN 'everyone'
			WHEN EXISTS (SELECT 1 FROM grants WHERE artifact_id = $1 AND link_id = '' AND user_id <> artifacts.owner_id) THEN 'people'
			ELSE 'private' END
		WHERE id = $1 AND audience <> 'public'`, id)
	return err
}

// Share gives in.Role to all that in names, or to none of them. It adds the users who do not exist yet.
// If in asks for a link, that is stored under the hash of the secret.
func (s *Store) Share(ctx context.Context, actor artifact.Actor, in api.ShareInput, link Link, secret string) error {
	id := in.Artifact
	err := s.changeSharing(ctx, id, func(ctx context.Context, tx *tx) error {
		if err := s.addPeople(ctx, tx, actor, in); err != nil {
			return err
		}
		if in.Link {
			if err := addLink(ctx, tx, link, secret); err != nil {
				return err
			}
		}
		return execEach(ctx, tx,
			step{in.Everyone, `UPDATE artifacts SET everyone_role = $2 WHERE id = $1`, []any{id, string(cmp.Or(in.Role, artifact.RoleCommenter))}},
			step{in.Public, `UPDATE artifacts SET audience = 'public' WHERE id = $1`, []any{id}})
	})
	if err == nil && !link.Expires.IsZero() {
		s.expiry.soon(context.WithoutCancel(ctx), s, link.Expires)
	}
	return err
}

func (s *Store) addPeople(ctx context.Context, tx *tx, actor artifact.Actor, in api.ShareInput) error {
	notice := Notice{Kind: api.NoticeShare, Artifact: in.Artifact, Actor: actor}
	for _, name := range in.People {
		if err := checkNotAlias(ctx, tx, name); err != nil {
			return err
		}
		_, err := exec(ctx, tx, `INSERT INTO users (id, name, name_key, admin, created_at) VALUES ($1, $2, $3, FALSE, $4) ON CONFLICT DO NOTHING`,
			artifact.NewID(), name, fold(name), micros(now()))
		if err != nil {
			return err
		}
		user, err := userByName(ctx, tx, name)
		if err != nil {
			return err
		}
		if user.ID == actor.User.ID {
			return artifact.Errorf(artifact.CodeInvalid, "%q owns this artifact, and needs no other role", name)
		}
		role, err := roleToGive(ctx, tx, in, user.ID)
		if err != nil {
			return err
		}
		changed, err := putGrant(ctx, tx, in.Artifact, user.ID, "", Grant{Role: role})
		if err != nil {
			return err
		}
		if changed {
			notice.Users = append(notice.Users, user.ID)
		}
		if _, err := exec(ctx, tx, deleteRequest, in.Artifact, user.ID); err != nil {
			return err
		}
	}
	count, err := one(ctx, tx, scanValue[int], `SELECT COUNT(*) FROM grants WHERE artifact_id = $1 AND link_id = ''`, in.Artifact)
	if err != nil {
		return err
	}
	if count > maxPeople {
		return artifact.Errorf(artifact.CodeLimit, "an artifact can be shared with at most %d named people", maxPeople).
			WithHint("Share it with --everyone.")
	}
	return s.notify(ctx, tx, notice)
}

// roleToGive is the role asked for, else the one that the user has by name, else commenter.
// A viewer who has requested more becomes a commenter, since sharing answers the request.
func roleToGive(ctx context.Context, tx *tx, in api.ShareInput, user string) (artifact.Role, error) {
	if in.Role != "" {
		return in.Role, nil
	}
	held, err := one(ctx, tx, scanValue[artifact.Role], `
		SELECT role FROM grants WHERE artifact_id = $1 AND user_id = $2 AND link_id = ''
		AND (role <> 'viewer' OR NOT EXISTS (SELECT 1 FROM access_requests WHERE artifact_id = $1 AND user_id = $2))`, in.Artifact, user)
	if errors.Is(err, ErrNotFound) {
		return artifact.RoleCommenter, nil
	}
	return held, err
}

// Unshare ends the access of all that in names, or of none. A name or a link
// that has none is refused, since it is likely a slip for one that has.
func (s *Store) Unshare(ctx context.Context, in api.UnshareInput) error {
	id := []any{in.Artifact}
	return s.changeSharing(ctx, in.Artifact, func(ctx context.Context, tx *tx) error {
		for _, name := range in.People {
			if err := removePerson(ctx, tx, in.Artifact, name, deleteRequest, deleteGrants); err != nil {
				return err
			}
		}
		for _, name := range in.Requests {
			if err := removePerson(ctx, tx, in.Artifact, name, deleteRequest); err != nil {
				return err
			}
		}
		for _, link := range in.Links {
			if err := removeLink(ctx, tx, in.Artifact, link); err != nil {
				return err
			}
		}
		return execEach(ctx, tx,
			step{in.All, `DELETE FROM grants WHERE artifact_id = $1`, id},
			step{in.AllLinks, `DELETE FROM grants WHERE artifact_id = $1 AND link_id <> ''`, id},
			step{in.All || in.AllLinks, `DELETE FROM links WHERE artifact_id = $1`, id},
			step{in.All || in.Everyone, `UPDATE artifacts SET everyone_role = '' WHERE id = $1`, id},
			step{in.All || in.Public, `UPDATE artifacts SET audience = 'private' WHERE id = $1`, id})
	})
}

const (
	deleteRequest = `DELETE FROM access_requests WHERE artifact_id = $1 AND user_id = $2`
	deleteGrants  = `DELETE FROM grants WHERE artifact_id = $1 AND user_id = $2`
)

func removePerson(ctx context.Context, tx *tx, id, name string, deletions ...string) error {
	user, err := userByName(ctx, tx, name)
	if err != nil && !errors.Is(err, ErrNotFound) {
		return err
	}
	var removed int64
	for _, deletion := range deletions {
		n, err := exec(ctx, tx, deletion, id, user.ID)
		if err != nil {
			return err
		}
		removed += n
	}
	if removed == 0 {
		return notShared("this artifact is not shared with %.200q by name", name)
	}
	return nil
}

func notShared(format, what string) error {
	return artifact.Errorf(artifact.CodeNotFound, format, what).WithHint("Nothing was changed. `publisher share REF` lists who has access.")
}

// SetHistory says whether viewers and commenters can see earlier versions.
func (s *Store) SetHistory(ctx context.Context, id string, open bool) error {
	return s.changeSharing(ctx, id, func(ctx context.Context, tx *tx) error {
		_, err := exec(ctx, tx, `UPDATE artifacts SET open_history = $2 WHERE id = $1`, id, open)
		return err
	})
}

// RequestAccess records what role the actor wants. The owner is told once, until they have answered.
func (s *Store) RequestAccess(ctx context.Context, actor artifact.Actor, a artifact.Artifact, role artifact.Role) error {
	return s.write(ctx, func(ctx context.Context, tx *tx) error {
		if err := lockArtifact(ctx, tx, a.ID); err != nil {
			return err
		}
		repeated, err := exec(ctx, tx, `UPDATE access_requests SET role = $3 WHERE artifact_id = $1 AND user_id = $2`, a.ID, actor.User.ID, string(role))
		if err != nil || repeated > 0 {
			return err
		}
		waiting, err := one(ctx, tx, scanValue[int], `SELECT COUNT(*) FROM access_requests WHERE artifact_id = $1`, a.ID)
		if err != nil || waiting >= maxRequests { // a refusal would show that the artifact exists
			return err
		}
		_, err = exec(ctx, tx, `INSERT INTO access_requests (artifact_id, user_id, role, created_at) VALUES ($1, $2, $3, $4)`,
			a.ID, actor.User.ID, string(role), micros(now()))
		if err != nil {
			return err
		}
		if err := s.appendEvent(ctx, tx, &api.Event{Type: api.EventShare, Artifact: a.ID}); err != nil {
			return err
		}
		return s.notify(ctx, tx, Notice{Kind: api.NoticeRequest, Artifact: a.ID, Actor: actor, Users: []string{a.Owner.ID}})
	})
}
