package pluginstate_test

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/pluginhost/settings"
	"github.com/offprint-dev/offprint/internal/plugintesting"
	"github.com/offprint-dev/offprint/internal/server"
	"github.com/offprint-dev/offprint/internal/testpg"
	"github.com/offprint-dev/offprint/internal/testserver"
	"github.com/offprint-dev/offprint/plugin"
)

func install(t *testing.T, s *testserver.Server, id, data string) {
	m := manifest(id)
	m.Command, m.Data = plugintesting.Self(t, id), data
	plugintesting.Install(t, s, plugintesting.Folder(t, m))
}

func TestADisabledPluginIsSetUpAndItsSecretGoesNowhere(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	s := testserver.Start(t, func(c *server.Config) { c.DataDir = dir })
	install(t, s, "loud", "")
	name, test := api.PluginName{Name: "loud"}, api.PluginActionInput{Plugin: "loud", Action: "test"}
	for _, bad := range []string{`{"token": "a", "limit": "3"}`, `{"token": "a", "other": 1}`, `{"token": ""}`, `{"token": null}`} {
		refused(client.Call(t.Context(), s.Client, api.ConfigurePlugin, values("loud", bad)))(t, artifact.CodeInvalid)
	}
	if got := call(t, s, api.RunPluginAction, test); got.OK || !strings.Contains(got.Message, "--secret token") {
		t.Errorf("with no token, the test gives %+v", got)
	}
	refused(client.Call(t.Context(), s.Client, api.RunPluginAction, api.PluginActionInput{Plugin: "loud", Action: "other"}))(t, artifact.CodeNotFound)

	saved := call(t, s, api.ConfigurePlugin, values("loud", `{"token": "`+secret+`"}`))
	passed := call(t, s, api.RunPluginAction, test)
	call(t, s, api.ConfigurePlugin, values("loud", `{"limit": 0}`))
	failed := call(t, s, api.RunPluginAction, test)
	if !saved.Settings[0].Set || !passed.OK || passed.Message != "owner may test" || string(passed.Data) != `{"limit":3,"token":"[secret]"}` ||
		failed.OK || !strings.Contains(failed.Message, `"[secret]" was refused`) {
		t.Errorf("saved %+v, then got %+v and %+v", saved, passed, failed)
	}
	logs := call(t, s, api.PluginLogs, api.PluginLogsInput{PluginName: name})
	if call(t, s, api.GetPlugin, name).Enabled || len(logs.Items) == 0 || logs.Items[0].Text != `using "[secret]"` {
		t.Errorf("it was enabled, or its log is %+v", logs)
	}

	s.Publish(t, "", "a.md", map[string]string{"a.md": "a"})
	call(t, s, api.RunPluginAction, api.PluginActionInput{Plugin: "loud", Action: "count"})
	plugintesting.Start(t, s, "loud")
	download := call(t, s, api.Backup, api.None{})
	defer download.Body.Close()
	backup := assert.Must(io.ReadAll(download.Body))
	everything := assert.Must(json.Marshal([]any{saved, call(t, s, api.ListAudit, api.ListAuditInput{})}))
	for _, path := range assert.Must(filepath.Glob(filepath.Join(dir, "offprint.db*"))) {
		everything = append(everything, assert.Must(os.ReadFile(path))...)
	}
	key := bytes.TrimSpace(assert.Must(os.ReadFile(filepath.Join(dir, settings.KeyFile))))
	if bytes.Contains(everything, []byte(secret)) || bytes.Contains(everything, key) {
		t.Error("the secret or the key is in an answer or the database")
	}

	elsewhere := testserver.Start(t)
	_, _ = elsewhere.User(t, "loud")
	call(t, elsewhere, api.Restore, api.RestoreInput{Upload: api.Upload{Body: bytes.NewReader(backup), Length: int64(len(backup))}})
	if _, err := client.Call(t.Context(), elsewhere.Client, api.EnablePlugin, api.EnablePluginInput{PluginName: name}); err == nil || !strings.Contains(err.Error(), "cannot decrypt") {
		t.Errorf("enabling it without the key: %v", err)
	}
	if info := call(t, elsewhere, api.GetPlugin, name); info.Enabled || info.Account == "loud" || string(assert.Must(elsewhere.Core.Store.Stored(t.Context(), "loud", "count")).Value) != "1" {
		t.Error("the restore left it enabled, gave it a person's account, or lost its storage")
	}
	call(t, elsewhere, api.ConfigurePlugin, values("loud", `{"token": "another"}`))
	plugintesting.Start(t, elsewhere, "loud")
}

func TestAnUninstallFollowsTheDataPolicy(t *testing.T) {
	t.Parallel()
	s := testserver.Start(t)
	for _, policy := range []string{plugin.DataKeep, plugin.DataDelete} {
		install(t, s, policy, policy)
		call(t, s, api.ConfigurePlugin, values(policy, `{"token": "`+secret+`"}`))
		call(t, s, api.RunPluginAction, api.PluginActionInput{Plugin: policy, Action: "count"})
		call(t, s, api.UninstallPlugin, api.UninstallPluginInput{PluginName: api.PluginName{Name: policy}})
		install(t, s, policy, policy)
		_, err := s.Core.Store.Stored(t.Context(), policy, "count")
		set := call(t, s, api.GetPluginSettings, api.PluginSettingsInput{Plugin: policy}).Settings[0].Set
		if keep := policy == plugin.DataKeep; set != keep || (err == nil) != keep {
			t.Errorf("with %s, the token is set: %v, and storage gives %v", policy, set, err)
		}
	}
}

func TestEveryNodeHearsOfASaveAndNeedsTheKey(t *testing.T) {
	t.Parallel()
	database, data := testpg.Start(t).Database(t), t.TempDir()
	node := func(key string) (*testserver.Server, chan string) {
		s := testserver.Start(t, func(c *server.Config) { c.Database, c.DataDir, c.PluginKey = database, data, strings.Repeat(key, 32) })
		p, heard := plugin.New(), make(chan string, 100)
		plugin.Handle(p, plugin.ConfigRefresh, func(ctx context.Context, h *plugin.Host, _ api.None) (api.None, error) {
			config, err := plugin.Call(ctx, h, api.GetConfig, api.None{})
			heard <- string(config.Values["token"])
			return api.None{}, err
		})
		plugintesting.Add(t, s, manifest("echo"), p)
		return s, heard
	}
	a, heardByA := node("k")
	b, heardByB := node("k")
	call(t, a, api.ConfigurePlugin, values("echo", `{"token": "first"}`))
	plugintesting.Start(t, a, "echo")
	plugintesting.Start(t, b, "echo")
	call(t, a, api.ConfigurePlugin, values("echo", `{"token": "second"}`))
	for _, heard := range []chan string{heardByA, heardByB} {
		for token := ""; token != `"second"`; {
			token = <-heard
		}
	}
	stranger, _ := node("x")
	if got := call(t, stranger, api.GetPluginSettings, api.PluginSettingsInput{Plugin: "echo"}).Settings[0]; !strings.Contains(got.Problem, settings.KeyVariable) {
		t.Errorf("a node with another key shows %+v", got)
	}
}
