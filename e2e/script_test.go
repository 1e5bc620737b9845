package e2e

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/testbin"
)

// TestScripts runs testdata/*.txtar, each with a home of its own.
func TestScripts(t *testing.T) {
	assert.OK(t, dependOnSources())
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir: "testdata", RequireExplicitExec: true, RequireUniqueNames: true,
		Setup: setUpScript,
		Cmds:  map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "field": saveField},
	})
}

func setUpScript(env *testscript.Env) error {
	home := filepath.Join(env.WorkDir, ".home")
	env.Setenv("OFFPRINT_HOME", home)
	env.Setenv("BROWSER", "false")
	env.Setenv("OFFPRINT_NO_THUMBNAILS", "true")
	env.Setenv("XDG_CACHE_HOME", filepath.Join(env.WorkDir, ".cache"))
	env.Setenv("PATH", string(bins)+string(os.PathListSeparator)+env.Getenv("PATH"))
	env.Defer(func() {
		stop := exec.Command(bins.Path("publisher"), "stop")
		stop.Env = append(testbin.Environ(), "OFFPRINT_HOME="+home)
		if out, err := stop.CombinedOutput(); err != nil {
			env.T().Fatal("publisher stop: ", err, string(out))
		}
	})
	return nil
}

// exits is `exits N PROGRAM ARG...`: exec, with the exit code that it must give.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit code %d, want %s", got, args[0])
	}
}

// saveField is `field VARIABLE KEY`: it saves a key of the one JSON object on standard output.
func saveField(ts *testscript.TestScript, _ bool, args []string) {
	var object map[string]json.RawMessage
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &object))
	value, ok := object[args[1]]
	if !ok {
		ts.Fatalf("no key %q", args[1])
	}
	ts.Setenv(args[0], strings.Trim(string(value), `"`))
}
