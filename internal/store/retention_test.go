//go:build unix

package store

import (
	"database/sql"
	"path/filepath"
	"testing"

	"github.com/pressly/goose/v3"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/testpg"
)

func TestPagesFromBeforeRetentionKeepTheirProject(t *testing.T) {
	for _, engine := range []struct {
		dialect     goose.Dialect
		driver, dsn string
	}{
		{goose.DialectSQLite3, "sqlite", filepath.Join(t.TempDir(), "db")},
		{goose.DialectPostgres, "pgx", testpg.Start(t).Database(t)},
	} {
		ctx, db := t.Context(), assert.Must(sql.Open(engine.driver, engine.dsn))
		t.Cleanup(func() { db.Close() })
		migrations := goose.WithGoMigrations(assert.Must(loadMigrations(engine.driver == "sqlite"))...)
		provider := assert.Must(goose.NewProvider(engine.dialect, db, nil, migrations, goose.WithDisableGlobalRegistry(true)))
		assert.Must(provider.UpTo(ctx, 14))
		assert.Must(exec(ctx, db, `INSERT INTO users (id, name, name_key, admin, created_at) VALUES ('u', 'u', 'u', FALSE, 0)`))
		assert.Must(exec(ctx, db, `
			INSERT INTO artifacts (id, kind, owner_id, name, title, search, head, seq, created_at, updated_at) VALUES ('a', 'page', 'u', '', '', '', 2, 0, 0, 0)`))
		pin := artifact.Pin{Artifact: artifact.NewID(), Version: 12}
		for i, m := range []artifact.Manifest{{Title: `"design":{é`}, {Title: "é", Design: pin}} {
			body, digest := m.Encode()
			assert.Must(exec(ctx, db, `INSERT INTO manifests VALUES ('a', $1, $2)`, digest[:], body))
			assert.Must(exec(ctx, db, `INSERT INTO versions VALUES ('a', $1, $2, '', 0, 0, '', 'u', '', FALSE, 0)`, i+1, digest[:]))
		}
		assert.Must(provider.Up(ctx))
		needing := assert.Must(all(ctx, db, scanValue[int], `SELECT number FROM versions WHERE needs_project = $1 AND needs_version = $2`, pin.Artifact, pin.Version))
		if len(needing) != 1 || needing[0] != 2 {
			t.Errorf("on %s, the project is needed by versions %v", engine.driver, needing)
		}
	}
}
