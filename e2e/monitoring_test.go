package e2e

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/gorilla/websocket"
	_ "github.com/jackc/pgx/v5/stdlib"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/testbin"
	"github.com/offprint-dev/offprint/internal/testpg"
	"github.com/offprint-dev/offprint/internal/testserver"
)

type monitored struct {
	*testbin.Process
	URL     string `json:"url"`
	Metrics string `json:"metrics_url"`
}

func serveMonitored(h *testbin.Home, args ...string) (s monitored) {
	s.Process = h.Start(append([]string{"serve", "--listen", "127.0.0.1:0", "--metrics-listen", "127.0.0.1:0"}, args...)...)
	s.Next(&s)
	return s
}

func awaitAnswer(t *testing.T, url, text string) {
	t.Helper()
	testbin.Eventually(t, url+" says "+text, func() bool {
		_, _, body := get(t, url, "")
		return strings.Contains(body, text)
	})
}

func auditActions(h *testbin.Home, filter ...string) (entries []api.AuditEntry, actions string) {
	var list api.List[api.AuditEntry]
	h.JSON(&list, append([]string{"admin", "audit"}, filter...)...)
	slices.Reverse(list.Items)
	for _, e := range list.Items {
		actions += " " + e.Action
	}
	return list.Items, strings.TrimSpace(actions)
}

func TestSIGTERMDrains(t *testing.T) {
	h := newHome(t)
	s := serveMonitored(h)
	h.Write("a.md", "# One")
	first, token := h.Publish("a.md"), h.Token()
	c, err := client.New(s.URL, token)
	assert.OK(t, err)
	socket, greeting, err := websocket.DefaultDialer.DialContext(t.Context(), "ws"+strings.TrimPrefix(s.URL, "http")+api.WatchPath+"?artifact="+first.ID, c.Header())
	assert.OK(t, err)
	defer greeting.Body.Close()
	defer socket.Close()
	awaitAnswer(t, s.Metrics, "offprint_sockets 1\n")
	awaitAnswer(t, s.URL+"/readyz", "ok")

	text := strings.Repeat("slow ", 20_000)
	in := testserver.Input("a.md", map[string]string{"a.md": text})
	body, sender := io.Pipe()
	defer body.Close()
	in.Artifact, in.Force, in.Body = first.ID, true, body
	acknowledged := make(chan error, 1)
	go func() {
		_, err := client.Call(t.Context(), c, api.Publish, in)
		acknowledged <- err
	}()
	_, err = io.WriteString(sender, text[:50_000])
	assert.OK(t, err)
	awaitAnswer(t, s.Metrics, "offprint_requests_in_flight 1\n")

	process, err := os.FindProcess(s.PID())
	assert.OK(t, err)
	assert.OK(t, process.Signal(syscall.SIGTERM))
	for err == nil {
		_, _, err = socket.ReadMessage()
	}
	if !websocket.IsCloseError(err, websocket.CloseGoingAway) {
		t.Errorf("the socket ended with %v", err)
	}
	for path, want := range map[string]int{"/readyz": http.StatusServiceUnavailable, "/healthz": http.StatusOK} {
		if status, _, _ := get(t, s.URL+path, ""); status != want {
			t.Errorf("while draining, %s answers %d", path, status)
		}
	}
	_, err = io.WriteString(sender, text[50_000:])
	assert.OK(t, err)
	assert.OK(t, sender.Close())
	assert.OK(t, <-acknowledged)
	if r := s.Wait(); r.Exit != 0 {
		t.Fatalf("the server ended with %+v", r)
	}
	if h.OK("pull", first.ID, "back"); h.Read("back/a.md") != text {
		t.Error("the upload is not the latest version")
	}
}

