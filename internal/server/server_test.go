package server_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/server"
	"github.com/offprint-dev/offprint/internal/testserver"
)

func page(text string) map[string]string { return map[string]string{"a.md": text} }

func post(t *testing.T, target, body string, header map[string]string) (int, string) {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, target, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	for name, value := range header {
		req.Header.Set(name, value)
	}
	if host := header["Host"]; host != "" {
		req.Host = host
	}
	resp, err := client.NewTransport().RoundTrip(req)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	answer, _ := io.ReadAll(resp.Body)
	return resp.StatusCode, string(answer)
}

func TestRequestsAreChecked(t *testing.T) {
	s := testserver.Start(t)
	link, _ := url.Parse(s.Publish(t, "", "a.md", page("x")).OpenURL)
	code := link.Query().Get("code")
	if _, _, err := s.Core.SignIn(t.Context(), code+"x"); !artifact.Is(err, artifact.CodeUnauthorized) {
		t.Errorf("an altered code gave %v", err)
	}
	req, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, link.String(), nil)
	resp, err := client.NewTransport().RoundTrip(req)
	if err != nil {
		t.Fatal(err)
	}
	resp.Body.Close()
	if _, _, err := s.Core.SignIn(t.Context(), code); !artifact.Is(err, artifact.CodeUnauthorized) {
		t.Errorf("a spent code gave %v", err)
	}
	cookie, bearer, own := resp.Cookies()[0].Name+"="+resp.Cookies()[0].Value, "Bearer "+s.Token, s.Core.Site.URL("")
	for _, c := range []struct {
		body   string
		header map[string]string
		status int
		says   string
	}{
		{"", map[string]string{"Cookie": cookie, "Origin": own}, 200, `"items":[{`},
		{"", map[string]string{"Cookie": cookie}, 403, "viewer's own pages"},
		{"", map[string]string{"Cookie": cookie, "Origin": "http://" + link.Hostname() + ":1"}, 403, "viewer's own pages"},
		{"", map[string]string{"Authorization": bearer, "Host": "rebound.example"}, 421, "host name"},
		{"", map[string]string{"Authorization": "Bearer wrong"}, 401, "not_signed_in"},
		{"{", map[string]string{"Authorization": bearer}, 400, "not valid JSON"},
		{`{"limit":1001}`, map[string]string{"Authorization": bearer}, 400, "limit: expected number"},
		{`{"qurey":"x"}`, map[string]string{"Authorization": bearer}, 400, "qurey"},
		{`{"cursor":"?"}`, map[string]string{"Authorization": bearer}, 400, "cursor"},
		{strings.Repeat(" ", artifact.MiB+1), map[string]string{"Authorization": bearer}, 413, "1 MiB"},
	} {
		if status, body := post(t, own+api.Prefix+api.ListArtifacts.Name, c.body, c.header); status != c.status || !strings.Contains(body, c.says) {
			t.Errorf("%.20q with %v: %d %s", c.body, c.header, status, body)
		}
	}
}

func TestOpenAPIListsTheTable(t *testing.T) {
	s := testserver.Start(t)
	req, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, s.URL+api.Prefix+"openapi.json", nil)
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	var document struct{ Paths map[string]any }
	if err := json.NewDecoder(resp.Body).Decode(&document); err != nil || len(document.Paths) != len(api.Table()) {
		t.Errorf("%d paths for %d operations, %v", len(document.Paths), len(api.Table()), err)
	}
}

func TestBadUploadsLeaveNothing(t *testing.T) {
	var packs string
	s := testserver.Start(t, func(c *server.Config) { packs = filepath.Join(c.DataDir, "packs") })
	for name, c := range map[string]struct {
		spoil func(*api.PublishInput)
		code  artifact.Code
	}{
		"other bytes":  {func(in *api.PublishInput) { in.Body = strings.NewReader("jello") }, artifact.CodeFileChanged},
		"too few":      {func(in *api.PublishInput) { in.Length, in.Body = 2, strings.NewReader("he") }, artifact.CodeInvalid},
		"escapes":      {func(in *api.PublishInput) { in.Manifest.Entry, in.Manifest.Files[0].Path = "", "../a.md" }, artifact.CodeUnsafePath},
		"over a limit": {func(in *api.PublishInput) { in.Manifest.Files[0].Size = 16*artifact.MiB + 1 }, artifact.CodeLimit},
		"a false type": {func(in *api.PublishInput) { in.Manifest.Files[0].Type = artifact.TypeHTML }, artifact.CodeInvalid},
		"renders too large": {func(in *api.PublishInput) {
			*in = testserver.Input("a.md", page("[a]: /"+strings.Repeat("x", 100_000)+"\n\n"+strings.Repeat("[a] ", 200)))
		}, artifact.CodeLimit},
	} {
		in := testserver.Input("a.md", page("hello"))
		c.spoil(&in)
		in.Key = name
		if _, err := client.Call(t.Context(), s.Client, api.Publish, in); !artifact.Is(err, c.code) {
			t.Errorf("%s: %v, want %s", name, err, c.code)
		}
	}
	list, err := client.Call(t.Context(), s.Client, api.ListArtifacts, api.ListArtifactsInput{})
	if left, _ := os.ReadDir(packs); err != nil || len(list.Items)+len(left) > 0 {
		t.Errorf("left %v and %v, %v", list.Items, left, err)
	}
}

func TestBytesAreSharedWithinOneArtifactOnly(t *testing.T) {
	s := testserver.Start(t)
	id := s.Publish(t, "", "a.md", page("one")).ID
	s.Publish(t, id, "a.md", page("two"))
	offer := func(id, key string, size int64) (api.Published, error) {
		m := testserver.Input("a.md", page("one")).Manifest
		m.Files[0].Size = size
		return client.Call(t.Context(), s.Client, api.Publish, api.PublishInput{Artifact: id, Key: key, Manifest: m, Force: true})
	}
	if out, err := offer("", "new", 3); err != nil || out.Status != api.Incomplete || len(out.Missing) != 1 {
		t.Errorf("another artifact: %+v, %v", out, err)
	}
	if _, err := offer(id, "", 1); !artifact.Is(err, artifact.CodeInvalid) {
		t.Errorf("a false size gave %v", err)
	}
	if out, err := offer(id, "", 3); err != nil || out.Status != api.Updated || out.Version != 3 {
		t.Errorf("the same artifact: %+v, %v", out, err)
	}
}

func TestDamagedBytesAreNotServed(t *testing.T) {
	var packs string
	s := testserver.Start(t, func(c *server.Config) { packs = filepath.Join(c.DataDir, "packs") })
	id := s.Publish(t, "", "a.md", page("hello")).ID
	stored, _ := filepath.Glob(filepath.Join(packs, "*"))
	if err := os.WriteFile(stored[0], bytes.ToUpper([]byte("hello")), 0o600); err != nil {
		t.Fatal(err)
	}
	in := api.ReadFilesInput{VersionInput: api.VersionInput{Target: api.Target{Artifact: id}}, Paths: []string{"a.md"}}
	if _, err := client.Call(t.Context(), s.Client, api.ReadFiles, in); !artifact.Is(err, artifact.CodeCorrupt) {
		t.Errorf("got %v", err)
	}
}
