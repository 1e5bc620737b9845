package store

import (
	"context"
	"database/sql"
	"slices"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/design"
)

// Grade gives each subject the same grade.
func (s *Store) Grade(ctx context.Context, id string, subjects []design.Subject, g design.Grade) error {
	return s.write(ctx, func(ctx context.Context, tx *tx) error {
		event := api.Event{Type: api.EventGrade, Artifact: id}
		if err := s.appendEvent(ctx, tx, &event); err != nil {
			return err
		}
		for _, subject := range subjects {
			_, err := exec(ctx, tx, `
				INSERT INTO grades (artifact_id, shot, seq, subject, accepted, note, user_id, agent, created_at)
				VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`,
				id, subject.ID, event.Seq, jsonColumn{subject}, g.Accepted, g.Note, g.Actor.User.ID, g.Actor.Agent, micros(event.Time))
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// Grades returns the latest grade that holds for each subject, or nil in its place.
func (s *Store) Grades(ctx context.Context, id string, subjects []design.Subject) ([]*design.Grade, error) {
	scan := func(rows *sql.Rows) (*design.Grade, error) {
		var g design.Grade
		return &g, rows.Scan(jsonColumn{&g.Subject}, &g.Accepted, &g.Note, &g.Actor.User.ID, &g.Actor.User.Name, &g.Actor.Agent, timeColumn{&g.Created})
	}
	grades := make([]*design.Grade, 0, len(subjects))
	for chunk := range slices.Chunk(subjects, rowsPerStatement) {
		args := []any{id}
		for _, subject := range chunk {
			args = append(args, subject.ID)
		}
		found, err := all(ctx, s.reader, scan, `
			SELECT g.subject, g.accepted, g.note, u.id, u.name, g.agent, g.created_at
			FROM grades g JOIN users u ON u.id = g.user_id
			WHERE g.artifact_id = $1 AND g.shot IN (`+placeholders(2, len(chunk))+`) ORDER BY g.seq DESC`, args...)
		if err != nil {
			return nil, err
		}
		for _, subject := range chunk {
			var latest *design.Grade
			if i := slices.IndexFunc(found, func(g *design.Grade) bool { return g.Subject.Same(subject) }); i >= 0 {
				latest = found[i]
			}
			grades = append(grades, latest)
		}
	}
	return grades, nil
}
