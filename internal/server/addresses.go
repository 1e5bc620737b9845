package server

import (
	"context"
	"net"
	"net/netip"
	"net/url"
	"strconv"
	"strings"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/csp"
	"github.com/offprint-dev/offprint/internal/site"
	"github.com/offprint-dev/offprint/internal/store"
)

// newSite checks the settings that name addresses. With no public URL, the viewer's is left to localViewer.
func newSite(config Config) (*site.Site, error) {
	s := &site.Site{ContentDomain: strings.ToLower(strings.TrimPrefix(config.ContentDomain, "*.")), AllowCDN: config.AllowCDN}
	for _, host := range config.AllowCDN {
		if err := csp.CheckCDN(host); err != nil {
			return nil, err
		}
	}
	const inDomain = "abcdefghijklmnopqrstuvwxyz0123456789-."
	switch {
	case strings.Trim(s.ContentDomain, inDomain) != "":
		return nil, badSetting("--content-domain %q is not a domain name", config.ContentDomain)
	case s.ContentDomain != "" && config.SingleHost:
		return nil, badSetting("--content-domain and --single-host rule each other out")
	}
	local := true
	if config.PublicURL != "" {
		var err error
		if s.Viewer, err = parsePublicURL(config.PublicURL); err != nil {
			return nil, err
		}
		local = site.IsLoopback(s.Viewer.Hostname())
	} else if ip := listenAddr(config.Listener).Addr(); !ip.IsLoopback() && !ip.IsUnspecified() {
		return nil, badSetting("a server on %s needs to know the address that people will open", ip).
			WithHint("Add --public-url, or listen on 127.0.0.1.")
	}
	if local && s.ContentDomain == "" && !config.SingleHost {
		s.ContentDomain = "localhost"
	}
	return s, nil
}

func parsePublicURL(text string) (*url.URL, error) {
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" ||
		u.User != nil || strings.Trim(u.Path, "/") != "" || u.RawQuery != "" {
		return nil, badSetting("--public-url %q is not an origin", text).WithHint("Give one like https://pages.example.com, with no path.")
	}
	// Browsers leave the usual port out of an Origin.
	usual := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
	return &url.URL{Scheme: u.Scheme, Host: strings.TrimSuffix(strings.ToLower(u.Host), usual)}, nil
}

func badSetting(format string, args ...any) *artifact.Error {
	return artifact.Errorf(artifact.CodeUsage, format, args...)
}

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
