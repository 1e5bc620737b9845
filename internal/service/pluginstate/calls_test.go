package pluginstate_test

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"io"
	"math/rand/v2"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/server"
	"github.com/offprint-dev/offprint/internal/testserver"
	"github.com/offprint-dev/offprint/plugin"
)

func TestAPluginSeesWhatItHasARoleOn(t *testing.T) {
	ctx, s := t.Context(), testserver.Start(t)
	wide, narrow := puppet(t, s, plugin.Manifest{ID: "wide", Access: artifact.RoleViewer}), puppet(t, s, plugin.Manifest{ID: "narrow"})
	shared, private := s.Publish(t, "", "a.md", map[string]string{"a.md": "a"}).ID, s.Publish(t, "", "b.md", map[string]string{"b.md": "b"}).ID
	s.Share(t, shared, "narrow", artifact.RoleCommenter)
	for h, want := range map[*plugin.Host]int{wide: 2, narrow: 1} {
		if got := assert.Must(plugin.Call(ctx, h, api.ListArtifacts, api.ListArtifactsInput{})).Items; len(got) != want {
			t.Errorf("%s lists %d artifacts, want %d", h.Hello().ID, len(got), want)
		}
	}
	events := api.ListEventsInput{Target: api.Target{Artifact: private}}
	assert.Must(plugin.Call(ctx, wide, api.ListEvents, events))
	refused(plugin.Call(ctx, narrow, api.ListEvents, events))(t, artifact.CodeNotFound)
	comment := api.AddCommentInput{Target: api.Target{Artifact: shared}, Text: "Hello"}
	assert.Must(plugin.Call(ctx, narrow, api.AddComment, comment))
	refused(plugin.Call(ctx, wide, api.AddComment, comment))(t, artifact.CodeForbidden)

	metrics := httptest.NewRecorder()
	s.Core.Metrics.ServeHTTP(metrics, nil)
	if !strings.Contains(metrics.Body.String(), api.ListEvents.Name) {
		t.Error("a plugin's calls are not in the metrics")
	}
}

func TestIdentityComesFromTheHostAlone(t *testing.T) {
	ctx, s := t.Context(), testserver.Start(t)
	h := puppet(t, s, plugin.Manifest{ID: "one"})
	if me := assert.Must(plugin.Call(ctx, h, api.WhoAmI, api.None{})); me.Plugin != "one" || me.User.Name != "one" || me.IsAdmin {
		t.Errorf("it is %+v", me)
	}
	claiming := api.Op[map[string]any, api.Identity]{Spec: api.WhoAmI.Spec}
	refused(plugin.Call(ctx, h, claiming, map[string]any{"context": plugin.Context{Caller: &s.Core.Owner}}))(t, artifact.CodeInvalid)
	refused(plugin.Call(ctx, h, api.Op[api.None, api.None]{Spec: api.Spec{Name: "no.such"}}, api.None{}))(t, artifact.CodeNotFound)
	refused(plugin.Call(ctx, h, api.CreateSignInLink, api.SignInLinkInput{}))(t, artifact.CodeForbidden)
	refused(client.Call(ctx, s.Client, api.CreateToken, api.CreateTokenInput{User: "ONE"}))(t, artifact.CodeForbidden)
	refused(client.Call(ctx, s.Client, api.DisableUser, api.UserInput{Name: "one"}))(t, artifact.CodeForbidden)
	for _, service := range []bool{false, true} {
		refused(client.Call(ctx, s.Client, api.AddUser, api.AddUserInput{Name: "one", Service: service}))(t, artifact.CodeInvalid)
	}

	in := testserver.Input("a.md", map[string]string{"a.md": "mine"})
	in.Key, in.SignIn = artifact.NewID(), true
	made := assert.Must(plugin.Call(ctx, h, api.Publish, in))
	assert.Must(plugin.Call(ctx, h, api.DeleteArtifact, api.Target{Artifact: made.ID}))
	if entry := call(t, s, api.ListAudit, api.ListAuditInput{User: "one"}).Items[0]; made.OpenURL != "" || entry.Plugin != "one" || entry.Artifact != made.ID {
		t.Errorf("it got the link %q, and the audit log has %+v", made.OpenURL, entry)
	}
}

