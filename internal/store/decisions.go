package store

import (
	"context"
	"database/sql"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
)

// answersKept is how far back a decision's history is read.
const answersKept = 20

// Answers returns the latest answers to a decision, the newest first.
func (s *Store) Answers(ctx context.Context, id, decision string) ([]api.Answer, error) {
	scan := func(rows *sql.Rows) (a api.Answer, err error) {
		err = rows.Scan(&a.Seq, &a.Version, jsonColumn{&a.Wording}, jsonColumn{&a.Choices}, jsonColumn{&a.Note},
			&a.By.ID, &a.By.Name, timeColumn{&a.At}, jsonColumn{&a.ReopenedBy}, timeColumn{&a.ReopenedAt})
		return a, err
	}
	return all(ctx, s.reader, scan, `
		SELECT a.seq, a.version, a.wording, a.choices, a.note, u.id, u.name, a.created_at, a.reopened_by, a.reopened_at
		FROM answers a JOIN users u ON u.id = a.user_id
		WHERE a.artifact_id = $1 AND a.decision = $2 ORDER BY a.seq DESC LIMIT $3`, id, decision, answersKept)
}

// AddAnswer records an answer. It gives ErrMoved unless the artifact's head is
// still a.Head, and the decision's latest answer still the one numbered after (0 for none).
func (s *Store) AddAnswer(ctx context.Context, a artifact.Artifact, decision string, after int64, answer api.Answer) error {
	return s.write(ctx, func(ctx context.Context, tx *tx) error {
		event := api.Event{Type: api.EventDecision, Artifact: a.ID, Decision: decision}
		if err := s.appendEvent(ctx, tx, &event); err != nil {
			return err
		}
		still, err := one(ctx, tx, scanValue[int64], `
			SELECT COUNT(*) FROM artifacts WHERE id = $1 AND head = $2
			AND NOT EXISTS (SELECT 1 FROM answers WHERE artifact_id = $1 AND decision = $3 AND seq > $4)`, a.ID, a.Head, decision, after)
		if err != nil {
			return err
		}
		if still == 0 {
			s.artifacts.Forget(a.ID) // the winner may not have got that far
			return ErrMoved
		}
		// As JSON a note may hold any character, which as text it could not on Postgres.
		_, err = exec(ctx, tx, `
			INSERT INTO answers (artifact_id, decision, seq, version, wording, choices, note, user_id, created_at)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`,
			a.ID, decision, event.Seq, answer.Version, jsonColumn{answer.Wording}, jsonColumn{answer.Choices}, jsonColumn{answer.Note},
			answer.By.ID, micros(event.Time))
		return err
	})
}

// ReopenAnswer withdraws the answer numbered seq, or gives ErrMoved if another has.
func (s *Store) ReopenAnswer(ctx context.Context, id, decision string, seq int64, actor artifact.Actor) error {
	return s.write(ctx, func(ctx context.Context, tx *tx) error {
		event := api.Event{Type: api.EventDecision, Artifact: id, Decision: decision}
		if err := s.appendEvent(ctx, tx, &event); err != nil {
			return err
		}
		changed, err := exec(ctx, tx, `
			UPDATE answers SET reopened_by = $4, reopened_at = $5
			WHERE artifact_id = $1 AND decision = $2 AND seq = $3 AND reopened_at IS NULL`,
			id, decision, seq, jsonColumn{artifact.Actor{User: actor.User, Agent: actor.Agent}}, micros(event.Time))
		if err != nil {
			return err
		}
		if changed == 0 {
			return ErrMoved
		}
		_, err = exec(ctx, tx, `DELETE FROM askings WHERE artifact_id = $1 AND decision = $2`, id, decision)
		return err
	})
}

// Ask gives each user one notice if any of the open decisions is new to them, and names the first such.
func (s *Store) Ask(ctx context.Context, id string, open []artifact.Decision, actor artifact.Actor, users []artifact.User) error {
	wordings := make([]string, len(open))
	for i, d := range open {
		wordings[i] = d.Digest().String()
	}
	return s.write(ctx, func(ctx context.Context, tx *tx) error {
		if err := lockArtifact(ctx, tx, id); err != nil {
			return err
		}
		for _, user := range users {
			told := false
			for i, d := range open {
				news, err := exec(ctx, tx, `
					INSERT INTO askings (artifact_id, decision, user_id, wording) VALUES ($1, $2, $3, $4)
					ON CONFLICT (artifact_id, decision, user_id) DO UPDATE SET wording = $4 WHERE askings.wording <> $4`,
					id, d.ID, user.ID, wordings[i])
				if err == nil && news > 0 && !told {
					told = true
					err = s.notify(ctx, tx, Notice{Kind: api.NoticeDecision, Artifact: id, Subject: d.ID, Actor: actor, Users: []string{user.ID}})
				}
				if err != nil {
					return err
				}
			}
		}
		return nil
	})
}
