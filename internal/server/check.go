package server

import (
	"context"
	"errors"
	"net"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/blob"
	"github.com/offprint-dev/offprint/internal/identity"
	"github.com/offprint-dev/offprint/internal/mail"
)

// Check refuses settings that would be unsafe or cannot work, and says what to change.
// It opens no port and no data, so it can run while another server still has the home.
func (c Config) Check() error {
	if err := checkListen(c.Listen); err != nil {
		return err
	}
	if _, err := newSite(c); err != nil {
		return err
	}
	if _, err := parseProxies(c.TrustedProxies); err != nil {
		return err
	}
	if _, err := identity.New(c.OIDC, c.Admins); err != nil {
		return err
	}
	for _, name := range c.Admins {
		if strings.Count(name, "@") > 1 {
			return artifact.Usagef("--admin %q is more than one address", name).WithHint("Put commas between them, or repeat --admin.")
		}
	}
	if _, err := mail.NewSender(c.Mail); err != nil {
		return err
	}
	if _, _, err := blob.ParseS3(c.Blobs); c.Blobs != "" && err != nil {
		return err
	}
	// The floor catches 6m, meant as months, before it erases the log.
	if c.AuditRetention != 0 && c.AuditRetention < 24*time.Hour {
		return artifact.Usagef("--audit-retention %s is less than a day", c.AuditRetention).WithHint("Give days, weeks or years, such as 90d or 2y, or never.")
	}
	if c.StorageTimeout != 0 && c.StorageTimeout < time.Second {
		return artifact.Usagef("--storage-timeout %s would fail a healthy store", c.StorageTimeout).WithHint("Give it 1s or more.")
	}
	return checkDatabase(c.Database)
}

// ReachDatabase opens and closes the Postgres database, if there is one.
func (c Config) ReachDatabase(ctx context.Context) error {
	if c.Database == "" {
		return nil
	}
	db, err := openStore(ctx, c)
	if err != nil {
		return err
	}
	return db.Close()
}

func checkListen(addr string) error {
	if _, port, err := net.SplitHostPort(addr); addr != "" && (err != nil || !isPort(port)) {
		return artifact.Usagef("%q is not an address to listen on", addr).WithHint("Give it as HOST:PORT, such as 127.0.0.1:8080.")
	}
	return nil
}

func isPort(text string) bool {
	_, err := strconv.ParseUint(text, 10, 16)
	return err == nil
}

// checkDatabase never repeats the URL, which may hold a password.
func checkDatabase(dsn string) error {
	const hint = "Give one like postgres://USER:PASSWORD@HOST/DATABASE, with any @, /, # or % in the password percent-encoded. For SQLite, leave --database out."
	if dsn == "" {
		return nil
	}
	if !strings.HasPrefix(dsn, "postgres://") && !strings.HasPrefix(dsn, "postgresql://") {
		return artifact.Usagef("--database is not a postgres:// URL").WithHint("%s", hint)
	}
	_, err := pgconn.ParseConfig(dsn)
	if err == nil {
		return nil
	}
	// Only a complaint about an option is safe to show: one about the URL's form quotes part of it.
	if _, malformed := url.Parse(dsn); malformed != nil || errors.Unwrap(err) == nil {
		return artifact.Usagef("--database is not a valid URL").WithHint("%s", hint)
	}
	return artifact.Usagef("--database cannot be used: %w", errors.Unwrap(err)).WithHint("%s", hint)
}
