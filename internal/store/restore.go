package store

import (
	"context"
	"database/sql"
	"errors"
	"slices"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
)

// CheckEmpty refuses a database that has runs or artifacts, deleted ones included.
func (s *Store) CheckEmpty(ctx context.Context) error { return checkEmpty(ctx, s.reader) }

func checkEmpty(ctx context.Context, q querier) error {
	used, err := one(ctx, q, scanValue[bool], `SELECT EXISTS (SELECT 1 FROM artifacts) OR EXISTS (SELECT 1 FROM runs)`)
	if used {
		return artifact.Errorf(artifact.CodeInvalid, "this server already holds artifacts or runs, and a backup can be restored only into an empty one").
			WithHint("Nothing was changed. Deleted artifacts count too. Use a new OFFPRINT_HOME, or a server on a new database.")
	}
	return err
}

// Restore copies a stage into a database that has no artifacts, in one
// transaction. The user heir takes the place of the backup's owner.
func (s *Store) Restore(ctx context.Context, g *Stage, heir string) (done api.Restored, err error) {
	if err := g.endLoading(); err != nil {
		return done, err
	}
	if _, err := g.migrations.Up(ctx); err != nil {
		return done, err
	}
	staged, err := g.db.BeginTx(ctx, nil)
	if err != nil {
		return done, err
	}
	defer staged.Rollback()
	f := &fitting{tx: &tx{querier: &statements{on: staged}}}
	f.renamePacks(ctx)
	f.endAccess(ctx)
	f.stopRuns(ctx)
	f.dropFeed(ctx)
	if f.jump(ctx); f.err != nil {
		return done, f.err
	}
	err = s.write(ctx, func(ctx context.Context, tx *tx) error {
		perStatement := 1
		if !s.IsSQLite() {
			perStatement = rowsPerStatement // saves round trips
			if _, err := exec(ctx, tx, `LOCK TABLE artifacts, users IN SHARE ROW EXCLUSIVE MODE`); err != nil {
				return err
			}
		}
		if err := checkEmpty(ctx, tx); err != nil {
			return err
		}
		f.fitPlugins(ctx, tx)
		f.fitPluginState(ctx, tx)
		if f.mergeUsers(ctx, tx, heir); f.err != nil {
			return f.err
		}
		s.accessChanged(tx)
		err := eachRows(ctx, staged, func(rows Rows) error {
			onConflict := ""
			if slices.Contains([]string{"credentials", "identities", "audit"}, rows.Table) {
				onConflict = ` ON CONFLICT DO NOTHING` // the server's own stand
			}
			return insertRows(ctx, tx, rows, perStatement, onConflict)
		})
		if err != nil {
			return err
		}
		if err := fitFeed(ctx, tx); err != nil {
			return err
		}
		return recountAll(ctx, tx)
	})
	return f.done, err
}

// fitting changes a stage's rows for their new server. After a failure its steps do nothing.
type fitting struct {
	tx   *tx
	done api.Restored
	err  error
}

func (f *fitting) exec(ctx context.Context, query string, args ...any) (changed int64) {
	if f.err == nil {
		changed, f.err = exec(ctx, f.tx, query, args...)
	}
	return changed
}

func fittingList[T any](ctx context.Context, f *fitting, query string, args ...any) (values []T) {
	if f.err == nil {
		values, f.err = all(ctx, f.tx, scanValue[T], query, args...)
	}
	return values
}

// replace changes each value of a column that the table changes has under was.
// Where two rows become the same, such as one person's two grants, one stays.
func (f *fitting) replace(ctx context.Context, table, column, changes string) {
	f.exec(ctx, `UPDATE OR REPLACE `+table+` SET `+column+` = c.becomes FROM `+changes+` c WHERE c.was = `+table+`.`+column)
}

func (f *fitting) renamePacks(ctx context.Context) {
	if missing := fittingList[string](ctx, f, `SELECT pack FROM blobs EXCEPT SELECT was FROM renamed_packs LIMIT 1`); len(missing) > 0 {
		f.err = misfit("it lacks the pack %.60q", missing[0])
	}
	// These assets were deleted while the backup was being taken.
	if f.exec(ctx, `DELETE FROM assets WHERE pack NOT IN (SELECT was FROM renamed_packs)`) > 0 {
		f.exec(ctx, `UPDATE asset_usage SET (files, bytes) = (
			SELECT COUNT(*), COALESCE(SUM(size), 0) FROM assets a WHERE a.artifact_id = asset_usage.artifact_id)`)
	}
	f.exec(ctx, `DELETE FROM packs WHERE name NOT IN (SELECT was FROM renamed_packs)`)
	f.replace(ctx, "packs", "name", "renamed_packs")
	for _, table := range []string{"blobs", "assets", "damage"} {
		f.replace(ctx, table, "pack", "renamed_packs")
	}
}

// endAccess ends every secret, since a backup cannot know which were revoked after it.
func (f *fitting) endAccess(ctx context.Context) {
	at := micros(now())
	f.done.Tokens = f.exec(ctx, `UPDATE credentials SET revoked_at = $1 WHERE revoked_at IS NULL AND (expires_at IS NULL OR expires_at > $1)`, at)
	// With its hash gone, a home's owner token can be added afresh if that home comes to run this server.
	f.exec(ctx, `UPDATE credentials SET hash = randomblob(32), revoked_at = COALESCE(revoked_at, $1)`, at)
	f.exec(ctx, `UPDATE users SET admin = FALSE`)
	f.done.Links = f.exec(ctx, `DELETE FROM links`)
	f.exec(ctx, `DELETE FROM grants WHERE link_id <> ''`)
}

