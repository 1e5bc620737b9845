package uploads_test

import (
	"io"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/assets"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/server"
	"github.com/offprint-dev/offprint/internal/store"
	"github.com/offprint-dev/offprint/internal/testpg"
	"github.com/offprint-dev/offprint/internal/testserver"
)

func expect(t *testing.T, what string, err error, code artifact.Code) {
	t.Helper()
	if !artifact.Is(err, code) {
		t.Errorf("%s: %v; want %s", what, err, code)
	}
}

func declaring(m *artifact.Manifest) { m.Capabilities.Assets = true }

func page(text string) map[string]string { return map[string]string{"index.html": text} }

func input(id, name, data string) api.UploadAssetInput {
	size := int64(len(data))
	return api.UploadAssetInput{Upload: api.Upload{Body: strings.NewReader(data), Length: size}, Target: api.Target{Artifact: id}, Name: name, Size: size}
}

func upload(t *testing.T, c *client.Client, id, name, data string) api.Asset {
	t.Helper()
	a, err := client.Call(t.Context(), c, api.UploadAsset, input(id, name, data))
	assert.OK(t, err)
	return a
}

func remove(t *testing.T, c *client.Client, id, asset string) error {
	_, err := client.Call(t.Context(), c, api.DeleteAsset, api.AssetInput{Target: api.Target{Artifact: id}, Asset: asset})
	return err
}

func list(t *testing.T, s *testserver.Server, id string, paging api.Paging) api.Assets {
	t.Helper()
	got, err := client.Call(t.Context(), s.Client, api.ListAssets, api.ListAssetsInput{Target: api.Target{Artifact: id}, Paging: paging})
	assert.OK(t, err)
	return got
}

func TestRefusedUploadsChangeNothing(t *testing.T) {
	t.Parallel()
	s := testserver.Start(t)
	id := s.Publish(t, "", "index.html", page("one")).ID
	for what, c := range map[string]struct {
		edit func(*api.UploadAssetInput)
		code artifact.Code
	}{
		"over the limit":  {func(in *api.UploadAssetInput) { in.Size = assets.MaxSize + 1 }, artifact.CodeLimit},
		"negative":        {func(in *api.UploadAssetInput) { in.Size = -1 }, artifact.CodeInvalid},
		"cut short":       {func(in *api.UploadAssetInput) { in.Size++ }, artifact.CodeInvalid},
		"more than said":  {func(in *api.UploadAssetInput) { in.Size-- }, artifact.CodeInvalid},
		"another digest":  {func(in *api.UploadAssetInput) { in.Digest = artifact.Sum(nil) }, artifact.CodeFileChanged},
		"a program's own": {func(in *api.UploadAssetInput) { *in = input(id, "a.png", "MZ\x90\x00\x03\x00") }, artifact.CodeInvalid},
	} {
		in := input(id, "a.txt", "text")
		c.edit(&in)
		_, err := client.Call(t.Context(), s.Client, api.UploadAsset, in)
		expect(t, what, err, c.code)
	}
	upload(t, s.Client, id, "full.txt", strings.Repeat("x", assets.MaxSize))
	if got := list(t, s, id, api.Paging{}); len(got.Items) != 1 || got.Usage.Bytes != assets.MaxSize {
		t.Errorf("%+v", got)
	}
}

func TestWhoUploadsAndDeletes(t *testing.T) {
	t.Parallel()
	s := testserver.Start(t)
	id := s.Publish(t, "", "index.html", page("one")).ID
	ann, _ := s.User(t, "ann")
	s.Share(t, id, "ann", artifact.RoleCommenter)
	_, err := client.Call(t.Context(), ann, api.UploadAsset, input(id, "a.txt", "text"))
	expect(t, "undeclared", err, artifact.CodeForbidden)

	s.Publish(t, id, "index.html", page("two"), declaring)
	owners, first, second := upload(t, s.Client, id, "a.txt", "text"), upload(t, ann, id, "a.txt", "text"), upload(t, ann, id, "a.txt", "text")
	expect(t, "another's", remove(t, ann, id, owners.ID), artifact.CodeForbidden)
	assert.OK(t, remove(t, ann, id, first.ID))
	assert.OK(t, remove(t, s.Client, id, second.ID))
	expect(t, "twice", remove(t, s.Client, id, second.ID), artifact.CodeNotFound)

	other := s.Publish(t, "", "index.html", page("other")).ID
	expect(t, "through another artifact", remove(t, s.Client, other, owners.ID), artifact.CodeNotFound)
	if status, _, body := get(t, owners.URL, "Authorization", "Bearer "+s.Token); status != http.StatusOK || body != "text" {
		t.Errorf("the same bytes under another id: %d %q", status, body)
	}
}

func TestQuotaAndPaging(t *testing.T) {
	t.Parallel()
	t.Run("sqlite", func(t *testing.T) { testQuotaAndPaging(t, "") })
	t.Run("postgres", func(t *testing.T) { testQuotaAndPaging(t, testpg.Start(t).Database(t)) })
}