func TestFilesLargerThanAFrameGoBothWays(t *testing.T) {
	t.Parallel()
	ctx, s := t.Context(), testserver.Start(t)
	h := puppet(t, s, plugin.Manifest{ID: "files"})
	data := hex.AppendEncode(nil, assert.Must(io.ReadAll(io.LimitReader(rand.NewChaCha8([32]byte{8}), 3<<18+7))))
	in := testserver.Input("a.md", map[string]string{"a.md": "a", "b.txt": string(data)})
	in.Key = artifact.NewID()
	target := api.Target{Artifact: assert.Must(plugin.Call(ctx, h, api.Publish, in)).ID}
	upload := func(body []byte) (api.Asset, error) {
		return plugin.Call(ctx, h, api.UploadAsset, api.UploadAssetInput{
			Upload: api.Upload{Body: bytes.NewReader(body)}, Target: target, Name: "b.txt", Size: int64(len(data)), Digest: artifact.Sum(data),
		})
	}
	for _, wrong := range [][]byte{data[:10], append([]byte{'z'}, data[1:]...)} {
		if _, err := upload(wrong); err == nil {
			t.Error("other bytes than were declared were stored")
		}
	}
	for _, d := range []api.Download{
		assert.Must(plugin.Call(ctx, h, api.ReadAsset, api.AssetInput{Target: target, Asset: assert.Must(upload(data)).ID})),
		assert.Must(plugin.Call(ctx, h, api.ReadFiles, api.ReadFilesInput{VersionInput: api.VersionInput{Target: target}, Paths: []string{"b.txt"}})),
	} {
		if got := assert.Must(io.ReadAll(d.Body)); !bytes.Equal(got, data) || d.Body.Close() != nil {
			t.Errorf("read %d other bytes", len(got))
		}
	}
}

func TestStorageIsPrivateAndBounded(t *testing.T) {
	ctx, s := t.Context(), testserver.Start(t)
	one, two := puppet(t, s, plugin.Manifest{ID: "one"}), puppet(t, s, plugin.Manifest{ID: "two"})
	set := func(key string, value any, revision *int64) (api.Stored, error) {
		return plugin.Call(ctx, one, api.SetStored, api.SetStoredInput{Key: key, Value: assert.Must(json.Marshal(value)), IfRevision: revision})
	}
	first := assert.Must(set("k", nil, new(int64)))
	refused(set("k", 2, new(int64)))(t, artifact.CodeConflict)
	refused(plugin.Call(ctx, two, api.GetStored, api.StorageKey{Key: "k"}))(t, artifact.CodeNotFound)
	assert.Must(plugin.Call(ctx, one, api.DeleteStored, api.DeleteStoredInput{Key: "k", IfRevision: &first.Revision}))
	assert.Must(set("k", 3, new(int64)))
	refused(set("k", 4, &first.Revision))(t, artifact.CodeConflict)
	for _, key := range []string{"", "a\x00", "a\xff"} {
		refused(set(key, 1, nil))(t, artifact.CodeInvalid)
	}
	refused(set(strings.Repeat("k", api.MaxStorageKey+1), 1, nil))(t, artifact.CodeLimit)
	refused(set("k", strings.Repeat("x", api.MaxStorageValue-1), nil))(t, artifact.CodeLimit)
	for _, key := range []string{"a", "b", "c", "d"} {
		assert.Must(set(key, strings.Repeat("x", api.MaxStorageValue-2), nil))
	}
	var keys string
	for in := (api.ListStoredInput{}); ; {
		page := assert.Must(plugin.Call(ctx, one, api.ListStored, in))
		for _, e := range page.Items {
			keys += e.Key
		}
		if in.Cursor = page.NextCursor; in.Cursor == "" {
			break
		}
	}
	if keys != "abcdk" {
		t.Errorf("listed %s", keys)
	}
}

func TestEachPluginIsPacedAlone(t *testing.T) {
	s := testserver.Start(t, func(c *server.Config) { c.Limits.TokenWrites = 1 })
	one, two := puppet(t, s, plugin.Manifest{ID: "one"}), puppet(t, s, plugin.Manifest{ID: "two"})
	var err error
	for i := 0; err == nil && i < 1000; i++ {
		_, err = plugin.Call(t.Context(), one, api.DeleteStored, api.DeleteStoredInput{Key: "k"})
	}
	refused(0, err)(t, artifact.CodeTooFast)
	assert.Must(plugin.Call(t.Context(), two, api.DeleteStored, api.DeleteStoredInput{Key: "k"}))
}
