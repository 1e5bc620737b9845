package e2e

import (
	"flag"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/spf13/cobra"

	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/cli"
	"github.com/offprint-dev/offprint/internal/cli/designsync"
	"github.com/offprint-dev/offprint/internal/cli/publisher"
	"github.com/offprint-dev/offprint/internal/cli/term"
)

var updateReference = flag.Bool("update", false, "write docs/reference.md from the commands' help")

const (
	regenerate       = "go test ./e2e -run ManualReference -update"
	referenceOpening = "# Command reference\n\n" +
		"Every command and flag. `COMMAND --help` adds examples, and [Commands](commands.md) covers what they have in common. " +
		"`--json` and `--server` go with any command.\n\n" +
		"<!-- Generated from the commands' help by: " + regenerate + " -->\n"
)

// programs gives the two trees from which --help is printed.
func programs() []*cobra.Command {
	getenv := func(string) string { return "" }
	app := &cli.App{Out: &term.Writer{Raw: io.Discard}, Err: &term.Writer{Raw: io.Discard}, Getenv: getenv}
	return []*cobra.Command{publisher.New(app), designsync.New(app)}
}

func describeCommand(cmd *cobra.Command) string {
	level := "###"
	if !cmd.HasParent() {
		level = "##"
	}
	usage := strings.TrimSuffix(cmd.UseLine(), " [flags]")
	text := fmt.Sprintf("\n%s `%s`\n\n%s.\n", level, usage, cmd.Short)
	if flags := cmd.LocalFlags().FlagUsagesWrapped(120); flags != "" {
		text += "\n```text\n" + flags + "```\n"
	}
	for _, sub := range cmd.Commands() {
		if sub.IsAvailableCommand() {
			text += describeCommand(sub)
		}
	}
	return text
}

func TestManualReferenceIsTheHelp(t *testing.T) {
	const file = "../docs/reference.md"
	want := referenceOpening
	for _, root := range programs() {
		want += describeCommand(root)
	}
	if *updateReference {
		assert.OK(t, os.WriteFile(file, []byte(want), 0o600))
	}
	got, err := os.ReadFile(file)
	assert.OK(t, err)
	if string(got) != want {
		t.Errorf("the reference is behind --help; run `%s`\n%s", regenerate, diff.Diff(file, got, "--help", []byte(want)))
	}
}

// The other pages are written, not generated, so their examples could outlive a command or a flag.
func TestManualShowsOnlyRealCommandsAndFlags(t *testing.T) {
	// A call runs to the end of its line, or to where the shell would begin something else.
	call := regexp.MustCompile(`(?m)(?:^\s*|\$ |\$\(|[|;&:] )(publisher|designsync) ((?:"[^"\n]*"|'[^'\n]*'|[^\n|;&#)])*)`)
	quoted := regexp.MustCompile(`"[^"]*"|'[^']*'`)
	subcommand := regexp.MustCompile(`^[a-z][a-z-]*$`)
	longFlag := regexp.MustCompile(`(?:^|[ \[])--([a-z][a-z0-9-]*)`)
	roots := map[string]*cobra.Command{}
	for _, root := range programs() {
		roots[root.Name()] = root
	}
	calls := 0
	for name, page := range readManual(t) {
		for _, code := range page.code {
			for _, found := range call.FindAllStringSubmatch(code.text, -1) {
				calls++
				own, _, _ := strings.Cut(quoted.ReplaceAllString(found[2], "TEXT"), " -- ")
				cmd, rest, _ := roots[found[1]].Find(strings.Fields(own))
				takesArguments := strings.Contains(cmd.Use, " ")
				if !takesArguments && len(rest) > 0 && subcommand.MatchString(rest[0]) {
					t.Errorf("%s: %s has no command %s", name, cmd.CommandPath(), rest[0])
				}
				for _, f := range longFlag.FindAllStringSubmatch(own, -1) {
					if f[1] != "help" && cmd.Flag(f[1]) == nil {
						t.Errorf("%s: %s has no flag --%s", name, cmd.CommandPath(), f[1])
					}
				}
			}
		}
	}
	if calls == 0 {
		t.Error("found no command in the manual")
	}
}
