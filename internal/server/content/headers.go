package content

import (
	"context"
	"strings"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/artifact/render"
	"github.com/offprint-dev/offprint/csp"
	"github.com/offprint-dev/offprint/internal/site"
	"github.com/offprint-dev/offprint/internal/store"
)

// Header values are made once and shared, since Header.Set allocates. They are never written to.
var (
	nosniff     = []string{"nosniff"}
	noReferrer  = []string{"no-referrer"}
	off         = []string{"off"}
	sameOrigin  = []string{"same-origin"}
	crossOrigin = []string{"cross-origin"}
	anyOrigin   = []string{"*"}
	yes         = []string{"?1"}
	inert       = []string{"default-src 'none'; sandbox"}
	revalidate  = []string{"private, no-cache"}
	immutable   = []string{"private, max-age=31536000, immutable"}
	byEncoding  = []string{"Accept-Encoding"}
	byUse       = []string{"Accept-Encoding, Sec-Fetch-Dest, Upgrade-Insecure-Requests"}
	gzipped     = []string{"gzip"}
	byteRanges  = []string{"bytes"}
)

const policyHeader = "Content-Security-Policy"

// protect sets the headers that every answer carries.
func (x *exchange) protect() {
	h := x.w.Header()
	h[policyHeader] = inert
	h["X-Content-Type-Options"] = nosniff
	h["Referrer-Policy"] = noReferrer
	h["X-Dns-Prefetch-Control"] = off
	h["Connection-Allowlist"] = x.connections
	if x.key != "" {
		// To an opaque origin even its own files are foreign. The key is their guard.
		x.share()
		return
	}
	h["Cross-Origin-Resource-Policy"] = sameOrigin
	if !x.opaque() && x.navigating() {
		// Else two artifacts under one content domain could meet by setting document.domain.
		h["Origin-Agent-Cluster"] = yes
	}
}

// share lets any origin read the answer.
func (x *exchange) share() {
	h := x.w.Header()
	h["Access-Control-Allow-Origin"] = anyOrigin
	h["Access-Control-Expose-Headers"] = anyOrigin
	h["Cross-Origin-Resource-Policy"] = crossOrigin
}

// connectionAllowlist names the hosts that the CSP does. Browsers that know this
// header apply it to what a CSP misses, WebRTC above all.
func connectionAllowlist(allowCDN []string) string {
	list := "(response-origin"
	for _, entry := range append([]string{render.GoogleFontsStyles, render.GoogleFontsFiles}, allowCDN...) {
		if csp.CheckCDN(entry) != nil {
			continue
		}
		if _, rest, hasScheme := strings.Cut(entry, "://"); hasScheme {
			entry = rest
		}
		list += ` "*://` + site.Hostname(strings.Trim(strings.TrimSpace(entry), "/")) + `:*"`
	}
	return list + "); redirects=allow; webrtc=block"
}

func (h *Handler) policy(m mount, capabilities artifact.Capabilities) csp.Policy {
	p := csp.Policy{Self: "'self'", Viewer: []string{m.viewer}, AllowCDN: h.core.Site.AllowCDN, Capabilities: capabilities}
	if m.opaque() {
		p.Self, p.Opaque = m.viewer+m.root, true
	}
	return p
}

type policyKey struct {
	mount
	manifest artifact.Digest
}

// setPolicy gives the answer the version's CSP. Every type of file gets it:
// SVG and XML run scripts too, and a worker obeys the policy of its own script.
func (x *exchange) setPolicy(s *store.Snapshot) (err error) {
	h, m := x.Handler, x.mount
	x.w.Header()[policyHeader], err = h.policies.Get(x.r.Context(), policyKey{m, s.Digest}, func(context.Context) ([]string, error) {
		return []string{h.policy(m, s.Manifest.Capabilities).Header()}, nil
	})
	return err
}
