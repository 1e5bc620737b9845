package main

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	_ "github.com/jackc/pgx/v5/stdlib" // registers "pgx"
	_ "modernc.org/sqlite"             // registers "sqlite"

	"github.com/offprint-dev/offprint/artifact"
)

// copier multiplies rows that a server really wrote, far faster than its operations would.
type copier struct {
	*sql.DB
	postgres bool
}

// openDatabase takes a postgres:// URL or, given none, opens the server's SQLite file.
func (o *offprint) openDatabase(url string) (copier, error) {
	driver, source := "pgx", url
	if url == "" {
		driver, source = "sqlite", filepath.Join(o.home, "data", "offprint.db")+"?_pragma=busy_timeout(10000)"
	}
	db, err := sql.Open(driver, source)
	if err == nil {
		db.SetMaxOpenConns(1) // settings and temporary tables belong to a connection
	}
	return copier{db, url != ""}, err
}

func newIDs(n int) []string {
	ids := make([]string, n)
	for i := range ids {
		ids[i] = artifact.NewID()
	}
	return ids
}

// list gives the copies their ids, and numbers them from 1.
func (db copier) list(ctx context.Context, ids []string) error {
	// Indexes grow fastest in order.
	list, err := json.Marshal(slices.Sorted(slices.Values(ids)))
	if err != nil {
		return err
	}
	each := `json_each($1)`
	if db.postgres {
		each = `json_array_elements_text($1::text::json)`
	}
	if _, err := db.ExecContext(ctx, `CREATE TEMPORARY TABLE copies (id TEXT, n BIGINT)`); err != nil {
		return err
	}
	_, err = db.ExecContext(ctx, `INSERT INTO copies SELECT value, ROW_NUMBER() OVER () FROM `+each, string(list))
	return err
}

// copy repeats the rows that match for each listed copy. It takes whatever columns the
// table has, but for those changed: expressions of the original row o and the copy c.
func (db copier) copy(ctx context.Context, table string, changed map[string]string, where string, args ...any) error {
	columns, err := db.columnNames(ctx, table)
	if err != nil {
		return err
	}
	for i, name := range columns {
		columns[i] = cmp.Or(changed[name], "o."+name)
	}
	_, err = db.ExecContext(ctx, fmt.Sprintf(`WITH o AS MATERIALIZED (SELECT * FROM %s WHERE %s) INSERT INTO %[1]s SELECT %[3]s FROM copies c CROSS JOIN o`,
		table, where, strings.Join(columns, ", ")), args...)
	if err != nil {
		return fmt.Errorf("%s: %w", table, err)
	}
	return nil
}

func (db copier) columnNames(ctx context.Context, table string) ([]string, error) {
	rows, err := db.QueryContext(ctx, `SELECT * FROM `+table+` LIMIT 0`)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	names, err := rows.Columns()
	return names, cmp.Or(err, rows.Err())
}

func (db copier) column(ctx context.Context, query string, args ...any) (values []string, err error) {
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var value string
		if err := rows.Scan(&value); err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, rows.Err()
}
