package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pressly/goose/v3"

	"github.com/offprint-dev/offprint/artifact"
)

// Stage is a scratch SQLite database that a backup is read into. There its
// rows go through the migrations that they lack and are fitted to their new
// server, whose own database is not touched until all of that has worked.
type Stage struct {
	db         *sql.DB
	migrations *goose.Provider
	// loading is the one transaction of all that is added, and adding runs its statements.
	loading *sql.Tx
	adding  *statements
}

// CheckSchema refuses data that is newer than this program.
func CheckSchema(schema int64) error {
	migrations, err := loadMigrations(true)
	if err != nil {
		return err
	}
	if known := migrations[len(migrations)-1].Version; schema > known {
		return artifact.Errorf(artifact.CodeInvalid, "the backup's data is in format %d, and this server knows formats up to %d", schema, known).
			WithHint("Nothing was changed. Run a newer release of Offprint on the server.")
	}
	return nil
}

// NewStage makes a database in a new file, with the tables as they were at a migration.
func NewStage(ctx context.Context, path string, schema int64) (_ *Stage, err error) {
	migrations, err := loadMigrations(true)
	if err != nil {
		return nil, err
	}
	dsn, err := sqliteDSN(path, "journal_mode(MEMORY)", "synchronous(OFF)")
	if err != nil {
		return nil, err
	}
	g := &Stage{}
	if g.db, err = sql.Open("sqlite", dsn); err != nil {
		return nil, err
	}
	g.migrations, err = goose.NewProvider(goose.DialectSQLite3, g.db, nil, goose.WithGoMigrations(migrations...), goose.WithDisableGlobalRegistry(true))
	if err == nil {
		_, err = g.migrations.UpTo(ctx, schema)
	}
	if err == nil {
		_, err = exec(ctx, g.db, `CREATE TABLE renamed_packs (was TEXT PRIMARY KEY, becomes TEXT NOT NULL)`)
	}
	if err == nil {
		g.loading, err = g.db.BeginTx(context.WithoutCancel(ctx), nil)
	}
	if err != nil {
		return nil, errors.Join(err, g.db.Close())
	}
	g.adding = &statements{on: g.loading}
	return g, nil
}

// Close leaves the file to the caller.
func (g *Stage) Close() error { return errors.Join(g.endLoading(), g.db.Close()) }

func (g *Stage) endLoading() error {
	if err := g.loading.Commit(); !errors.Is(err, sql.ErrTxDone) {
		return err
	}
	return nil
}

// EncodedRows is a Rows as JSON gives it back, since only the schema says what type a value has.
type EncodedRows struct {
	Columns []string            `json:"columns"`
	Values  [][]json.RawMessage `json:"rows"`
}

// Add stores rows of a table.
func (g *Stage) Add(ctx context.Context, table string, encoded EncodedRows) error {
	ctx = context.WithoutCancel(ctx) // an interrupted statement would undo the list of packs
	// A name from the file gets into SQL only if the schema has it.
	declared := make([]string, len(encoded.Columns))
	for i, column := range encoded.Columns {
		var err error
		declared[i], err = one(ctx, g.adding, scanValue[string], `SELECT type FROM pragma_table_info($1) WHERE name = $2`, table, column)
		if errors.Is(err, ErrNotFound) {
			return misfit("its format has no column %.40q in a table %.40q", column, table)
		} else if err != nil {
			return err
		}
	}
	rows := Rows{Table: table, Columns: encoded.Columns}
	for _, row := range encoded.Values {
		if len(row) != len(declared) || len(row) == 0 {
			return misfit("a row of %.40q has %d values", table, len(row))
		}
		values := make([]any, len(row))
		for i, raw := range row {
			var err error
			if values[i], err = decodeCell(declared[i], raw); err != nil {
				return misfit("%s.%s: %w", table, encoded.Columns[i], err)
			}
		}
		rows.Values = append(rows.Values, values)
	}
	return insertRows(ctx, g.adding, rows, 1, "")
}

// AddPack records that the backup's pack is now stored under another name.
func (g *Stage) AddPack(ctx context.Context, was, becomes string) error {
	_, err := exec(context.WithoutCancel(ctx), g.adding, `INSERT INTO renamed_packs (was, becomes) VALUES ($1, $2)`, was, becomes)
	return err
}

// Packs gives fn the new name of each pack that was added.
func (g *Stage) Packs(ctx context.Context, fn func(name string) error) error {
	if err := g.endLoading(); err != nil {
		return err
	}
	scan := func(rows *sql.Rows) (none struct{}, err error) {
		name, err := scanValue[string](rows)
		if err != nil {
			return none, err
		}
		return none, fn(name)
	}
	_, err := all(ctx, g.db, scan, `SELECT becomes FROM renamed_packs`)
	return err
}

func misfit(format string, args ...any) error {
	return artifact.Errorf(artifact.CodeInvalid, "the backup cannot be read: %w", fmt.Errorf(format, args...)).
		WithHint("Nothing was changed. Use a backup as `publisher admin backup` wrote it.")
}

func decodeCell(declared string, raw json.RawMessage) (any, error) {
	switch {
	case string(raw) == "null":
		return nil, nil
	case declared == "BOOLEAN":
		return decodeAs[bool](raw)
	case declared == "BYTEA":
		return decodeAs[[]byte](raw)
	case declared == "TEXT":
		return decodeAs[string](raw)
	}
	return decodeAs[int64](raw)
}

func decodeAs[T any](raw json.RawMessage) (value T, err error) {
	err = json.Unmarshal(raw, &value)
	return value, err
}

func insertRows(ctx context.Context, q querier, rows Rows, perStatement int, onConflict string) error {
	insert := `INSERT INTO ` + rows.Table + ` ("` + strings.Join(rows.Columns, `", "`) + `") VALUES `
	var query string
	var lists []string
	for chunk := range slices.Chunk(rows.Values, perStatement) {
		if len(lists) != len(chunk) {
			lists = make([]string, len(chunk))
			for i := range chunk {
				lists[i] = "(" + placeholders(1+i*len(rows.Columns), len(rows.Columns)) + ")"
			}
			query = insert + strings.Join(lists, ", ") + onConflict
		}
		if _, err := exec(ctx, q, query, slices.Concat(chunk...)...); err != nil {
			return err
		}
	}
	return nil
}
