package publisher

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/offprint-dev/offprint/internal/cli"
	"github.com/offprint-dev/offprint/internal/daemon"
	"github.com/offprint-dev/offprint/internal/identity"
	"github.com/offprint-dev/offprint/internal/mail"
	"github.com/offprint-dev/offprint/internal/server"
	"github.com/offprint-dev/offprint/internal/server/thumbnails"
)

func serveCommand(app *cli.App) *cobra.Command {
	var o daemon.Options
	var config server.Config
	var monitoring cli.Monitoring
	var noThumbnails bool
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run this home's server in the foreground",
		Long: `Run this home's server in the foreground, taking over from one in the background.

Other commands with the same $OFFPRINT_HOME use it as its owner.

Each flag can also be set in the environment: --public-url is $OFFPRINT_PUBLIC_URL.`,
		Example: `  publisher serve
  publisher serve --domain pages.example.com
  publisher serve --listen 127.0.0.1:8080 --public-url https://pages.example.com --content-domain content.example.net`,
		Args: cli.Args, ValidArgsFunction: app.CompleteArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := flagsFromEnv(cmd, app.Getenv); err != nil {
				return err
			}
			if err := cli.NotEmpty(cmd, "domain", "acme-directory", "listen", "public-url", "content-domain", "database", "blobs", "oidc-issuer"); err != nil {
				return err
			}
			config.OIDC.ClientSecret = strings.TrimSpace(app.Getenv(identity.SecretVariable))
			config.Mail.Password = app.Getenv(mail.PasswordVariable)
			if !noThumbnails {
				config.ThumbnailsAfter = thumbnails.DefaultQuiet
			}
			// Refused now, before a running server is made to give way.
			if err := config.Check(); err != nil {
				return err
			}
			if config.TLS.Domain == "" {
				o.Listen = config.Listen
			} else if err := config.TLS.Listen(cmd.Context(), config.Listen); err != nil { // the home keeps its loopback port, for the owner's commands
				return err
			}
			return app.Serve(cmd.Context(), o, config, monitoring)
		},
	}
	f := cmd.Flags()
	f.SortFlags = false
	f.StringVar(&config.Listen, "listen", "", "the `HOST:PORT` to listen on; port 0 picks one (default: loopback, on this home's usual port)")
	f.StringVar(&config.PublicURL, "public-url", "", "the `URL` at which people reach the server")
	f.StringVar(&config.ContentDomain, "content-domain", "", "a wildcard `DOMAIN` that gives each artifact its own origin")
	f.BoolVar(&config.SingleHost, "single-host", false, "serve content on the viewer's host, in a stricter sandbox")
	tlsFlags(f, &config)
	f.StringSliceVar(&config.AllowCDN, "allow-cdn", nil, "let pages load from `HOST` (repeatable)")
	f.StringVar(&config.Database, "database", "", "a postgres:// `URL` (default: SQLite in the home)")
	f.StringVar(&config.Blobs, "blobs", "", "keep files at this s3://BUCKET/PREFIX `URL`, with the usual AWS_ settings (default: in the home)")
	storageFlags(f, &config)
	f.BoolVar(&config.NoGC, "no-gc", false, "do not collect garbage daily; leave it to 'publisher admin gc'")
	f.Var((*cli.Period)(&config.AuditRetention), "audit-retention", "erase entries of the audit log after this `LONG`, such as 90d or 2y (default: never)")
	f.BoolVar(&noThumbnails, "no-thumbnails", false, "make no thumbnails for the list of artifacts")
	f.StringSliceVar(&config.Admins, "admin", nil, "make the user `EMAIL` an administrator (repeatable)")
	f.StringVar(&config.OIDC.Issuer, "oidc-issuer", "", "the `URL` of an OpenID Connect provider to sign in with")
	f.StringVar(&config.OIDC.ClientID, "oidc-client-id", "", "this server's `ID` there; its secret is $"+identity.SecretVariable)
	f.StringSliceVar(&config.OIDC.Allow, "oidc-allow", nil, "let `WHO` sign in there: a domain or an email address (repeatable)")
	f.StringVar(&config.OIDC.Name, "oidc-name", "", "the provider's `NAME` on the sign-in button (default: its host)")
	f.BoolVar(&config.AllowPrivateWebhooks, "allow-private-webhooks", false, "let webhooks reach private, loopback and link-local addresses")
	f.StringVar(&config.Mail.URL, "smtp", "", "send notices by email through this smtp:// or smtps:// `URL`, with the password in $"+mail.PasswordVariable)
	f.StringVar(&config.Mail.From, "mail-from", "", "the `ADDRESS` that email comes from")
	limitFlags(f, &config.Limits)
	monitoringFlags(cmd, &monitoring, &config)
	return cmd
}
