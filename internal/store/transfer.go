package store

import (
	"context"
	"errors"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
)

// Transfer gives a new owner the artifact id or, with no id, all that belong to the user from.
func (s *Store) Transfer(ctx context.Context, id, from string, to artifact.User) (done api.Transferred, err error) {
	done = api.Transferred{Owner: to, Artifacts: []string{id}, Unnamed: []string{}}
	err = s.write(ctx, func(ctx context.Context, tx *tx) (err error) {
		s.accessChanged(tx)
		if id == "" {
			// They are locked in this order. Design projects come last, since a publish locks a page and then the project that it pins.
			done.Artifacts, err = all(ctx, tx, scanValue[string], `
				SELECT id FROM artifacts WHERE owner_id = $1 AND deleted_at IS NULL ORDER BY kind = $2, id`, from, string(artifact.KindDesign))
			if err != nil {
				return err
			}
		}
		moved := ledger{}
		for _, id := range done.Artifacts {
			dropped, err := s.transfer(ctx, tx, moved, id, to.ID)
			if err != nil {
				return err
			}
			if dropped != "" {
				done.Unnamed = append(done.Unnamed, dropped)
			}
		}
		return moved.post(ctx, tx)
	})
	return done, err
}

// transfer returns the artifact's name if it had to drop it.
func (s *Store) transfer(ctx context.Context, tx *tx, moved ledger, id, owner string) (dropped string, err error) {
	if err := s.appendEvent(ctx, tx, &api.Event{Type: api.EventShare, Artifact: id}); err != nil {
		return "", err
	}
	dropped, err = one(ctx, tx, scanValue[string], `
		SELECT name FROM artifacts
		WHERE owner_id = $2 AND id <> $1 AND name <> '' AND deleted_at IS NULL AND name = (SELECT name FROM artifacts WHERE id = $1)`, id, owner)
	if err != nil && !errors.Is(err, ErrNotFound) {
		return "", err
	}
	// An owner needs no grant, and with one would find the artifact among those shared with them.
	if _, err := exec(ctx, tx, `DELETE FROM grants WHERE artifact_id = $1 AND user_id = $2`, id, owner); err != nil {
		return "", err
	}
	err = moved.change(ctx, tx, `UPDATE artifacts SET owner_id = $2, name = CASE WHEN name = $3 THEN '' ELSE name END WHERE id = $1`, id, owner, dropped)
	if err != nil {
		return "", err
	}
	return dropped, sumUpAudience(ctx, tx, id)
}
