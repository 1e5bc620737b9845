package store

import (
	"context"
	"database/sql"
	"slices"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
)

// Message returns one comment, or ErrNotFound.
func (s *Store) Message(ctx context.Context, id, thread, message string) (api.Message, error) {
	c, err := one(ctx, s.reader, scanComment, selectComments+`c.thread_id = $2 AND c.id = $3`, id, thread, message)
	return c.Message, err
}

// PluginMessage finds a plugin's comment in any thread, or gives ErrNotFound.
func (s *Store) PluginMessage(ctx context.Context, id, message string) (thread string, m api.Message, err error) {
	c, err := one(ctx, s.reader, scanComment, selectComments+`c.id = $2 AND c.plugin <> ''`, id, message)
	return c.thread, c.Message, err
}

// describeChange says in an event how a thread came to differ, if that was in one way.
func describeChange(e *api.Event, old, t api.Thread) {
	switch grown := len(t.Messages) - len(old.Messages); {
	case grown > 0:
		if m := t.Messages[len(t.Messages)-1]; !m.Imported {
			e.Change, e.Message, e.To = api.MessageAdded, m.ID, m.To
		}
	case t.Resolved && !old.Resolved:
		e.Change = api.ThreadResolved
	case old.Resolved && !t.Resolved:
		e.Change = api.ThreadReopened
	default:
		e.Change = api.MessageEdited
		if grown < 0 {
			e.Change = api.MessageDeleted
		}
		if i := slices.IndexFunc(old.Messages, func(m api.Message) bool { return !slices.Contains(t.Messages, m) }); i >= 0 {
			e.Message = old.Messages[i].ID
		}
	}
}

// Subscribe has a plugin sent the events after the latest. Repeating it changes only the types.
func (s *Store) Subscribe(ctx context.Context, plugin, id string, sub api.Subscription) error {
	return s.write(ctx, func(ctx context.Context, tx *tx) error {
		if err := lockArtifact(ctx, tx, id); err != nil {
			return err
		}
		others, err := one(ctx, tx, scanValue[int],
			`SELECT COUNT(*) FROM plugin_subscriptions WHERE artifact_id = $1 AND plugin = $2 AND thread <> $3`, id, plugin, sub.Thread)
		if err != nil {
			return err
		}
		if others >= api.MaxSubscriptions {
			return artifact.Errorf(artifact.CodeLimit, "a plugin can have at most %d subscriptions on an artifact", api.MaxSubscriptions).
				WithHint("Subscribe to the whole artifact instead.")
		}
		_, err = exec(ctx, tx, `
			INSERT INTO plugin_subscriptions (artifact_id, plugin, thread, types, since)
			VALUES ($1, $2, $3, $4, (SELECT seq FROM artifacts WHERE id = $1))
			ON CONFLICT (artifact_id, plugin, thread) DO UPDATE SET types = excluded.types`, id, plugin, sub.Thread, jsonColumn{sub.Events})
		return err
	})
}

// Unsubscribe ends a subscription, if there is one.
func (s *Store) Unsubscribe(ctx context.Context, plugin, id, thread string) error {
	return s.write(ctx, func(ctx context.Context, tx *tx) error {
		_, err := exec(ctx, tx, `DELETE FROM plugin_subscriptions WHERE artifact_id = $1 AND plugin = $2 AND thread = $3`, id, plugin, thread)
		return err
	})
}

const selectSubscriptions = `SELECT thread, types FROM plugin_subscriptions WHERE artifact_id = $1 AND plugin = $2 `

func scanSubscription(rows *sql.Rows) (sub api.Subscription, err error) {
	err = rows.Scan(&sub.Thread, jsonColumn{&sub.Events})
	return sub, err
}

// Subscriptions lists a plugin's subscriptions on an artifact.
func (s *Store) Subscriptions(ctx context.Context, plugin, id string) ([]api.Subscription, error) {
	return all(ctx, s.reader, scanSubscription, selectSubscriptions+`ORDER BY thread`, id, plugin)
}

// Subscribed reports whether one of a plugin's subscriptions covers an event.
func (s *Store) Subscribed(ctx context.Context, plugin string, e api.Event) (bool, error) {
	subs, err := all(ctx, s.reader, scanSubscription, selectSubscriptions+`AND thread IN ('', $3) AND since < $4`, e.Artifact, plugin, e.Thread, e.Seq)
	return slices.ContainsFunc(subs, func(sub api.Subscription) bool { return len(sub.Events) == 0 || slices.Contains(sub.Events, e.Type) }), err
}

// DropSubscriptions ends all of a plugin's subscriptions.
func (s *Store) DropSubscriptions(ctx context.Context, plugin string) error {
	return s.write(ctx, func(ctx context.Context, tx *tx) error {
		_, err := exec(ctx, tx, `DELETE FROM plugin_subscriptions WHERE plugin = $1`, plugin)
		return err
	})
}

// AsPlugin gives an actor, if its user is a plugin's account, that plugin's id and its role on every artifact.
func (s *Store) AsPlugin(ctx context.Context, who artifact.Actor) (artifact.Actor, error) {
	found, err := all(ctx, s.reader, scanPlugin, selectPlugins+` WHERE p.user_id = $1`, who.User.ID)
	return AmongPlugins(who, found), err
}

// AmongPlugins is AsPlugin for a caller who has already listed the plugins.
func AmongPlugins(who artifact.Actor, plugins []Plugin) artifact.Actor {
	for _, p := range plugins {
		if p.User.ID == who.User.ID {
			who.Plugin, who.Everywhere = p.ID, p.Role
		}
	}
	return who
}
