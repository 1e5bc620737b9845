package e2e

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/plugintesting"
	"github.com/offprint-dev/offprint/internal/testbin"
	"github.com/offprint-dev/offprint/plugin"
)

// stubborn starts once, with a child outside its group, and ignores both signals and the end of its input. Later it hangs at once.
const stubborn = `#!/bin/sh
trap '' TERM HUP
[ -e "$1" ] && exec sleep 600
setsid sleep 600 & echo $$ $! >"$1"
while read -r line; do id=${line#*'"id":'}; echo '{"jsonrpc":"2.0","id":'${id%%,*}',"result":{"protocol":1}}'; done
sleep 600
`

func TestPluginsDieWithTheServerAndComeBack(t *testing.T) {
	h, file := newHome(t), filepath.Join(t.TempDir(), "pids")
	server, _ := h.Serve()
	h.OK("plugin", "install", plugintesting.Folder(t, plugin.Manifest{ID: "stubborn", Command: []string{"./run", file}}, map[string]string{"run": stubborn}))
	h.OK("plugin", "enable", "stubborn")
	h.OK("plugin", "enable", "pagecheck")
	h.Fails(5, "plugin", "uninstall", "pagecheck")
	h.Fails(1, "plugin", "logs", "../stubborn")
	text, err := os.ReadFile(file)
	assert.OK(t, err)
	pids := strings.Fields(string(text))
	lists, _ := filepath.Glob("/proc/" + strconv.Itoa(server.PID()) + "/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		pids = append(pids, strings.Fields(string(children))...)
	}

	server.End(syscall.SIGKILL)
	for _, pid := range pids {
		testbin.Eventually(t, "process "+pid+" is gone", func() bool {
			line, _ := os.ReadFile("/proc/" + pid + "/cmdline")
			return len(line) == 0
		})
	}

	h.Serve()
	var p api.PluginInfo
	testbin.Eventually(t, "the built-in plugin runs again", func() bool {
		h.JSON(&p, "plugin", "show", "pagecheck")
		return p.State == api.PluginHealthy
	})
	if h.JSON(&p, "plugin", "show", "stubborn"); !p.Enabled || p.State.Running() {
		t.Errorf("%+v", p)
	}
	h.OK("plugin", "disable", "stubborn")
	for command, want := range map[string]string{"list": "disabled", "show stubborn": p.Digest, "logs pagecheck": "healthy"} {
		if out := h.OK(strings.Fields("plugin " + command)...).Stdout; !strings.Contains(out, want) {
			t.Errorf("%s printed %q", command, out)
		}
	}
}
