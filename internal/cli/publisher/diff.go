package publisher

import (
	"context"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/cli"
	"github.com/offprint-dev/offprint/internal/cli/term"
)

func diffCommand(app *cli.App) *cobra.Command {
	return &cobra.Command{
		Use:   "diff REF [A [B]]",
		Short: "Show what changed between two versions",
		Long: `Show what changed from version A to version B, as a unified diff.

B is the latest if left out, and A the one before it.`,
		Example: `  publisher diff report.md
  publisher diff report.md 2 5`,
		Args: cli.Args, ValidArgsFunction: app.CompleteArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			var ends [2]cli.Version
			for i, arg := range args[1:] {
				if err := ends[i].Set(arg); err != nil {
					return err
				}
			}
			return runDiff(cmd.Context(), app, args[0], int(ends[0]), int(ends[1]))
		},
	}
}

func runDiff(ctx context.Context, app *cli.App, refText string, from, to int) error {
	ref, err := app.Aim(ctx, refText)
	if err != nil {
		return err
	}
	if from == 0 {
		to = ref.Version
	}
	diff, err := client.Call(ctx, ref.Client, api.DiffVersions, api.DiffInput{Target: ref.Target, From: from, To: to})
	if err != nil {
		return err
	}
	if diff.Files == nil {
		diff.Files = []api.FileDiff{}
	}
	return app.Print(diff, func(out *term.Writer) {
		if len(diff.Files) == 0 {
			app.Err.Linef("Versions %d and %d have the same files.", diff.From, diff.To)
		}
		for _, f := range diff.Files {
			switch {
			case f.Binary:
				out.Linef("Binary file %s was %s", f.Path, f.Status)
			case f.Patch == "":
				out.Linef("File %s was %s", f.Path, f.Status)
			default:
				printPatch(out, f.Patch)
			}
		}
	})
}

// printPatch escapes control characters in a pipe too, since a pager or a CI
// log is behind most pipes. Tabs and line ends stay, so the patch applies.
func printPatch(out *term.Writer, patch string) {
	var text strings.Builder
	inHunk := false
	for line := range strings.Lines(patch) {
		body := strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
		inHunk = inHunk || line[0] == '@'
		style := term.Plain
		switch {
		case !inHunk:
			style = term.Bold
		case line[0] == '@':
			style = term.Cyan
		case line[0] == '+':
			style = term.Green
		case line[0] == '-':
			style = term.Red
		}
		text.WriteString(out.Paint(style, term.EscapeExcept(body, "\t")) + line[len(body):])
	}
	_, _ = io.WriteString(out.Raw, text.String())
}
