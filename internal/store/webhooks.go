package store

import (
	"context"
	"database/sql"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
)

// JobWebhook is the kind of job that posts a webhook's events. Its arguments are a WebhookRun.
const JobWebhook = "webhook"

// keptDeliveries is the length of each webhook's log.
const keptDeliveries = 200

// WebhookRun lasts from an event that finds a webhook idle until it has caught up.
type WebhookRun struct {
	Webhook string `json:"webhook"`
	Due     int64  `json:"due"`
}

// Subscription is a webhook as its sender sees it.
type Subscription struct {
	api.Webhook
	Artifact string
	Secret   []byte
	// Done is the last event dealt with, and Failures counts the attempts at the next.
	Done     int64
	Failures int
	// Orphaned says that whoever added it is disabled, or no longer the owner.
	Orphaned bool
}

// AddWebhook subscribes to the events after the latest, on behalf of a user.
func (s *Store) AddWebhook(ctx context.Context, user string, w *Subscription) error {
	w.ID, w.Created = artifact.NewID(), now()
	return s.write(ctx, func(ctx context.Context, tx *tx) error {
		count, err := one(ctx, tx, scanValue[int],
			`UPDATE artifacts SET webhooks = webhooks + 1 WHERE id = $1 AND deleted_at IS NULL RETURNING webhooks`, w.Artifact)
		if err != nil {
			return err
		}
		if count > api.MaxWebhooks {
			return artifact.Errorf(artifact.CodeLimit, "an artifact can have at most %d webhooks", api.MaxWebhooks).
				WithHint("Remove one with `publisher webhook remove`.")
		}
		_, err = exec(ctx, tx, `
			INSERT INTO webhooks (id, artifact_id, user_id, url, secret, types, done_seq, due_seq, failures, attempts, created_at)
			VALUES ($1, $2, $3, $4, $5, $6, 0, 0, 0, 0, $7)`,
			w.ID, w.Artifact, user, w.URL, w.Secret, jsonColumn{w.Events}, micros(w.Created))
		return err
	})
}

// Webhooks lists an artifact's webhooks, the oldest first.
func (s *Store) Webhooks(ctx context.Context, id string) ([]api.Webhook, error) {
	scan := func(rows *sql.Rows) (w api.Webhook, err error) {
		err = rows.Scan(&w.ID, &w.URL, jsonColumn{&w.Events}, timeColumn{&w.Created}, jsonColumn{&w.Last})
		return w, err
	}
	return all(ctx, s.reader, scan, `
		SELECT w.id, w.url, w.types, w.created_at, d.body
		FROM webhooks w LEFT JOIN deliveries d ON d.webhook_id = w.id AND d.number = w.attempts
		WHERE w.artifact_id = $1 ORDER BY w.created_at, w.id`, id)
}

// RemoveWebhook deletes a webhook and its log.
func (s *Store) RemoveWebhook(ctx context.Context, id, webhook string) error {
	return s.write(ctx, func(ctx context.Context, tx *tx) error {
		if _, err := exec(ctx, tx, `UPDATE artifacts SET webhooks = webhooks - 1 WHERE id = $1`, id); err != nil {
			return err
		}
		_, err := one(ctx, tx, scanValue[string], `DELETE FROM webhooks WHERE artifact_id = $1 AND id = $2 RETURNING id`, id, webhook)
		return err
	})
}

// wakeWebhooks starts a run of each idle webhook that wants the event. One that is running will come to it.
func (s *Store) wakeWebhooks(ctx context.Context, tx *tx, e *api.Event) error {
	woken, err := all(ctx, tx, scanValue[string], `
		UPDATE webhooks SET due_seq = $2, done_seq = $3
		WHERE artifact_id = $1 AND due_seq = 0 AND (types = '[]' OR types LIKE $4) RETURNING id`,
		e.Artifact, e.Seq, e.Seq-1, `%"`+string(e.Type)+`"%`)
	if err != nil {
		return err
	}
	for _, id := range woken {
		if err := s.enqueue(ctx, tx, JobWebhook, WebhookRun{id, e.Seq}); err != nil {
			return err
		}
	}
	return nil
}

