//go:build unix

package pluginhost_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/pluginhost"
	"github.com/offprint-dev/offprint/internal/plugintesting"
	"github.com/offprint-dev/offprint/internal/server"
	"github.com/offprint-dev/offprint/internal/testbin"
	"github.com/offprint-dev/offprint/internal/testserver"
	"github.com/offprint-dev/offprint/plugin"
)

// script is a plugin in the shell's language. It notes each method in its data folder, runs the
// cases that it is given, and answers with its version.
func script(version, cases string) map[string]string {
	return map[string]string{"run": fmt.Sprintf(`#!/bin/sh
while read -r line; do
  id=${line#*'"id":'}; id=${id%%%%,*}; method=${line#*'"method":"'}; method=${method%%%%'"'*}
  case $method in cancel) continue;; ping) ;; *) echo "$method" >>"$HOME/calls";; esac
  answer='"result":{"protocol":1,"message":"%s"}'
  case $method in %s esac
  echo '{"jsonrpc":"2.0","id":'$id,"$answer}"
done
`, version, cases)}
}

const refuse = `answer='"error":{"code":1,"message":"not now"}'`

// site is a server, and the one plugin that a test is about.
type site struct {
	*testing.T
	*testserver.Server
	dir string
}

var subject = api.PluginName{Name: "subject"}

func newSite(t *testing.T, edit ...func(*server.Config)) site {
	t.Helper()
	s := site{T: t}
	s.Server = testserver.Start(t, append(edit, func(c *server.Config) {
		s.dir, c.Log = filepath.Join(c.DataDir, "plugins", subject.Name), nil
		c.PluginTiming.Backoff = 20 * time.Millisecond
	})...)
	return s
}

func must[In, Out any](s site, op api.Op[In, Out], in In) Out {
	s.Helper()
	return testserver.Call(s, s.Client, op, in)
}

func (s site) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s site) refused(err error, code artifact.Code, words string) {
	s.Helper()
	if !artifact.Is(err, code) || !strings.Contains(err.Error(), words) {
		s.Fatalf("got %v, want %s with %q", err, code, words)
	}
}

func (s site) install(m plugin.Manifest, cases string) (api.InstalledPlugin, error) {
	m.ID = subject.Name
	return client.Call(s.Context(), s.Client, api.InstallPlugin, plugintesting.Archive(s, plugintesting.Folder(s, m, script(m.Version, cases))))
}

// run installs version 1.0.0, and enables it.
func (s site) run(m plugin.Manifest, cases string) api.PluginInfo {
	s.Helper()
	m.Version = "1.0.0"
	_, err := s.install(m, cases)
	s.check(err)
	return must(s, api.EnablePlugin, api.EnablePluginInput{PluginName: subject})
}

func (s site) act() (string, error) {
	out, err := pluginhost.Call(s.Context(), s.Plugins, subject.Name, plugin.OnAction, plugin.Context{}, plugin.ActionCall{})
	return out.Message, err
}

func (s site) awaitVersion(want string) {
	s.Helper()
	testbin.Eventually(s.T, "version "+want+" answers", func() bool {
		got, _ := s.act()
		return got == want
	})
}

// words returns those of a file in the plugin's data folder.
func (s site) words(name string) string {
	text, _ := os.ReadFile(filepath.Join(s.dir, "data", name))
	return strings.Join(strings.Fields(string(text)), " ")
}

func (s site) wantCalls(want string) {
	s.Helper()
	if got := s.words("calls"); got != want {
		s.Fatalf("the calls were %q, want %q", got, want)
	}
	s.check(os.RemoveAll(filepath.Join(s.dir, "data", "calls")))
}

func (s site) awaitLog(words string) {
	s.Helper()
	testbin.Eventually(s.T, "the log has "+words, func() bool {
		return strings.Contains(fmt.Sprint(must(s, api.PluginLogs, api.PluginLogsInput{PluginName: subject, Limit: 1000})), words)
	})
}

// blocking is a plugin whose action waits for its preStop, and whose last two hooks call the host.
func blocking(entered chan<- struct{}, calls chan<- error) *plugin.Plugin {
	p, stopping := plugin.New(), make(chan struct{})
	ask := func(ctx context.Context, h *plugin.Host) {
		_, err := plugin.Call(ctx, h, api.ListArtifacts, api.ListArtifactsInput{})
		calls <- err
	}
	plugin.Handle(p, plugin.OnAction, func(context.Context, *plugin.Host, plugin.ActionCall) (plugin.ActionResult, error) {
		close(entered)
		<-stopping
		return plugin.ActionResult{Message: "late"}, nil
	})
	plugin.Handle(p, plugin.PreStop, func(ctx context.Context, h *plugin.Host, _ plugin.Stopping) (api.None, error) {
		close(stopping)
		ask(ctx, h)
		return api.None{}, errors.New("an error here does not skip stop")
	})
	plugin.Handle(p, plugin.Stop, func(ctx context.Context, h *plugin.Host, _ api.None) (api.None, error) {
		ask(ctx, h)
		return api.None{}, nil
	})
	return p
}