func testQuotaAndPaging(t *testing.T, database string) {
	dir := t.TempDir()
	s := testserver.Start(t, func(c *server.Config) { c.Database, c.DataDir = database, dir })
	p := s.Publish(t, "", "index.html", page("one"))
	const room, size = 5, 4
	filler := store.Asset{Asset: api.Asset{ID: artifact.NewID(), Size: assets.MaxBytes - room*size, Actor: p.Actor}, Pack: "filler"}
	assert.OK(t, s.Core.Store.AddAsset(t.Context(), p.ID, &filler, func(api.AssetUsage) error { return nil }))

	var group sync.WaitGroup
	for range 4 * room {
		group.Go(func() {
			if _, err := client.Call(t.Context(), s.Client, api.UploadAsset, input(p.ID, "a\x00.txt", "text")); err != nil {
				expect(t, "past the quota", err, artifact.CodeLimit)
			}
		})
	}
	group.Wait()
	first := list(t, s, p.ID, api.Paging{Limit: 4})
	if u := first.Usage; u.Count != room+1 || u.Bytes != u.MaxBytes || len(first.Items) != 4 {
		t.Fatalf("%+v", first)
	}
	assert.OK(t, remove(t, s.Client, p.ID, first.Items[3].ID))
	upload(t, s.Client, p.ID, "a.txt", "text")
	rest := list(t, s, p.ID, api.Paging{Limit: 4, Cursor: first.NextCursor})
	if len(rest.Items) != 2 || rest.Items[1].ID != filler.ID || rest.NextCursor != "" {
		t.Errorf("%+v", rest)
	}
	if packs, _ := filepath.Glob(filepath.Join(dir, "*", "*.pack")); len(packs) != room+1 {
		t.Errorf("the page and %d assets take %d packs", room, len(packs))
	}
	_, err := client.Call(t.Context(), s.Client, api.ListAssets, api.ListAssetsInput{Target: api.Target{Artifact: p.ID}, Paging: api.Paging{Limit: 1001}})
	expect(t, "too long a page", err, artifact.CodeInvalid)
}

// get follows no redirect. headers are names and values in turn.
func get(t *testing.T, url string, headers ...string) (int, http.Header, string) {
	t.Helper()
	r, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	assert.OK(t, err)
	r.Close = true
	for pair := range slices.Chunk(headers, 2) {
		r.Header.Set(pair[0], pair[1])
	}
	response, err := client.NewTransport().RoundTrip(r)
	assert.OK(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	assert.OK(t, err)
	return response.StatusCode, response.Header, string(body)
}

func inBothModes(t *testing.T, test func(*testing.T, *testserver.Server)) {
	t.Parallel()
	for name, singleHost := range map[string]bool{"origins": false, "single-host": true} {
		t.Run(name, func(t *testing.T) { test(t, testserver.Start(t, func(c *server.Config) { c.SingleHost = singleHost })) })
	}
}

func TestAnAssetsURL(t *testing.T) {
	inBothModes(t, func(t *testing.T, s *testserver.Server) {
		const html = "<!doctype html><p>An asset"
		p := s.Publish(t, "", "index.html", page("one"))
		a := upload(t, s.Client, p.ID, "a \"b\".html", html)
		s.Publish(t, p.ID, "index.html", page("two"))
		_, stranger := s.User(t, "stranger")
		bearer := "Bearer " + s.Token

		_, ofPage, _ := get(t, p.ContentURL, "Authorization", bearer)
		status, header, body := get(t, a.URL, "Authorization", bearer)
		const policy = "Content-Security-Policy"
		if status != http.StatusOK || body != html || header.Get(policy) != ofPage.Get(policy) || header.Get("Content-Type") != "text/html; charset=utf-8" {
			t.Errorf("%d %v %q", status, header, body)
		}
		if status, _, body := get(t, a.URL, "Authorization", bearer, "Range", "bytes=18-19"); status != http.StatusPartialContent || body != "An" {
			t.Errorf("a range: %d %q", status, body)
		}
		if _, header, _ := get(t, a.URL, "Sec-Fetch-Dest", "document"); header.Get("Location") != p.URL+"?asset="+a.ID {
			t.Errorf("as a page of its own: %v", header)
		}
		if status, _, _ := get(t, a.URL); status != http.StatusUnauthorized {
			t.Errorf("signed out: %d", status)
		}
		if status, _, _ := get(t, a.URL, "Authorization", "Bearer "+stranger); status != http.StatusNotFound {
			t.Errorf("a stranger: %d", status)
		}
		_, header, body = get(t, s.Core.Site.URL("/assets/"+p.ID+"/"+a.ID), "Authorization", bearer)
		if body != html || header.Get("Content-Type") != artifact.TypeBinary || !strings.HasPrefix(header.Get("Content-Disposition"), "attachment") {
			t.Errorf("from the viewer: %v %q", header, body)
		}
		assert.OK(t, remove(t, s.Client, p.ID, a.ID))
		if status, _, _ := get(t, a.URL, "Authorization", bearer, "If-None-Match", `"`+a.Digest.String()+`"`); status != http.StatusNotFound {
			t.Errorf("deleted: %d", status)
		}
	})
}