// Subscription returns a run's webhook, or ErrNotFound once the run is over or the webhook is gone.
func (s *Store) Subscription(ctx context.Context, run WebhookRun) (Subscription, error) {
	scan := func(rows *sql.Rows) (w Subscription, err error) {
		err = rows.Scan(&w.ID, &w.Artifact, &w.URL, &w.Secret, jsonColumn{&w.Events}, &w.Done, &w.Failures, &w.Orphaned)
		return w, err
	}
	return one(ctx, s.reader, scan, `
		SELECT w.id, w.artifact_id, w.url, w.secret, w.types, w.done_seq, w.failures, a.owner_id <> u.id OR u.disabled_at IS NOT NULL
		FROM webhooks w JOIN artifacts a ON a.id = w.artifact_id JOIN users u ON u.id = w.user_id
		WHERE w.id = $1 AND w.due_seq = $2`, run.Webhook, run.Due)
}

// LogDelivery records an attempt, and moves the webhook past its event unless that is to be tried again.
func (s *Store) LogDelivery(ctx context.Context, d api.Delivery) error {
	done, failures := d.Seq, 0
	if d.Outcome == api.Retrying {
		done, failures = d.Seq-1, d.Attempt
	}
	return s.write(ctx, func(ctx context.Context, tx *tx) error {
		number, err := one(ctx, tx, scanValue[int64],
			`UPDATE webhooks SET done_seq = $2, failures = $3, attempts = attempts + 1 WHERE id = $1 RETURNING attempts`, d.Webhook, done, failures)
		if err != nil {
			return err
		}
		if _, err := exec(ctx, tx, `DELETE FROM deliveries WHERE webhook_id = $1 AND number <= $2`, d.Webhook, number-keptDeliveries); err != nil {
			return err
		}
		_, err = exec(ctx, tx, `INSERT INTO deliveries (webhook_id, number, id, body, created_at) VALUES ($1, $2, $3, $4, $5)`,
			d.Webhook, number, d.ID, jsonColumn{d}, micros(d.Time))
		return err
	})
}

// SkipEvents moves a webhook past the events up to seq, and ends its run if there are none after them.
func (s *Store) SkipEvents(ctx context.Context, w Subscription, seq int64) error {
	return s.write(ctx, func(ctx context.Context, tx *tx) error {
		// With the artifact's row locked, an event either counts here or finds the webhook idle.
		latest, err := one(ctx, tx, scanValue[int64], `UPDATE artifacts SET seq = seq WHERE id = $1 RETURNING seq`, w.Artifact)
		if err != nil {
			return err
		}
		_, err = exec(ctx, tx, `UPDATE webhooks SET done_seq = $2, due_seq = CASE WHEN $3 THEN 0 ELSE due_seq END WHERE id = $1`,
			w.ID, seq, seq >= latest)
		return err
	})
}

// Deliveries lists the attempts of one of an artifact's webhooks, or with "" of them all, the newest first.
func (s *Store) Deliveries(ctx context.Context, id, webhook string, after Position, limit int) ([]api.Delivery, error) {
	query := `SELECT d.body FROM webhooks w JOIN deliveries d ON d.webhook_id = w.id WHERE w.artifact_id = $1 AND $2 IN ('', w.id)`
	args := []any{id, webhook, limit}
	if artifact.IsID(after.ID) {
		query, args = query+` AND (d.created_at, d.id) < ($4, $5)`, append(args, micros(after.Time), after.ID)
	}
	scan := func(rows *sql.Rows) (d api.Delivery, err error) {
		err = rows.Scan(jsonColumn{&d})
		return d, err
	}
	return all(ctx, s.reader, scan, query+` ORDER BY d.created_at DESC, d.id DESC LIMIT $3`, args...)
}
