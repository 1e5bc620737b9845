package jobs

import (
	"context"
	"database/sql"
	"time"
)

// On Postgres, each node's queue says every beatEvery that it lives. One that cannot get through
// a round in roundLimit interrupts its jobs, well before the others take them at deadAfter.
const (
	beatEvery  = 5 * time.Second
	roundLimit = 10 * time.Second
	deadAfter  = 40 * time.Second
)

// lockKey names the advisory lock under which nodes take turns.
const lockKey = 0x6f66666a6f6273

// begin starts a transaction that no other node's queue runs beside.
func (q *Queue) begin(ctx context.Context, db *sql.DB) (*sql.Tx, error) {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil || q.store.IsSQLite() {
		return tx, err
	}
	if _, err := tx.ExecContext(ctx, `SELECT pg_advisory_xact_lock($1)`, int64(lockKey)); err != nil {
		_ = tx.Rollback() // the first error says more
		return nil, err
	}
	return tx, nil
}

// beat says that this node lives, and frees the jobs of those that do not. It goes by the database's clock, which all share.
func beat(ctx context.Context, db *sql.DB, node string) error {
	const seconds = `extract(epoch FROM now())::bigint`
	_, err := db.ExecContext(ctx, `
		INSERT INTO queue_nodes (id, seen_at) VALUES ($1, `+seconds+`) ON CONFLICT (id) DO UPDATE SET seen_at = excluded.seen_at`, node)
	if err != nil {
		return err
	}
	if _, err := db.ExecContext(ctx, `DELETE FROM queue_nodes WHERE seen_at < `+seconds+` - $1`, int64(deadAfter.Seconds())); err != nil {
		return err
	}
	_, err = db.ExecContext(ctx, `
		UPDATE river_job SET state = 'available'
		WHERE state = 'running' AND NOT EXISTS (SELECT 1 FROM queue_nodes WHERE id = attempted_by[cardinality(attempted_by)])`)
	return err
}

// leave spares the others the wait for a node whose jobs have all stopped.
func leave(ctx context.Context, db *sql.DB, node string) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopTime)
	defer cancel()
	_, err := db.ExecContext(ctx, `DELETE FROM queue_nodes WHERE id = $1`, node)
	return err
}

// rescueAll is for SQLite, which has one server: what is marked as running or leading at its start was cut short by a crash.
func rescueAll(ctx context.Context, db *sql.DB) error {
	_, err := db.ExecContext(ctx, `UPDATE river_job SET state = 'available' WHERE state = 'running'; DELETE FROM river_leader`)
	return err
}
