package main

import (
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/internal/cli"
	"github.com/offprint-dev/offprint/internal/cli/designsync"
	"github.com/offprint-dev/offprint/internal/cli/publisher"
	"github.com/offprint-dev/offprint/internal/cli/term"
)

// notTimed says why each operation, command and tool that no step has is left out.
func notTimed() map[string]string {
	const (
		waits   = "it waits by design"
		browser = "it needs a browser, so the agents or the design suite times it"
		synced  = "it needs a sync's verdict, and so a browser"
		login   = "it needs a person's login; its operations are timed"
	)
	return map[string]string{
		api.Restore.Name: "it needs an empty server, so it has a row of its own", "publisher admin restore": "as the operation",
		api.ReadOutputPage.Name: "it answers only within outputs.produce",
		"publisher serve":       "the scale suite times it", "publisher stop": "it waits for the server to drain", "publisher mcp": "the agents suite times it",
		"publisher copy": login, "publisher login": login, "publisher logout": login, "designsync login": login, "designsync logout": login,
		"publisher plugin check": waits, "publisher workflow worker": waits,
		"publisher check": browser, "designsync check": browser, "designsync sync": browser,
		"designsync grade": synced, "designsync preview promote": synced,
		"mcp check": browser, "mcp design_check": browser, "mcp design_sync": browser,
		"mcp resume_replies": "it needs a responder that is paused",
	}
}

func TestEverythingIsTimedOrExcused(t *testing.T) {
	roots := map[bool]*cobra.Command{false: publisher.New(newApp(t)), true: designsync.New(newApp(t))}
	timed := map[string]bool{}
	for _, a := range areas() {
		for _, s := range slices.Concat(a.trips...) {
			if s.aside {
				continue
			}
			if s.op != nil {
				timed[s.op.Name] = true
			}
			if slices.Contains(s.wants[:], "") && (s.op == nil || !answersNothing(s.op.Spec)) {
				t.Errorf("%s: its answer is not checked", s.name)
			}
			line, design := strings.CutPrefix(s.command, "designsync ")
			if cmd, _, err := roots[design].Find(strings.Fields(line)); err == nil {
				timed[cmd.CommandPath()] = true
			}
			tool, _, _ := strings.Cut(s.tool, " ")
			timed["mcp "+tool] = true
		}
	}
	offered := slices.Concat(commands(roots[false]), commands(roots[true]), tools(t))
	for _, spec := range api.Table() {
		offered = append(offered, spec.Name)
	}
	excused := notTimed()
	for _, name := range offered {
		if timed[name] == (excused[name] != "") {
			t.Errorf("%s needs either a step in areas or a reason in notTimed", name)
		}
		delete(excused, name)
	}
	for name := range excused {
		t.Errorf("notTimed has %s, which does not exist", name)
	}
}

func answersNothing(spec api.Spec) bool {
	_, out := spec.Types()
	return out == reflect.TypeFor[api.None]()
}

// commands lists those that are no mere group.
func commands(cmd *cobra.Command) (paths []string) {
	for _, sub := range cmd.Commands() {
		if sub.IsAvailableCommand() && !sub.HasSubCommands() {
			paths = append(paths, sub.CommandPath())
		}
		paths = append(paths, commands(sub)...)
	}
	return paths
}

func newApp(t *testing.T) *cli.App {
	env := map[string]string{"OFFPRINT_HOME": t.TempDir()}
	return &cli.App{Out: &term.Writer{Raw: io.Discard}, Err: &term.Writer{Raw: io.Discard}, Getenv: func(name string) string { return env[name] }}
}

func tools(t *testing.T) (names []string) {
	requests, ask := io.Pipe()
	answers, answer := io.Pipe()
	app := newApp(t)
	app.In, app.Out.Raw = requests, answer
	ended := make(chan int)
	go func() { ended <- app.Run(t.Context(), publisher.New(app), []string{"mcp"}) }()
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), &sdk.IOTransport{Reader: answers, Writer: ask}, nil)
	if err != nil {
		t.Fatal(err)
	}
	for tool, err := range session.Tools(t.Context(), nil) {
		if err != nil {
			t.Fatal(err)
		}
		names = append(names, "mcp "+tool.Name)
	}
	if err := session.Close(); err != nil || <-ended != 0 {
		t.Errorf("the server did not end well: %v", err)
	}
	return names
}