func TestHealthMetricsAndAuditOnALaptop(t *testing.T) {
	h := newHome(t)
	for _, bad := range [][]string{{"--log-format", "xml"}, {"--log-level", "loud"}, {"--metrics-listen", "9090"}, {"--drain-delay", "-1s"}} {
		h.Fails(2, append([]string{"serve"}, bad...)...)
	}
	s := serveMonitored(h, "--log-format", "text")
	h.Write("a.md", "# Plans")
	h.Write("healthz", "a published file")
	page := h.Publish("a.md", "--file", "healthz")
	var reader, ann api.NewToken
	h.JSON(&reader, "token", "create", "--scope", "read")
	h.OK("user", "add", "Ann")
	h.JSON(&ann, "token", "create", "--user", "ann")
	if _, _, body := get(t, page.ContentURL+"healthz", reader.Token); body != "a published file" {
		t.Errorf("an artifact's own healthz is %q", body)
	}
	for token, want := range map[string]int{"": http.StatusUnauthorized, ann.Token: http.StatusForbidden, reader.Token: http.StatusOK} {
		if status, _, _ := get(t, s.URL+"/metrics", token); status != want {
			t.Errorf("/metrics answers %d, want %d", status, want)
		}
	}
	asAnn := h.With("OFFPRINT_SERVER="+s.URL, "OFFPRINT_TOKEN="+ann.Token)
	asAnn.Fails(4, "admin", "audit")
	for _, series := range []string{
		`offprint_operations_total{operation="admin.audit",code="not_allowed"} 1`, `offprint_operation_duration_seconds_count{operation="tokens.create"} 2`,
		`offprint_http_requests_total{surface="content",code="200"} 1`, `offprint_storage_requests_total{kind="put",code="ok"} 1`,
		`offprint_cache_misses_total{cache="bodies"}`, `offprint_db_connections{state="idle"}`, "go_goroutines",
	} {
		awaitAnswer(t, s.Metrics, series)
	}
	packs, err := filepath.Glob(filepath.Join(h.Dir, "*", "packs"))
	assert.OK(t, err)
	assert.OK(t, os.Rename(packs[0], packs[0]+".away"))
	awaitAnswer(t, s.URL+"/readyz", "not ready: blob store")
	assert.OK(t, os.Rename(packs[0]+".away", packs[0]))

	h.With("OFFPRINT_AGENT=1").OK("share", page.ID, "--with", "Ann", "--role", "editor")
	asAnn.Fails(4, "delete", page.ID, "--yes")
	asAnn.OK("token", "revoke", ann.ID)
	h.OK("admin", "backup", "all.backup")
	h.OK("delete", page.ID, "--yes")
	h.OK("delete", page.ID, "--purge", "--yes")
	log := s.End(os.Kill).Stderr

	entries, actions := auditActions(h)
	if actions != "tokens.create users.add tokens.create sharing.add tokens.revoke admin.backup artifacts.delete artifacts.purge" {
		t.Fatalf("the audit log has %s", actions)
	}
	made, shared, revoked := entries[2], entries[3], entries[4]
	if made.Details["id"] != ann.ID || made.Details["user"] != "Ann" || made.Agent || revoked.Credential != ann.ID || revoked.User.Name != "Ann" {
		t.Errorf("Ann's token: %+v and %+v", made, revoked)
	}
	if !shared.Agent || shared.Artifact != page.ID || shared.Address != "127.0.0.1" || shared.Outcome != api.OutcomeOK ||
		fmt.Sprint(shared.Details) != "map[people:[Ann] role:editor]" {
		t.Errorf("the sharing: %+v", shared)
	}
	if !regexp.MustCompile(`status=200 .*route=sharing.add .*request=` + shared.Request + "\n").MatchString(log) {
		t.Errorf("no line for the request %q in\n%s", shared.Request, log)
	}
	if table := h.OK("admin", "audit", "--artifact", page.URL).Stdout; strings.Count(table, page.ID) != 3 || !strings.Contains(table, "(agent)") {
		t.Errorf("the table:\n%s", table)
	}

	other := testbin.NewHome(t, bins)
	other.OK("admin", "restore", filepath.Join(h.Work, "all.backup"))
	if _, actions := auditActions(other); !strings.Contains(actions, "sharing.add") || !strings.HasSuffix(actions, "admin.restore") {
		t.Errorf("after a restore the audit log has %s", actions)
	}
}

