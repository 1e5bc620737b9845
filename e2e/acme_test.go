package e2e

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/letsencrypt/pebble/v2/ca"
	"github.com/letsencrypt/pebble/v2/db"
	"github.com/letsencrypt/pebble/v2/va"
	"github.com/letsencrypt/pebble/v2/wfe"
	"github.com/miekg/dns"

	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/testbin"
)

// startPebble runs a certificate authority that validates at the two addresses, and returns it with its root.
func startPebble(t *testing.T, plain, secure string) (*httptest.Server, []byte) {
	t.Helper()
	l, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	assert.OK(t, err)
	resolver := &dns.Server{Listener: l, Handler: dns.HandlerFunc(func(w dns.ResponseWriter, query *dns.Msg) {
		reply := new(dns.Msg).SetReply(query)
		if q := query.Question[0]; q.Qtype == dns.TypeA {
			reply.Answer = []dns.RR{&dns.A{Hdr: dns.RR_Header{Name: q.Name, Rrtype: dns.TypeA, Class: dns.ClassINET}, A: net.IPv4(127, 0, 0, 1)}}
		}
		_ = w.WriteMsg(reply) // a lost answer fails the validation
	})}
	go func() { _ = resolver.ActivateAndServe() }()
	t.Cleanup(func() { _ = l.Close() })

	port := func(addr string) int { return int(netip.MustParseAddrPort(addr).Port()) }
	quiet, memory := log.New(io.Discard, "", 0), db.NewMemoryStore()
	issuer := ca.New(quiet, memory, "", "ecdsa", 0, 1, map[string]ca.Profile{"default": {}})
	validator := va.New(quiet, port(plain), port(secure), false, l.Addr().String(), memory)
	front := wfe.New(quiet, memory, validator, issuer, []string{"pebble.test"}, false, false, 0, 0)
	authority := httptest.NewTLSServer(front.Handler())
	t.Cleanup(authority.Close)
	return authority, issuer.GetRootCert(0).PEM()
}

func TestOwnCertificate(t *testing.T) {
	assert.OK(t, os.Setenv("PEBBLE_VA_NOSLEEP", "1")) //nolint:usetesting // t.Setenv rules out t.Parallel, and only Pebble reads this
	t.Parallel()
	for _, challenge := range []string{"tls-alpn-01", "http-01"} {
		t.Run(challenge, func(t *testing.T) {
			host := newHome(t)
			plain, secure := freeAddress(t), freeAddress(t)
			validatePlain, validateSecure := plain, secure
			// The authority reaches the server at one port only; at the other it finds a server that knows of no challenge.
			stranger := httptest.NewServer(http.NotFoundHandler())
			defer stranger.Close()
			if challenge == "http-01" {
				validateSecure = stranger.Listener.Addr().String()
			} else {
				validatePlain = stranger.Listener.Addr().String()
			}
			authority, root := startPebble(t, validatePlain, validateSecure)
			host.Write("root.pem", string(root))
			host.Write("authority.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: authority.Certificate().Raw})))
			flags := []string{
				"--domain", viewerName, "--listen", secure, "--http-listen", plain,
				"--acme-directory", authority.URL + wfe.DirectoryPath, "--acme-ca", "authority.pem", "--acme-email", "ops@example.com",
			}
			server, public := host.Serve(flags...)

			// The owner needs no certificate.
			host.Write("page.md", "# Plan\n")
			p := host.Publish("page.md")
			if want := "https://" + strings.Replace(secure, "127.0.0.1", viewerName, 1); public != want || p.ContentURL != want+"/c/"+p.ID+"/" {
				t.Fatalf("serving at %s and %s, want %s", public, p.ContentURL, want)
			}
			remote := testbin.NewHome(t, bins).With("OFFPRINT_SERVER="+public, "OFFPRINT_TOKEN="+host.Token(), "SSL_CERT_FILE="+filepath.Join(host.Work, "root.pem"))
			remote.OK("pull", p.URL, "copy")
			var event struct{ Type string }
			remote.Start("watch", p.URL).Next(&event)
			if got := remote.Read("copy/page.md"); got != "# Plan\n" || event.Type != "connected" {
				t.Errorf("pulled %q, and heard %+v", got, event)
			}

			if status, header, _ := get(t, "http://"+plain+"/a/"+p.ID+"?v=1", ""); status != http.StatusMovedPermanently || header.Get("Location") != p.URL+"?v=1" {
				t.Errorf("plain HTTP: %d to %s", status, header.Get("Location"))
			}
			if status, _, _ := get(t, "http://"+plain+"/", "token"); status != http.StatusBadRequest {
				t.Errorf("a token over plain HTTP: %d", status)
			}
			if err := handshake(t, secure, "other.localhost", root); err == nil || !strings.Contains(err.Error(), "remote error") {
				t.Errorf("another name: %v", err)
			}

			// The certificate is in the database, so a start needs no authority.
			if r := server.End(syscall.SIGTERM); r.Exit != 0 || !strings.Contains(r.Stderr, "certificate ready") {
				t.Errorf("ended with %+v", r)
			}
			authority.Close()
			host.Serve(flags...)
			assert.OK(t, handshake(t, secure, viewerName, root))
		})
	}
}

func handshake(t *testing.T, addr, name string, root []byte) error {
	t.Helper()
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(root)
	conn, err := client.Dial(t.Context(), "tcp", addr)
	assert.OK(t, err)
	defer conn.Close()
	return tls.Client(conn, &tls.Config{ServerName: name, RootCAs: roots}).HandshakeContext(t.Context())
}
