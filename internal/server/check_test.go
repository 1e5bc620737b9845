package server

import (
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/server/autotls"
)

func TestCheckRefusesWithTheFix(t *testing.T) {
	const public = "https://pages.example.com"
	own := autotls.Config{Domain: "pages.example.com"}
	for _, c := range []struct {
		config Config
		says   string
	}{
		{Config{Listen: "8080"}, "HOST:PORT"},
		{Config{Listen: "127.0.0.1:65536"}, "HOST:PORT"},
		{Config{Listen: ":8080"}, "Add --public-url"},
		{Config{Listen: "0.0.0.0:8080"}, "Add --public-url"},
		{Config{Listen: "[2001:db8::1]:8080"}, "Add --public-url"},
		{Config{PublicURL: "pages.example.com"}, "not an origin"},
		{Config{PublicURL: public + "/offprint"}, "no path"},
		{Config{PublicURL: public + "#top"}, "not an origin"},
		{Config{PublicURL: public + ":0"}, "browser"},
		{Config{PublicURL: "https://0.0.0.0"}, "browser"},
		{Config{PublicURL: "https://*.example.com"}, "browser"},
		{Config{PublicURL: "http://pages.example.com"}, "unencrypted"},
		{Config{PublicURL: "http://192.0.2.1:8080"}, "unencrypted"},
		{Config{PublicURL: public, ContentDomain: "Pages.Example.com."}, "share cookies"},
		{Config{PublicURL: public, ContentDomain: "example.com"}, "share cookies"},
		{Config{PublicURL: public, ContentDomain: "*.c.pages.example.com"}, "share cookies"},
		{Config{PublicURL: public, ContentDomain: "content.example.com"}, "share cookies"},
		{Config{PublicURL: "https://a.test", ContentDomain: "c.a.test"}, "share cookies"},
		{Config{PublicURL: "http://a.localhost", ContentDomain: "a.localhost"}, "share cookies"},
		{Config{PublicURL: public, ContentDomain: "net"}, "top-level"},
		{Config{PublicURL: public, ContentDomain: "localhost"}, "own machine"},
		{Config{PublicURL: public, ContentDomain: "192.0.2.1"}, "not a domain"},
		{Config{PublicURL: public, ContentDomain: "example..net"}, "not a domain"},
		{Config{PublicURL: public, ContentDomain: "https://example.net"}, "not a domain"},
		{Config{PublicURL: public, ContentDomain: "example.net", SingleHost: true}, "cannot go together"},
		{Config{ContentDomain: "example.net"}, "Add --public-url"},
		{Config{TrustedProxies: []string{"nginx"}}, "not an address"},
		{Config{TrustedProxies: []string{"::/0"}}, "anyone"},
		{Config{Database: "mysql://u:hunter2@db/offprint"}, "not a postgres"},
		{Config{Database: "postgres://u:hunter2/x@db/offprint"}, "percent-encoded"},
		{Config{Database: "postgres://u:hunter2@db/offprint?sslmode=maybe"}, "sslmode"},
		{Config{AuditRetention: 6 * time.Minute}, "90d"},
		{Config{Blobs: "/var/packs"}, "s3://"},
		{Config{TLS: own, ContentDomain: "example.net"}, "wildcard"},
		{Config{TLS: own, PublicURL: "https://example.org"}, "Leave --public-url out"},
		{Config{TLS: autotls.Config{Domain: public}}, "no scheme"},
		{Config{TLS: autotls.Config{Domain: "192.0.2.1"}}, "host name"},
		{Config{TLS: autotls.Config{Domain: "pages.internal"}}, "--acme-directory"},
		{Config{TLS: autotls.Config{Email: "ops@example.com"}}, "Add --domain"},
		{Config{TLS: autotls.Config{Domain: own.Domain, Email: "ops"}}, "email address"},
		{Config{TLS: autotls.Config{Domain: own.Domain, Directory: "http://ca.example.com"}}, "https"},
		{Config{TLS: autotls.Config{Domain: own.Domain, CAFile: "check.go"}}, "no certificate"},
	} {
		err := c.config.Check()
		refusal, ok := errors.AsType[*artifact.Error](err)
		if !ok || refusal.Code != artifact.CodeUsage || refusal.Hint == "" ||
			!strings.Contains(refusal.Message+refusal.Hint, c.says) || strings.Contains(refusal.Message, "hunter2") {
			t.Errorf("want %q and a hint, got %#v", c.says, err)
		}
	}
}

