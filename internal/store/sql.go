package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/offprint-dev/offprint/artifact"
)

// querier runs SQL, inside a transaction or outside one.
type querier interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// statements is a querier that prepares each query once.
type statements struct {
	on interface {
		PrepareContext(ctx context.Context, query string) (*sql.Stmt, error)
	}
	prepared sync.Map
}

func (s *statements) prepare(ctx context.Context, query string) (*sql.Stmt, error) {
	held, ok := s.prepared.Load(query)
	if !ok {
		stmt, err := s.on.PrepareContext(ctx, query)
		if err != nil {
			return nil, err
		}
		if held, ok = s.prepared.LoadOrStore(query, stmt); ok {
			defer stmt.Close()
		}
	}
	stmt, _ := held.(*sql.Stmt)
	return stmt, nil
}

func (s *statements) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	stmt, err := s.prepare(ctx, query)
	if err != nil {
		return nil, err
	}
	return stmt.ExecContext(ctx, args...)
}

func (s *statements) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	stmt, err := s.prepare(ctx, query)
	if err != nil {
		return nil, err
	}
	return stmt.QueryContext(ctx, args...)
}

func (s *statements) close() {
	for _, held := range s.prepared.Range {
		stmt, _ := held.(*sql.Stmt)
		_ = stmt.Close() // the connection is closing too
	}
}

// exec runs a statement and returns the number of rows that it changed.
func exec(ctx context.Context, q querier, query string, args ...any) (int64, error) {
	result, err := q.ExecContext(ctx, query, args...)
	if err != nil {
		return 0, failure(err)
	}
	return result.RowsAffected()
}

// all runs a query and scans every row.
func all[T any](ctx context.Context, q querier, scan func(*sql.Rows) (T, error), query string, args ...any) ([]T, error) {
	rows, err := q.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, failure(err)
	}
	defer rows.Close()
	items := []T{}
	for rows.Next() {
		item, err := scan(rows)
		if err != nil {
			return nil, failure(err)
		}
		items = append(items, item)
	}
	return items, failure(rows.Err())
}

// one runs a query for a single row, and gives ErrNotFound if there is none.
func one[T any](ctx context.Context, q querier, scan func(*sql.Rows) (T, error), query string, args ...any) (item T, err error) {
	items, err := all(ctx, q, scan, query, args...)
	if err != nil {
		return item, err
	}
	if len(items) == 0 {
		return item, ErrNotFound
	}
	return items[0], nil
}

func scanValue[T any](rows *sql.Rows) (value T, err error) {
	err = rows.Scan(&value)
	return value, err
}

// rowsPerStatement bounds lists in SQL, and with that the number of statements to prepare.
const rowsPerStatement = 64

// placeholders returns "$from, $from+1, ..." for n values.
func placeholders(from, n int) string {
	names := make([]string, n)
	for i := range names {
		names[i] = "$" + strconv.Itoa(from+i)
	}
	return strings.Join(names, ", ")
}

// now is the time, at the precision that is stored.
func now() time.Time { return time.Now().UTC().Truncate(time.Microsecond) }

// micros is the stored form of a time: NULL for the zero time.
func micros(t time.Time) any {
	if t.IsZero() {
		return nil
	}
	return t.UnixMicro()
}

// timeColumn scans what micros stored.
type timeColumn struct{ into *time.Time }

func (c timeColumn) Scan(src any) error {
	var n sql.NullInt64
	err := n.Scan(src)
	if n.Valid {
		*c.into = time.UnixMicro(n.Int64).UTC()
	}
	return err
}

// digestColumn scans a digest stored as bytes.
type digestColumn struct{ into *artifact.Digest }

func (c digestColumn) Scan(src any) error {
	b, _ := src.([]byte)
	if len(b) != len(c.into) {
		return fmt.Errorf("a stored digest has %d bytes", len(b))
	}
	copy(c.into[:], b)
	return nil
}

// jsonColumn stores a value as JSON text, or scans that into a pointer.
type jsonColumn struct{ value any }

func (c jsonColumn) Value() (driver.Value, error) {
	text, err := json.Marshal(c.value)
	return string(text), err
}

func (c jsonColumn) Scan(src any) error {
	var text sql.Null[[]byte]
	if err := text.Scan(src); err != nil || !text.Valid {
		return err
	}
	return json.Unmarshal(text.V, c.value)
}

// step is a statement that runs only if it is wanted.
type step struct {
	wanted bool
	query  string
	args   []any
}

func execEach(ctx context.Context, tx *tx, steps ...step) error {
	for _, s := range steps {
		if !s.wanted {
			continue
		}
		if _, err := exec(ctx, tx, s.query, s.args...); err != nil {
			return err
		}
	}
	return nil
}