// Each secret is used, and then used again while the database fails, since failures are what gets logged.
func TestNoSecretReachesAnOperator(t *testing.T) {
	h := newHome(t).With("OFFPRINT_SMTP_PASSWORD=mail-password")
	database, err := url.Parse(testpg.Start(t).Database(t))
	assert.OK(t, err)
	database.User = url.UserPassword(database.User.Username(), "database-password")
	// It hangs up on whoever calls, as a mail server or as a database.
	rude := httptest.NewUnstartedServer(nil)
	rude.Config.ConnState = func(c net.Conn, _ http.ConnState) { _ = c.Close() }
	rude.Start()
	defer rude.Close()
	nowhere := rude.Listener.Addr().String()
	var told string
	for _, bad := range []string{nowhere + "/x", nowhere + "/x?sslmode=odd", "127.0.0.1:port/x", nowhere + "/x?password=database-password&sslmode=odd"} {
		r := h.Run("serve", "--database", "postgres://ann:database-password@"+bad)
		if told += r.Stdout + r.Stderr; r.Exit == 0 {
			t.Errorf("served with the database %s", bad)
		}
	}

	s := serveMonitored(h, "--database", database.String(), "--log-level", "debug", "--single-host", "--allow-private-webhooks",
		"--smtp", "smtp://ann@"+nowhere, "--mail-from", "offprint@example.com")
	h.Write("a.md", "# Unreleased")
	page, token := h.Publish("a.md"), h.Token()
	var sharing api.Sharing
	var hook api.NewWebhook
	var invited api.AddedUser
	h.JSON(&invited, "user", "add", "ann@example.com")
	h.JSON(&sharing, "share", page.ID, "--link", "--with", "ann@example.com")
	h.JSON(&hook, "webhook", "add", page.ID, rude.URL+"/hook-password")
	h.OK("comment", page.ID, "Unreleased, @ann@example.com")
	h.Run("token", "revoke", token)
	_, asGuest, _ := get(t, sharing.Link, "")
	_, asOwner, _ := get(t, page.OpenURL, "")
	_, _, shell := get(t, page.URL, token)
	grant := regexp.MustCompile(`/c/[^/"]+/[^/"]+/k/([^/"]+)/`).FindStringSubmatch(shell)
	if grant == nil {
		t.Fatalf("no frame with a grant in %s", shell)
	}
	secrets := []string{"database-password", "mail-password", "hook-password", "Unreleased", token, hook.Secret, path.Base(sharing.Link), grant[1]}
	for _, header := range []http.Header{asGuest, asOwner} {
		cookie, err := http.ParseSetCookie(header.Get("Set-Cookie"))
		assert.OK(t, err)
		secrets = append(secrets, cookie.Value)
	}
	for _, link := range []string{page.OpenURL, invited.Invitation} {
		u, err := url.Parse(link)
		assert.OK(t, err)
		secrets = append(secrets, u.Query().Get("code"))
	}
	awaitAnswer(t, s.Metrics, `offprint_jobs_total{kind="mail",code="error"}`)

	entries, _ := auditActions(h)
	audit, err := json.Marshal(entries)
	assert.OK(t, err)
	for filter, want := range map[string]string{
		"--action signin": "signin.guest signin.start", "--action sign": "", "--user GUEST": "signin.guest", "--until 1h": "",
		"--since 1h --artifact " + page.ID: "sharing.add webhooks.add signin.guest", "--limit 1": "signin.start",
		"--credential " + entries[len(entries)-1].Credential: "signin.start",
	} {
		if _, got := auditActions(h, strings.Fields(filter)...); got != want {
			t.Errorf("%s gives %q, want %q", filter, got, want)
		}
	}
	var newest api.List[api.AuditEntry]
	h.JSON(&newest, "admin", "audit", "--limit", "2")
	if rest, _ := auditActions(h, "--cursor", newest.NextCursor); len(rest) != len(entries)-2 {
		t.Errorf("%d of %d entries follow the first two", len(rest), len(entries))
	}

	db, err := sql.Open("pgx", database.String())
	assert.OK(t, err)
	defer db.Close()
	for _, change := range []string{"", "ALTER TABLE links RENAME TO a; ALTER TABLE users RENAME TO b; ALTER TABLE settings RENAME TO c"} {
		_, err := db.ExecContext(t.Context(), change)
		assert.OK(t, err)
		for _, target := range []string{sharing.Link, invited.Invitation, s.URL + grant[0], s.URL + grant[0] + "none", s.URL + "/" + token, s.URL + api.Prefix + token} {
			get(t, target, "")
			get(t, target, token)
		}
	}
	told += h.Run("share", page.ID, "--link").Stderr
	awaitAnswer(t, s.URL+"/readyz", "not ready: database")
	_, _, metrics := get(t, s.Metrics, "")
	log := s.End(syscall.SIGTERM).Stderr
	for line := range strings.Lines(log) {
		if !json.Valid([]byte(line)) {
			t.Errorf("a line of the log is not JSON: %s", line)
		}
	}
	for _, sign := range []string{"the viewer failed", "an operation failed", "a job failed", `"surface":"content"`, "/l/{secret}"} {
		if !strings.Contains(log, sign) {
			t.Errorf("the log lacks %q:\n%s", sign, log)
		}
	}
	for where, text := range map[string]string{"the log": log, "the metrics": metrics, "the audit log": string(audit), "an error": told} {
		for line := range strings.Lines(text) {
			if slices.ContainsFunc(secrets, func(secret string) bool { return strings.Contains(line, secret) }) {
				t.Errorf("a secret is in %s: %s", where, line)
			}
		}
	}
}