func TestCheckAcceptsWhatWorks(t *testing.T) {
	for want, config := range map[string]Config{
		"https://pages.example.com example.net": {PublicURL: "HTTPS://Pages.Example.com:443/", ContentDomain: "*.Example.NET", Listen: ":8080"},
		"https://pages.example.com ":            {PublicURL: "https://pages.example.com", Database: "postgresql://offprint@db/offprint"},
		"https://a.co.uk b.co.uk":               {PublicURL: "https://a.co.uk", ContentDomain: "b.co.uk"},
		"https://a.trial.test b.trial.test":     {PublicURL: "https://a.trial.test", ContentDomain: "b.trial.test"},
		"https://xn--bcher-kva.example:8443 ":   {PublicURL: "https://bücher.example:8443"},
		"http://localhost:8080 localhost":       {PublicURL: "http://localhost:8080", Listen: "0.0.0.0:80"},
		"http://localhost content.localhost":    {PublicURL: "http://localhost", ContentDomain: "content.localhost"},
		"http://[2001:db8::1] ":                 {PublicURL: "http://[2001:DB8:0::1]:80", AllowPlainHTTP: true},
		"https://own.example.com ":              {TLS: autotls.Config{Domain: "Own.example.com"}, Listen: ":443", SingleHost: true},
		"https://own.example.com:8443 ":         {TLS: autotls.Config{Domain: "own.example.com"}, PublicURL: "https://own.example.com:8443"},
	} {
		if err := config.Check(); err != nil {
			t.Errorf("%s: %v", want, err)
		} else if s, _ := newSite(config); s.URL("")+" "+s.ContentDomain != want {
			t.Errorf("want %s, got %+v", want, s)
		}
	}
}

func seenAs(t rapid.TB, trusted []string, peer string, forwarded ...string) (seen string) {
	list, err := parseProxies(trusted)
	if err != nil {
		t.Fatal(err)
	}
	r := &http.Request{RemoteAddr: peer, Header: http.Header{"X-Forwarded-For": forwarded}}
	list.resolve(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		seen = netip.MustParseAddrPort(r.RemoteAddr).Addr().String()
	}), slog.New(slog.DiscardHandler)).ServeHTTP(httptest.NewRecorder(), r)
	return seen
}

func TestForwardedAddresses(t *testing.T) {
	trusted := []string{"127.0.0.1", " 10.0.0.0/24"}
	for _, c := range [][2]string{
		{seenAs(t, nil, "127.0.0.1:1", "192.0.2.1"), "127.0.0.1"},
		{seenAs(t, trusted, "192.0.2.9:1", "192.0.2.1"), "192.0.2.9"},
		{seenAs(t, trusted, "127.0.0.1:1"), "127.0.0.1"},
		{seenAs(t, trusted, "127.0.0.1:1", "192.0.2.1, unknown"), "127.0.0.1"},
		{seenAs(t, trusted, "[::ffff:127.0.0.1]:1", "192.0.2.1:4711"), "192.0.2.1"},
		{seenAs(t, trusted, "127.0.0.1:1", "192.0.2.1", "[2001:db8::1]:4711, 10.0.0.7"), "2001:db8::1"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		claim := rapid.OneOf(rapid.String(), rapid.StringMatching(`((127\.0\.0\.1|10\.0\.0\.[0-9]|::1)?, ?)*10\.0\.0\.1`)).Draw(t, "claim")
		if seen := seenAs(t, trusted, "127.0.0.1:1", claim+", 192.0.2.1, 10.0.0.7"); seen != "192.0.2.1" {
			t.Fatalf("the client passed for %s", seen)
		}
	})
}
