package csp

import (
	"cmp"
	"net/url"
	"strings"

	"github.com/offprint-dev/offprint/artifact"
)

// cdn is a host that the operator allows.
type cdn struct {
	source             string // as the header names it
	scheme, host, port string
}

// CheckCDN refuses an entry for Policy.AllowCDN that is not a host. A policy ignores such entries.
func CheckCDN(entry string) error {
	if _, ok := parseCDN(entry); !ok {
		return artifact.Errorf(artifact.CodeUsage, "%q is not a host that pages can be allowed to load from", entry).
			WithHint("Give a host with no path, such as cdn.example.com, cdn.example.com:8443 or *.example.com.")
	}
	return nil
}

func parseCDN(entry string) (c cdn, ok bool) {
	c.source = strings.TrimSuffix(strings.ToLower(strings.TrimSpace(entry)), "/")
	rest := c.source
	if scheme, after, found := strings.Cut(rest, "://"); found {
		c.scheme, rest = scheme, after
	}
	var hasPort bool
	c.host, c.port, hasPort = strings.Cut(rest, ":")
	name := strings.TrimPrefix(c.host, "*.")
	return c, name != "" && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-.") == "" &&
		hasPort == (c.port != "") && strings.Trim(c.port, "0123456789") == "" &&
		(c.scheme == "" || c.scheme == "http" || c.scheme == "https")
}

// matches follows the browser's rules for a host source.
func (c cdn) matches(u *url.URL) bool {
	usual := "443"
	switch {
	case u.Scheme == "http" && c.scheme != "https":
		usual = "80"
	case u.Scheme != "https":
		return false
	}
	if cmp.Or(u.Port(), usual) != cmp.Or(c.port, usual) {
		return false
	}
	if parent, wild := strings.CutPrefix(c.host, "*"); wild {
		return strings.HasSuffix(u.Hostname(), parent)
	}
	return u.Hostname() == c.host
}
