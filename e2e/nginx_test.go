package e2e

import (
	"cmp"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/browsertest"
	"github.com/offprint-dev/offprint/internal/testbin"
)

// Names under .localhost reach loopback with no DNS.
const viewerName, contentName = "offprint.localhost", "pages.localhost"

func TestBehindNginx(t *testing.T) {
	t.Parallel()
	for name, flag := range map[string]string{"content domain": "--content-domain=" + contentName, "single host": "--single-host"} {
		t.Run(name, func(t *testing.T) {
			host := newHome(t)
			front := freeAddress(t)
			public := "https://" + strings.Replace(front, "127.0.0.1", viewerName, 1)
			var ready struct {
				Direct string `json:"direct_url"`
			}
			host.Start("serve", "--listen", "127.0.0.1:0", "--public-url", public, "--trusted-proxy", "127.0.0.1", flag).Next(&ready)
			roots := startNginx(t, front, strings.TrimPrefix(ready.Direct, "http://"))

			// Another machine, which knows only the public address. The file is far past nginx's default limit.
			h := testbin.NewHome(t, bins).With("OFFPRINT_SERVER="+public, "OFFPRINT_TOKEN="+host.Token(), "SSL_CERT_FILE="+roots)
			large := make([]byte, 12<<20)
			_, _ = rand.Read(large) // it never fails
			h.Write("large.bin", string(large))
			h.Write("page.md", "# Plan\n\nShip in **May**.\n")
			p := h.Publish("page.md", "--file", "large.bin")
			h.OK("pull", p.URL, "copy")
			if h.Read("copy/large.bin") != string(large) {
				t.Error("the large file came back changed")
			}

			tab := browsertest.Open(t, p.OpenURL,
				chromedp.Flag("ignore-certificate-errors", true))
			tab.Wait("location.href === " + strconv.Quote(public+"/a/"+p.ID))
			page := tab.Frame()
			page.Wait(`document.querySelector("strong").textContent === "May"`)
			want := "null"
			if flag != "--single-host" {
				want = strings.Replace(public, viewerName, p.ID+"."+contentName, 1)
			}
			if origin := page.Text("origin"); strings.Replace(origin, "-v1.", ".", 1) != want {
				t.Errorf("the page's origin is %s, want %s", origin, want)
			}

			watcher := h.Start("watch", p.URL)
			var event struct{ Type string }
			watcher.Next(&event)
			h.Write("page.md", "# Plan\n\nShip in **June**.\n")
			h.Publish("page.md", "--force")
			page.Wait(`document.querySelector("strong").textContent === "June"`)

			page.Eval(`getSelection().selectAllChildren(document.querySelector("strong"))`)
			tab.Click(".comments-offer")
			tab.Click(".comments-draft textarea")
			_, err := chromedp.Call(tab.Ctx, input.InsertText, input.InsertTextParams{Text: "Why so late?"})
			assert.OK(t, err)
			tab.Click(".comments-draft .primary")
			for event.Type != "comment" {
				watcher.Next(&event)
			}
			if out := h.OK("comments", p.URL).Stdout; !strings.Contains(out, "Why so late?") {
				t.Errorf("comments: %s", out)
			}
		})
	}
}

func freeAddress(t *testing.T) string {
	t.Helper()
	l, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	assert.OK(t, err)
	defer l.Close()
	return l.Addr().String()
}

// startNginx runs the example configuration with only its addresses and paths changed, and returns the certificate's file.
func startNginx(t *testing.T, front, upstream string) string {
	t.Helper()
	dir := t.TempDir()
	write := func(name string, text []byte) { assert.OK(t, os.WriteFile(filepath.Join(dir, name), text, 0o600)) }
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	assert.OK(t, err)
	template := &x509.Certificate{DNSNames: []string{viewerName, "*." + contentName}, NotAfter: time.Now().Add(time.Hour)}
	cert, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	assert.OK(t, err)
	secret, err := x509.MarshalPKCS8PrivateKey(key)
	assert.OK(t, err)
	write("fullchain.pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}))
	write("key.pem", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: secret}))

	example, err := os.ReadFile("../examples/nginx.conf")
	assert.OK(t, err)
	site := strings.NewReplacer("listen 443", "listen "+front, "127.0.0.1:8080", upstream, "/etc/offprint/tls", dir,
		"pages.example.com", viewerName, "example-pages.net", contentName).Replace(string(example))
	if !strings.Contains(site, front) || !strings.Contains(site, upstream) {
		t.Fatal("the example's addresses have changed")
	}
	write("nginx.conf", fmt.Appendf(nil, `daemon off; master_process off; pid nginx.pid; events {}
		http { client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp; scgi_temp_path tmp; uwsgi_temp_path tmp; access_log off;
		%s }`, site))

	program, _ := exec.LookPath("nginx") // Debian keeps it off a user's PATH
	cmd := exec.CommandContext(t.Context(), cmp.Or(program, "/usr/sbin/nginx"), "-p", dir, "-c", "nginx.conf", "-e", "stderr")
	cmd.Stderr = t.Output()
	assert.OK(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	// nginx writes this file once it listens.
	testbin.Eventually(t, "nginx listens", func() bool {
		_, err := os.Stat(filepath.Join(dir, "nginx.pid"))
		return err == nil
	})
	return filepath.Join(dir, "fullchain.pem")
}
