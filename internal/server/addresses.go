package server

import (
	"cmp"
	"context"
	"net"
	"net/netip"
	"net/url"
	"strconv"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/csp"
	"github.com/offprint-dev/offprint/internal/site"
	"github.com/offprint-dev/offprint/internal/store"
)

// newSite checks the settings that name addresses. With no public URL, the viewer's is left to localViewer.
func newSite(config Config) (_ *site.Site, err error) {
	s := &site.Site{ContentDomain: site.DomainName(strings.TrimPrefix(config.ContentDomain, "*.")), AllowCDN: config.AllowCDN}
	for _, host := range config.AllowCDN {
		if err := csp.CheckCDN(host); err != nil {
			return nil, err
		}
	}
	switch {
	case config.ContentDomain == "":
	case config.SingleHost:
		return nil, artifact.Usagef("--content-domain and --single-host cannot go together").
			WithHint("Keep --content-domain if you have wildcard DNS, and --single-host if not.")
	case config.TLS.Domain != "":
		return nil, artifact.Usagef("--content-domain and --domain cannot go together").
			WithHint("--domain gets no wildcard certificate. Drop --content-domain, or put a TLS proxy in front and use --public-url.")
	case s.ContentDomain == "":
		return nil, artifact.Usagef("--content-domain %q is not a domain name", config.ContentDomain).
			WithHint("Give one like example-pages.net, with no scheme or port.")
	}
	if s.Viewer, err = publicViewer(config); err != nil {
		return nil, err
	}
	host := "localhost"
	if s.Viewer != nil {
		host = s.Viewer.Hostname()
	}
	if s.ContentDomain != "" {
		return s, checkContentDomain(s.ContentDomain, host)
	}
	if site.IsLoopback(host) && !config.SingleHost && config.TLS.Domain == "" {
		s.ContentDomain = "localhost"
	}
	return s, nil
}

// publicViewer returns the origin that people open, or nil for a server that only this machine reaches.
func publicViewer(config Config) (*url.URL, error) {
	if err := config.TLS.Check(); err != nil {
		return nil, err
	}
	text, domain, listen := config.PublicURL, config.TLS.Host(), config.Listen
	if config.Listener != nil {
		listen = config.Listener.Addr().String()
	}
	if text == "" && domain != "" {
		if text = "https://" + domain; config.TLS.HTTPS != nil {
			text += ":" + strconv.Itoa(int(listenAddr(config.TLS.HTTPS).Port()))
		}
	}
	if text == "" {
		if listen != "" && !site.IsLoopback(site.Hostname(listen)) {
			return nil, artifact.Usagef("a server on %s needs to know the address that people will open", listen).
				WithHint("Add --public-url https://HOST behind a TLS proxy, or --domain HOST without one, or listen on 127.0.0.1. " +
					"In a container that only this machine opens, use --public-url http://localhost:PORT.")
		}
		return nil, nil
	}
	u, err := parsePublicURL(text)
	switch {
	case err != nil:
		return nil, err
	case domain != "" && (u.Scheme != "https" || u.Hostname() != domain):
		return nil, artifact.Usagef("--public-url %s is not where --domain %s serves", u, domain).
			WithHint("Leave --public-url out. With --domain it only names another port, as in https://%s:8443.", domain)
	case u.Scheme == "http" && !forTrials(u.Hostname()) && !config.AllowPlainHTTP:
		return nil, artifact.Usagef("with --public-url %s, tokens and private pages would cross the network unencrypted", u).
			WithHint("Use https:// behind a TLS proxy, or --domain HOST. On a network that is itself encrypted, such as a VPN, add --allow-plain-http.")
	}
	return u, nil
}

func parsePublicURL(text string) (*url.URL, error) {
	const hint = "Give one like https://pages.example.com, with no path: the server needs a host name to itself."
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" ||
		u.User != nil || strings.Trim(u.Path, "/") != "" || u.RawQuery != "" || u.Fragment != "" {
		return nil, artifact.Usagef("--public-url %q is not an origin", text).WithHint(hint)
	}
	// Spelled as browsers do in an Origin: in ASCII, and without the usual port.
	host, port := site.DomainName(u.Hostname()), strings.TrimLeft(u.Port(), "0")
	if ip, err := netip.ParseAddr(u.Hostname()); err == nil && !ip.IsUnspecified() {
		host = ip.String()
	}
	if host == "" || u.Port() != "" && !isPort(port) {
		return nil, artifact.Usagef("--public-url %q is not an address that a browser can open", text).WithHint(hint)
	}
	usual := map[string]string{"http": "80", "https": "443"}[u.Scheme]
	return &url.URL{Scheme: u.Scheme, Host: strings.TrimSuffix(net.JoinHostPort(host, cmp.Or(port, usual)), ":"+usual)}, nil
}

// checkContentDomain keeps the pages that anyone may publish away from the cookies of the viewer and its neighbours.
func checkContentDomain(content, viewer string) error {
	const hint = "Give pages a domain of their own, such as example-pages.net for pages.example.com, or use --single-host."
	local := site.IsLoopback(viewer)
	switch suffix, _ := publicsuffix.PublicSuffix(content); {
	case local && !site.IsLoopback(content):
		return artifact.Usagef("--content-domain %s is of no use to a server that only this machine opens", content).
			WithHint("Add --public-url with the https:// address that people will open, or leave --content-domain out.")
	case !local && site.IsLoopback(content):
		return artifact.Usagef("--content-domain %s would lead each visitor of %s to their own machine", content, viewer).WithHint(hint)
	case content == "localhost":
		return nil
	case content == suffix && !strings.Contains(content, "."):
		return artifact.Usagef("--content-domain %s is a top-level domain", content).WithHint(hint)
	case strings.HasSuffix("."+viewer, "."+content) || !local && strings.HasSuffix(content, "."+viewer) || shareCookies(content, viewer):
		return artifact.Usagef("pages under --content-domain %s would share cookies with %s", content, viewer).WithHint(hint)
	}
	return nil
}

// shareCookies reports whether two hosts are under one registered domain.
func shareCookies(a, b string) bool {
	registered, err := publicsuffix.EffectiveTLDPlusOne(a)
	return err == nil && strings.HasSuffix("."+b, "."+registered) && !forTrials(a)
}

// forTrials reports whether a name is one of those that nobody can register.
func forTrials(host string) bool { return site.IsLoopback(host) || strings.HasSuffix(host, ".test") }

// localViewer gives the viewer a name of its own. Cookies ignore ports, so on
// plain localhost every other local program would be sent the sign-in.
func localViewer(ctx context.Context, db *store.Store, listener net.Listener) (*url.URL, error) {
	addr := listenAddr(listener)
	if ip := addr.Addr(); !ip.IsUnspecified() && ip != netip.IPv6Loopback() && ip.String() != "127.0.0.1" {
		return url.Parse(directURL(listener)) // names under .localhost do not lead to this address
	}
	name, err := db.Setting(ctx, "viewer_name", "offprint-"+artifact.NewID()[:8])
	return &url.URL{Scheme: "http", Host: name + ".localhost:" + strconv.Itoa(int(addr.Port()))}, err
}

func listenAddr(listener net.Listener) netip.AddrPort {
	addr, _ := netip.ParseAddrPort(listener.Addr().String()) // a TCP listener's always parses
	return addr
}

func directURL(listener net.Listener) string {
	addr := listenAddr(listener)
	if addr.Addr().IsUnspecified() {
		return "http://127.0.0.1:" + strconv.Itoa(int(addr.Port()))
	}
	return "http://" + addr.String()
}
