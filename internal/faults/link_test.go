package faults

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	toxiproxy "github.com/Shopify/toxiproxy/v2"
	"github.com/rs/zerolog"

	"github.com/offprint-dev/offprint/internal/assert"
)

// link is the network between the server and one of its stores.
type link struct {
	// part is how an error names the store.
	part  string
	proxy *toxiproxy.Proxy
}

// newLink returns the address to use in place of the one given.
func newLink(t *testing.T, part, address string) (*link, string) {
	t.Helper()
	u, err := url.Parse(address)
	assert.OK(t, err)
	api := toxiproxy.NewServer(toxiproxy.NewMetricsContainer(nil), zerolog.Nop())
	l := &link{part, toxiproxy.NewProxy(api, part, "127.0.0.1:0", u.Host)}
	assert.OK(t, l.proxy.Start())
	t.Cleanup(l.proxy.Stop)
	u.Host = l.proxy.Listen
	return l, u.String()
}

func (l *link) poison(t *testing.T, kind, stream, attributes string) {
	t.Helper()
	_, err := l.proxy.Toxics.AddToxicJson(strings.NewReader(fmt.Sprintf(`{"type": %q, "stream": %q, "attributes": {%s}}`, kind, stream, attributes)))
	assert.OK(t, err)
}

// cut drops every connection, and refuses new ones.
func (l *link) cut(t *testing.T) {
	t.Helper()
	l.proxy.Stop()
}

func (l *link) mend(t *testing.T) {
	t.Helper()
	l.proxy.Toxics.ResetToxics(t.Context())
	if !l.proxy.Enabled {
		assert.OK(t, l.proxy.Start())
	}
}
