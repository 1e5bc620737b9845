package server

import (
	"cmp"
	"log/slog"
	"net"
	"time"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/identity"
	"github.com/offprint-dev/offprint/internal/mail"
	"github.com/offprint-dev/offprint/internal/pluginhost"
	"github.com/offprint-dev/offprint/internal/server/autotls"
	"github.com/offprint-dev/offprint/plugin"
)

// DatabaseFile is the SQLite database in DataDir.
const DatabaseFile = "offprint.db"

// Config describes a server.
type Config struct {
	// DataDir holds the packs and the database, unless Blobs and Database say otherwise.
	DataDir  string
	Listener net.Listener
	// Listen is the address that was asked for, which Check judges before there is a Listener.
	Listen string
	// PublicURL is where people reach the viewer. Empty means this machine only.
	PublicURL     string
	ContentDomain string
	SingleHost    bool
	AllowCDN      []string
	// AllowPlainHTTP lets PublicURL be http:// beyond this machine.
	AllowPlainHTTP bool
	// TrustedProxies are the addresses and networks whose X-Forwarded-For counts.
	TrustedProxies []string
	// TLS, if it names a domain, serves that beside Listener.
	TLS autotls.Config
	// Database is a postgres:// URL. Empty means SQLite.
	Database string
	// Blobs is an s3://BUCKET/PREFIX URL. Empty means a folder in DataDir.
	Blobs string
	// StorageTimeout is how long Postgres or S3 may stay silent. 0 means the default.
	StorageTimeout time.Duration
	Monitoring     Monitoring
	// AllowPrivateWebhooks lets webhooks reach private, loopback and link-local addresses.
	AllowPrivateWebhooks bool
	Mail                 mail.Config
	// OwnerName and OwnerToken become the first user, an administrator, and a token of theirs.
	OwnerName  string
	OwnerToken string
	// Admins names the other administrators.
	Admins []string
	OIDC   identity.Config
	Limits Limits
	Log    *slog.Logger
	// PluginKey encrypts plugins' secrets. Empty means a key file in DataDir.
	PluginKey string
	// BuiltInPlugins are those that this program runs when given pluginhost.BuiltInCommand.
	BuiltInPlugins []plugin.Manifest
	PluginTiming   pluginhost.Timing
	// NoGC leaves garbage collection to the operator.
	NoGC bool
	// AuditRetention is how long the audit log keeps an entry. 0 is for ever.
	AuditRetention time.Duration
	// ThumbnailsAfter is the quiet that a thumbnail waits for. With 0 there are none.
	ThumbnailsAfter time.Duration
}

func (c Config) storagePatience() time.Duration {
	return cmp.Or(c.StorageTimeout, artifact.StoragePatience)
}
