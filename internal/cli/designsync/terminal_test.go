package designsync

import (
	"strings"
	"testing"

	"github.com/offprint-dev/offprint/internal/cli"
	"github.com/offprint-dev/offprint/internal/cli/term"
	"github.com/offprint-dev/offprint/internal/designtest"
	"github.com/offprint-dev/offprint/internal/testserver"
)

// atTerminal runs a command for a person who gives one answer, and checks its exit code and what it shows them.
func atTerminal(t *testing.T, env map[string]string, answer string, args []string, exit int, words ...string) string {
	t.Helper()
	var screen strings.Builder
	w := &term.Writer{Raw: &screen, IsTerminal: true}
	app := &cli.App{In: strings.NewReader(answer), InIsTerminal: true, Out: w, Err: w, Getenv: func(name string) string { return env[name] }}
	if got := app.Run(t.Context(), New(app), args); got != exit {
		t.Fatalf("%q: exit %d, want %d\n%s", args, got, exit, &screen)
	}
	for _, word := range words {
		if !strings.Contains(screen.String(), word) {
			t.Errorf("%q: no %q in:\n%s", args, word, &screen)
		}
	}
	return screen.String()
}

func TestQuestionsAreAskedOnceAndObeyed(t *testing.T) {
	s := testserver.Start(t)
	env := map[string]string{"OFFPRINT_HOME": t.TempDir(), cli.ServerVariable: s.URL, cli.TokenVariable: s.Token}
	dir := designtest.Repo(t, map[string]string{
		".storybook/main.js":  `export default { stories: ["../src/*.stories.jsx"] };`,
		"src/index.js":        `export const Tag = () => "Tag";`,
		"src/Tag.stories.jsx": `import { Tag } from "./index"; export default { title: "Tag", component: Tag }; export const Plain = {};`,
	})
	sync := []string{"sync", dir}
	atTerminal(t, env, "n\n", sync, 4, "a new project on "+s.URL, "screenshots", "Nothing was sent")
	atTerminal(t, env, "y\n", sync, 0, "Synced version 1", "1 component, 1 preview")

	designtest.Write(t, dir, map[string]string{"src/Bad.stories.jsx": `export default { title: "Bad" };
export const Worse = { render: () => { throw new Error("\x1b[2Jboom"); } };`})
	shown := atTerminal(t, env, "\n", sync, 6, "src/Bad.stories.jsx:2: error: bad--worse", "1 broken preview", "Review")
	if strings.Contains(shown, "\x1b") {
		t.Errorf("a story's message reached the terminal as it was:\n%q", shown)
	}
	atTerminal(t, env, "yes\n", sync, 0, "Synced version 2")
	if shown := atTerminal(t, env, "", sync, 0, "Unchanged at version 2"); strings.Contains(shown, "[y/N]") {
		t.Errorf("it asked again:\n%s", shown)
	}
}

func TestWrongCommandLines(t *testing.T) {
	env := map[string]string{"OFFPRINT_HOME": t.TempDir()}
	for line, word := range map[string]string{
		"grade Button":                              "--accept",
		"grade Button --accept --reject":            "--accept",
		"sync --render-sample -1":                   "-1",
		"check --render-sample 2 --no-render-check": "cannot go together",
		"sync --branch=":                            "empty",
		"export onlyone":                            "DIR is missing",
		"preview":                                   "promote",
	} {
		atTerminal(t, env, "", strings.Fields(line), 2, word)
	}
	atTerminal(t, env, "", []string{"sync", "no-such-folder"}, 1, `no folder "no-such-folder"`)
}
