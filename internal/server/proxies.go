package server

import (
	"log/slog"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"

	"github.com/offprint-dev/offprint/artifact"
)

// proxies are the networks whose word on a request's sender is taken.
type proxies []netip.Prefix

func parseProxies(texts []string) (list proxies, err error) {
	for _, text := range texts {
		text = strings.TrimSpace(text)
		network, err := netip.ParsePrefix(text)
		if ip, notIP := netip.ParseAddr(text); notIP == nil {
			network, err = ip.Unmap().Prefix(ip.Unmap().BitLen())
		}
		switch {
		case err != nil || network.Addr().Is4In6():
			return nil, artifact.Usagef("--trusted-proxy %q is not an address or a network", text).WithHint("Give one like 127.0.0.1 or 10.0.0.0/24.")
		case network.Bits() == 0:
			return nil, artifact.Usagef("with --trusted-proxy %s, anyone could claim any address", text).WithHint("Name only the proxy's own address or network.")
		}
		list = append(list, network)
	}
	return list, nil
}

func (p proxies) trust(ip netip.Addr) bool {
	return slices.ContainsFunc(p, func(network netip.Prefix) bool { return network.Contains(ip) })
}

// sender follows X-Forwarded-For back from the peer, for as long as each step was written by a trusted proxy.
func (p proxies) sender(peer netip.Addr, forwarded []string) netip.Addr {
	for _, hop := range slices.Backward(strings.Split(strings.Join(forwarded, ","), ",")) {
		ip := parseHop(hop)
		if !p.trust(peer) || !ip.IsValid() {
			break
		}
		peer = ip
	}
	return peer
}

// parseHop reads an address with or without a port.
func parseHop(text string) netip.Addr {
	text = strings.TrimSpace(text)
	ip, err := netip.ParseAddr(text)
	if err != nil {
		withPort, _ := netip.ParseAddrPort(text) // the zero value is not valid
		ip = withPort.Addr()
	}
	return ip.Unmap().WithZone("")
}

// resolve sets RemoteAddr to the real client, so that nothing in next need know of proxies.
// No other forwarded header is ever read: the scheme and the host are settings.
func (p proxies) resolve(next http.Handler, log *slog.Logger) http.Handler {
	var warned sync.Once
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if forwarded := r.Header["X-Forwarded-For"]; len(forwarded) > 0 {
			if peer := parseHop(r.RemoteAddr); p.trust(peer) {
				r = r.WithContext(r.Context()) // a copy, since a handler may not change its request
				r.RemoteAddr = netip.AddrPortFrom(p.sender(peer, forwarded), 0).String()
			} else {
				warned.Do(func() {
					log.Warn("ignoring X-Forwarded-For", "from", peer, "hint", "If that is your proxy, name it with --trusted-proxy.")
				})
			}
		}
		next.ServeHTTP(w, r)
	})
}