// jump moves every number that clients hold beyond any that they can have seen. It
// jumps to the time in microseconds, which outruns any log, and so also whatever was
// written after an earlier restore of the same backup. JavaScript can still count there.
func (f *fitting) jump(ctx context.Context) {
	const least = 1_000_000_000 // should the clock have gone back
	at := now()
	f.exec(ctx, `UPDATE artifacts SET reset_seq = MAX($1, seq + $2)`, micros(at), least)
	// Any thread may differ from what a client last saw, so each counts as changed.
	f.exec(ctx, `UPDATE threads SET seq = a.reset_seq + number FROM artifacts a WHERE a.id = artifact_id`)
	f.exec(ctx, `UPDATE documents SET revision = a.reset_seq FROM artifacts a WHERE a.id = artifact_id`)
	f.exec(ctx, `UPDATE artifacts SET seq = 1 + COALESCE((SELECT MAX(t.seq) FROM threads t WHERE t.artifact_id = artifacts.id), reset_seq)`)
	f.done.Artifacts = f.exec(ctx, `
		INSERT INTO events (artifact_id, seq, body)
		SELECT id, seq, json_set($1, '$.artifact', id, '$.seq', seq) FROM artifacts WHERE deleted_at IS NULL`,
		jsonColumn{api.Event{Type: api.EventReset, Time: at}})
	f.exec(ctx, `UPDATE webhooks SET done_seq = a.seq, due_seq = 0, failures = 0 FROM artifacts a WHERE a.id = artifact_id`)
}

// mergeUsers makes the backup's owner into heir, and each other user whom the server already has into that one.
func (f *fitting) mergeUsers(ctx context.Context, server querier, heir string) {
	const owner = `(SELECT value FROM settings WHERE name = 'owner')`
	f.exec(ctx, `CREATE TABLE merged_users (was TEXT PRIMARY KEY, becomes TEXT NOT NULL)`)
	f.exec(ctx, `INSERT INTO merged_users SELECT id, $1 FROM users WHERE id = `+owner, heir)
	scan := func(rows *sql.Rows) (none struct{}, err error) {
		var id, key string
		if err = rows.Scan(&id, &key); err == nil {
			f.exec(ctx, `INSERT OR IGNORE INTO merged_users SELECT id, $1 FROM users WHERE id = $1 OR name_key = $2`, id, key)
		}
		return none, err
	}
	_, err := all(ctx, server, scan, `SELECT id, name_key FROM users`)
	f.err = errors.Join(f.err, err)
	// Joining must not let a disabled user back in, nor lock out the heir or the server's owner.
	for _, id := range fittingList[string](ctx, f,
		`SELECT m.becomes FROM merged_users m JOIN users u ON u.id = m.was WHERE u.disabled_at IS NOT NULL AND m.becomes <> $1`, heir) {
		if f.err == nil {
			_, f.err = exec(ctx, server, `UPDATE users SET disabled_at = $2 WHERE id = $1 AND disabled_at IS NULL AND id NOT IN `+owner, id, micros(now()))
		}
	}
	f.done.Unnamed = fittingList[string](ctx, f, `SELECT name FROM artifacts WHERE id IN (`+namesakes+`) ORDER BY name`)
	f.exec(ctx, `UPDATE artifacts SET name = '' WHERE id IN (`+namesakes+`)`)
	// A backup must not add a way to sign in as one of the server's users.
	f.exec(ctx, `DELETE FROM identities WHERE user_id IN (SELECT was FROM merged_users)`)
	f.exec(ctx, `DELETE FROM users WHERE id IN (SELECT was FROM merged_users)`)
	tables, err := Tables()
	f.err = errors.Join(f.err, err)
	for _, table := range tables {
		// Ids are random, so in a column of other ids nothing matches.
		for _, column := range fittingList[string](ctx, f,
			`SELECT name FROM pragma_table_info($1) WHERE name GLOB '*_id' AND name <> 'artifact_id' OR name GLOB '*_by'`, table) {
			f.replace(ctx, table, column, "merged_users")
		}
	}
	f.exec(ctx, `DELETE FROM grants WHERE user_id = (SELECT owner_id FROM artifacts WHERE id = artifact_id)`)
	f.exec(ctx, `DELETE FROM settings`) // the server keeps its own key, owner and name
	for _, id := range fittingList[string](ctx, f, `SELECT id FROM artifacts WHERE audience IN ('link', 'people')`) {
		if f.err == nil {
			f.err = sumUpAudience(ctx, f.tx, id)
		}
	}
}

// namesakes selects the artifacts whose name a newer one will have under the same owner.
const namesakes = `
	SELECT id FROM (
		SELECT a.id, ROW_NUMBER() OVER (PARTITION BY m.becomes, a.name ORDER BY a.updated_at DESC, a.id) AS place
		FROM artifacts a JOIN merged_users m ON m.was = a.owner_id WHERE a.name <> '' AND a.deleted_at IS NULL
	) WHERE place > 1`
