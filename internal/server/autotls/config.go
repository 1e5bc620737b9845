// Package autotls serves one host name over TLS, with a certificate that it obtains and renews by ACME.
package autotls

import (
	"cmp"
	"context"
	"crypto/x509"
	"net"
	"net/mail"
	"net/url"
	"os"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/site"
)

// Off, as Config.HTTPListen, opens no port for plain HTTP.
const Off = "off"

// Config says which certificate to get, and from whom.
type Config struct {
	// Domain is the host name. Empty means that the server has no TLS of its own.
	Domain string
	// Directory is the authority's URL. Empty means Let's Encrypt.
	Directory string
	Email     string
	// CAFile holds the roots that Directory's own certificate is checked against. Empty means the system's.
	CAFile string
	// HTTPListen is the address for redirects and challenges. Empty means port 80.
	HTTPListen string

	// HTTPS and HTTP are set by Listen. HTTP may stay nil.
	HTTPS, HTTP net.Listener
}

// Check refuses settings that could not lead to a certificate. It makes no connection.
func (c *Config) Check() error {
	if c.Domain == "" {
		if c.Directory+c.Email+c.CAFile+c.HTTPListen != "" {
			return artifact.Usagef("--http-listen and the --acme flags do nothing without --domain").
				WithHint("Add --domain HOST, or leave them out if a proxy holds the certificate.")
		}
		return nil
	}
	host := c.Host()
	if !strings.Contains(host, ".") {
		return artifact.Usagef("--domain %q is not a full host name", c.Domain).
			WithHint("Give one like pages.example.com, with no scheme, port or wildcard. The port goes in --listen.")
	}
	if suffix, icann := publicsuffix.PublicSuffix(host); c.Directory == "" && !icann && !strings.Contains(suffix, ".") {
		return artifact.Usagef("Let's Encrypt issues no certificate for a name under .%s", suffix).
			WithHint("Use a public name, or name your own authority with --acme-directory.")
	}
	if u, err := url.Parse(c.Directory); c.Directory != "" && (err != nil || u.Scheme != "https" || u.Hostname() == "") {
		return artifact.Usagef("--acme-directory %q is not an https URL", c.Directory).
			WithHint("Give one like https://ca.example.com/acme/directory. If its certificate is private, add --acme-ca FILE.")
	}
	if a, err := mail.ParseAddress(c.Email); c.Email != "" && (err != nil || a.Address != c.Email) {
		return artifact.Usagef("--acme-email %q is not an email address", c.Email).WithHint("Give one like ops@example.com.")
	}
	_, err := c.roots()
	return err
}

// Host is Domain as DNS spells it, or empty if it is no name.
func (c *Config) Host() string { return site.DomainName(c.Domain) }

func (c *Config) roots() (*x509.CertPool, error) {
	if c.CAFile == "" {
		return nil, nil
	}
	const hint = "Give --acme-ca a PEM file with the authority's root certificate."
	text, err := os.ReadFile(c.CAFile)
	if err != nil {
		return nil, artifact.Usagef("cannot read --acme-ca: %w", err).WithHint(hint)
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM([]byte(strings.TrimPrefix(string(text), "\ufeff"))) {
		return nil, artifact.Usagef("%s holds no certificate", c.CAFile).WithHint(hint)
	}
	return roots, nil
}

// Listen opens the ports, with TLS at the address https. Empty means port 443.
func (c *Config) Listen(ctx context.Context, https string) (err error) {
	if c.HTTPS, err = listen(ctx, cmp.Or(https, ":443"), "--listen"); err != nil || c.HTTPListen == Off {
		return err
	}
	if c.HTTP, err = listen(ctx, cmp.Or(c.HTTPListen, ":80"), "--http-listen"); err != nil {
		_ = c.HTTPS.Close()
	}
	return err
}

func listen(ctx context.Context, addr, flag string) (net.Listener, error) {
	l, err := new(net.ListenConfig).Listen(ctx, "tcp", addr)
	if err != nil {
		return nil, artifact.Errorf(artifact.CodeFailed, "cannot listen on %s: %w", addr, err).
			WithHint("Free the port, or choose another with %s HOST:PORT. On Linux, one below 1024 takes CAP_NET_BIND_SERVICE.", flag)
	}
	return l, nil
}
