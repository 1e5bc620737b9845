package store

import (
	"context"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
)

// JobMail is the kind of job that sends a notice by email. Its argument is the notice's id.
const JobMail = "mail"

// Notice is something that belongs in some users' inboxes.
type Notice struct {
	Kind     api.NoticeKind
	Artifact string
	// Subject is the thread or decision that it is about, if any.
	Subject string
	Actor   artifact.Actor
	// Users are ids. Someone is not told of their own action, but is of their agent's.
	Users []string
}

// notify files a notice in the transaction that causes it.
func (s *Store) notify(ctx context.Context, tx *tx, n Notice) error {
	told := map[string]bool{n.Actor.User.ID: !n.Actor.Agent}
	for _, user := range n.Users {
		if told[user] {
			continue
		}
		told[user] = true
		id := artifact.NewID()
		_, err := exec(ctx, tx, `
			INSERT INTO notices (id, user_id, kind, artifact_id, subject, actor_id, agent, created_at)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
			id, user, string(n.Kind), n.Artifact, n.Subject, n.Actor.User.ID, n.Actor.Agent, micros(now()))
		if err == nil && s.MailNotices {
			err = s.enqueue(ctx, tx, JobMail, id)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
