// Package plugintesting puts plugins on a test's server.
package plugintesting

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/pluginhost"
	"github.com/offprint-dev/offprint/internal/pluginhost/parcel"
	"github.com/offprint-dev/offprint/internal/testserver"
	"github.com/offprint-dev/offprint/plugin"
)

// complete fills in what a test does not care about.
func complete(m plugin.Manifest) plugin.Manifest {
	m.Version, m.Protocol = cmp.Or(m.Version, "1.0.0"), cmp.Or(m.Protocol, plugin.Protocol)
	if m.Command == nil {
		m.Command = []string{"./run"}
	}
	return m
}

// Add lists a plugin, disabled, that runs inside the test as a built-in one. files are its folder's, by path.
func Add(t testing.TB, s *testserver.Server, m plugin.Manifest, p *plugin.Plugin, files ...map[string]string) {
	t.Helper()
	assert.OK(t, complete(m).Validate())
	s.Plugins.AddBuiltIn(pluginhost.BuiltIn{Manifest: complete(m), Serve: p.Serve, Dir: Folder(t, m, files...)})
}

// Enable is Add and Start.
func Enable(t testing.TB, s *testserver.Server, m plugin.Manifest, p *plugin.Plugin, files ...map[string]string) {
	t.Helper()
	Add(t, s, m, p, files...)
	Start(t, s, m.ID)
}

// Start enables a plugin, which must then be healthy.
func Start(t testing.TB, s *testserver.Server, id string) {
	t.Helper()
	info, err := client.Call(t.Context(), s.Client, api.EnablePlugin, api.EnablePluginInput{PluginName: api.PluginName{Name: id}})
	if assert.OK(t, err); info.State != api.PluginHealthy {
		t.Fatalf("the plugin %s is %s: %s", id, info.State, info.Reason)
	}
}

// Folder writes a plugin's folder. Every file may be executed.
func Folder(t testing.TB, m plugin.Manifest, files ...map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	manifest, err := json.Marshal(complete(m))
	assert.OK(t, err)
	for _, set := range append(files, map[string]string{plugin.ManifestFile: string(manifest)}) {
		for path, text := range set {
			assert.OK(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, path)), 0o700))
			assert.OK(t, os.WriteFile(filepath.Join(dir, path), []byte(text), 0o700))
		}
	}
	return dir
}

// Archive packs a folder for api.InstallPlugin.
func Archive(t testing.TB, dir string) api.InstallPluginInput {
	t.Helper()
	var archive bytes.Buffer
	assert.OK(t, parcel.Pack(&archive, dir))
	return api.InstallPluginInput{Upload: api.Upload{Body: &archive, Length: int64(archive.Len())}}
}

// Install installs a folder, whose plugin then runs as a child process.
func Install(t testing.TB, s *testserver.Server, dir string) api.InstalledPlugin {
	t.Helper()
	done, err := client.Call(t.Context(), s.Client, api.InstallPlugin, Archive(t, dir))
	assert.OK(t, err)
	return done
}

// Self is a manifest's command that runs the test binary again, for which TestMain calls Main.
func Self(t testing.TB, name string) []string {
	t.Helper()
	self, err := os.Executable()
	assert.OK(t, err)
	return []string{self, pluginhost.BuiltInCommand, name}
}

// Main, first in TestMain, serves the plugin of that name and exits, if this process was started by Self's command.
func Main(named func(name string) *plugin.Plugin) {
	if len(os.Args) == 3 && os.Args[1] == pluginhost.BuiltInCommand {
		named(os.Args[2]).Main()
		os.Exit(0)
	}
}
