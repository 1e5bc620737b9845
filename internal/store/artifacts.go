package store

import (
	"context"
	"database/sql"
	"fmt"
	"strings"
	"time"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
)

const selectArtifacts = `
	SELECT a.id, a.kind, a.name, a.title, u.id, u.name, a.audience, a.everyone_role, a.open_history,
		a.head, a.seq, a.created_at, a.updated_at
	FROM artifacts a JOIN users u ON u.id = a.owner_id
	WHERE a.deleted_at IS NULL`

func scanArtifact(rows *sql.Rows) (a artifact.Artifact, err error) {
	err = rows.Scan(&a.ID, &a.Kind, &a.Name, &a.Title, &a.Owner.ID, &a.Owner.Name, &a.Audience, &a.Everyone, &a.OpenHistory,
		&a.Head, &a.Seq,
		timeColumn{&a.Created}, timeColumn{&a.Updated})
	return a, err
}

// Artifact returns an artifact that has not been deleted.
func (s *Store) Artifact(ctx context.Context, id string) (artifact.Artifact, error) {
	return s.artifacts.Get(ctx, id, func(ctx context.Context) (artifact.Artifact, error) {
		return one(ctx, s.reader, scanArtifact, selectArtifacts+` AND a.id = $1`, id)
	})
}

// ArtifactByName returns the owner's artifact of that name.
func (s *Store) ArtifactByName(ctx context.Context, owner, name string) (artifact.Artifact, error) {
	// The last condition is the partial index's, which a planner cannot infer from a parameter.
	return one(ctx, s.reader, scanArtifact, selectArtifacts+` AND a.owner_id = $1 AND a.name = $2 AND a.name <> ''`, owner, name)
}

// Position is a place in a list that is ordered by time, then id.
type Position struct {
	Time time.Time
	ID   string
}

// ArtifactFilter selects artifacts.
type ArtifactFilter struct {
	Owner string
	// Query holds words that the title or name must contain.
	Query string
	// After, unless zero, is the last artifact of the page before.
	After Position
	Limit int
}

const maxSearchWords = 10

// Artifacts lists artifacts, the last updated first.
func (s *Store) Artifacts(ctx context.Context, f ArtifactFilter) ([]artifact.Artifact, error) {
	query, args := selectArtifacts+` AND a.owner_id = $1`, []any{f.Owner, f.Limit}
	if f.After.ID != "" {
		query, args = query+` AND (a.updated_at, a.id) < ($3, $4)`, append(args, micros(f.After.Time), f.After.ID)
	}
	words := strings.Fields(fold(artifact.CleanTitle(f.Query)))
	escape := strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`)
	for _, word := range words[:min(len(words), maxSearchWords)] {
		args = append(args, "%"+escape.Replace(word)+"%")
		query += fmt.Sprintf(` AND a.search LIKE $%d ESCAPE '\'`, len(args))
	}
	return all(ctx, s.reader, scanArtifact, query+` ORDER BY a.updated_at DESC, a.id DESC LIMIT $2`, args...)
}

// fold makes text that people take for the same compare equal, which the engines' own LOWER would not agree on.
func fold(text string) string { return norm.NFC.String(cases.Fold().String(text)) }

// DeleteArtifact hides an artifact and frees its name. Its rows and packs stay.
func (s *Store) DeleteArtifact(ctx context.Context, id string) error {
	return s.write(ctx, func(ctx context.Context, tx *tx) error {
		if err := s.appendEvent(ctx, tx, &api.Event{Type: api.EventDeleted, Artifact: id}); err != nil {
			return err
		}
		_, err := exec(ctx, tx, `UPDATE artifacts SET deleted_at = $2 WHERE id = $1`, id, micros(now()))
		return err
	})
}
