package publisher

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/cli"
	"github.com/offprint-dev/offprint/internal/cli/term"
	"github.com/offprint-dev/offprint/internal/transfer"
)

func copyCommand(app *cli.App) *cobra.Command {
	var to string
	cmd := &cobra.Command{
		Use:   "copy REF",
		Short: "Copy an artifact, with its versions and comments, to another server",
		Long: `Copy an artifact, with its versions and comments, to another server.

The copy is private. Running this again resumes it, or brings it up to date.
If your usual server is the one named by --to, REF is on this home's own.`,
		Example: `  publisher login https://offprint.example.com
  publisher copy report.md --to https://offprint.example.com`,
		Args: cli.Args, ValidArgsFunction: app.CompleteArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			if to == "" {
				return artifact.Usagef("--to is missing").WithHint("Give the URL of the server to copy to.")
			}
			return runCopy(cmd.Context(), app, args[0], to)
		},
	}
	cmd.Flags().StringVar(&to, "to", "", "the `SERVER` to copy to, which you have logged in to")
	return cmd
}

func runCopy(ctx context.Context, app *cli.App, refText, server string) error {
	to, err := app.ConnectTo(ctx, server)
	if err != nil {
		return err
	}
	ref, err := resolveOriginal(ctx, *app, refText, to)
	if err != nil {
		return err
	}
	progress := app.Err.Progress("Copying")
	result, err := transfer.Copy(ctx, transfer.Options{
		From: ref.Client, To: to.Client, Artifact: ref.Artifact,
		Progress: func(done, total int64) { progress.Show(term.Bar("Copying versions", done, total)) },
	})
	progress.Close()
	if err != nil {
		return err
	}
	return app.Print(result, func(out *term.Writer) { printCopy(out, result) })
}

// resolveOriginal takes a copy of app, whose server it may change.
func resolveOriginal(ctx context.Context, app cli.App, refText string, to *cli.Conn) (*cli.Ref, error) {
	usual, err := app.Connect(ctx)
	if err != nil {
		return nil, err
	}
	if usual.Is(to) {
		if app.Server != "" || to.Local != nil {
			return nil, artifact.Usagef("%s would be both the source and the target", to.Client.URL()).
				WithHint("Name another server with --to, or the source with --server.")
		}
		getenv := app.Getenv
		app.Server, app.Getenv = cli.LocalServer, func(name string) string {
			if name == cli.TokenVariable {
				return "" // it is the target's
			}
			return getenv(name)
		}
	}
	return app.Resolve(ctx, refText)
}

func printCopy(out *term.Writer, r transfer.Result) {
	if r.Status == api.Unchanged {
		out.Linef("The copy of %s is up to date", term.Bold.Of(r.Title))
	} else {
		out.Linef("Copied %s: %s, %s", term.Bold.Of(r.Title), term.Count(r.Versions, "version"), term.Count(r.Threads, "thread"))
	}
	out.Field("URL", r.URL)
	out.Field("Audience", string(r.Audience))
	var left []string
	for _, l := range r.LeftBehind {
		left = append(left, l.Message)
	}
	out.Fields("Left out", left)
	if r.Audience == artifact.AudiencePrivate {
		out.Linef("Only you can open it until you share it with `publisher share`.")
	}
}
