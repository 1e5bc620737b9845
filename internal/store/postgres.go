package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/offprint-dev/offprint/artifact"
)

const (
	// promptly bounds what a healthy Postgres does at once: taking a connection, and answering a ping.
	promptly = 5 * time.Second
	// connectionLasts brings a node to the new primary after a fail-over that left the old one up.
	connectionLasts = 5 * time.Minute
)

// OpenPostgres connects to the database at a postgres:// URL. It gives up on a connection that is silent for as long as patience.
func OpenPostgres(ctx context.Context, dsn string, patience time.Duration) (*Store, error) {
	config, err := pgx.ParseConfig(dsn)
	if err != nil {
		return nil, fmt.Errorf("open the database: %w", err)
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, min(promptly, patience))
	// A migration may rightly be silent for long.
	patient := stdlib.OpenDB(*config)
	if err := errors.Join(migrate(ctx, patient, false), patient.Close()); err != nil {
		if refused := (*pgconn.ConnectError)(nil); errors.As(err, &refused) {
			return nil, artifact.Errorf(artifact.CodeFailed, "open the database: %s", attempts(refused)).
				WithHint("Check that Postgres is running, that the database exists (`createdb NAME`), and the user, password and sslmode in --database.")
		}
		return nil, fmt.Errorf("open the database: %w", err)
	}
	return open(dsn, func() (*sql.DB, error) { return watchedPool(*config, patience), nil }, 16)
}

// attempts gives each cause once. The driver has an indented line for every address, with TLS and without.
func attempts(err *pgconn.ConnectError) string {
	return strings.Join(slices.Compact(strings.Split(err.Error(), "\n\t")), "\n")
}

// watchedPool returns connections on which neither end waits for ever.
func watchedPool(config pgx.ConnConfig, patience time.Duration) *sql.DB {
	dial := config.DialFunc
	config.DialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return watchedConn{conn, patience}, nil
	}
	// Left alone, Postgres holds the locks of a node that was cut off for hours.
	freeLocks := stdlib.OptionAfterConnect(func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, fmt.Sprintf("SET idle_in_transaction_session_timeout = %d", patience.Milliseconds()))
		return err
	})
	// The driver's own ping has no deadline. This one closes a dead connection, on which that one then fails at once.
	ping := stdlib.OptionShouldPing(func(ctx context.Context, p stdlib.ShouldPingParams) bool {
		if p.IdleDuration <= time.Second {
			return false
		}
		ctx, cancel := context.WithTimeout(ctx, config.ConnectTimeout)
		defer cancel()
		return p.Conn.Ping(ctx) != nil
	})
	db := stdlib.OpenDB(config, freeLocks, ping)
	db.SetConnMaxLifetime(connectionLasts)
	return db
}

// watchedConn closes itself when a read or a write stalls. Deadlines are taken: pgx cancels with them.
type watchedConn struct {
	net.Conn
	patience time.Duration
}

func (c watchedConn) Read(p []byte) (int, error) {
	defer c.watch().Stop()
	return c.Conn.Read(p)
}

func (c watchedConn) Write(p []byte) (int, error) {
	defer c.watch().Stop()
	return c.Conn.Write(p)
}

func (c watchedConn) watch() *time.Timer { return time.AfterFunc(c.patience, func() { _ = c.Close() }) }
