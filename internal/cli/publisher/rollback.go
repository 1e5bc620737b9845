package publisher

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/cli"
	"github.com/offprint-dev/offprint/internal/cli/term"
)

func rollbackCommand(app *cli.App) *cobra.Command {
	return &cobra.Command{
		Use:   "rollback REF N",
		Short: "Publish an earlier version again, as a new one",
		Long: `Publish version N again, as a new version. History is kept.

Your local files are not touched: pull before you next publish them.`,
		Example: "  publisher rollback report.md 3",
		Args:    cli.Args, ValidArgsFunction: app.CompleteArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			var version cli.Version
			if err := version.Set(args[1]); err != nil {
				return err
			}
			return runRollback(cmd.Context(), app, args[0], int(version))
		},
	}
}

func runRollback(ctx context.Context, app *cli.App, refText string, version int) error {
	ref, err := app.Aim(ctx, refText)
	if err != nil {
		return err
	}
	r, err := client.Call(ctx, ref.Client, api.Rollback, api.VersionInput{Target: ref.Target, Version: version})
	if err != nil {
		return err
	}
	return app.Print(r, func(out *term.Writer) {
		if r.Status == api.Unchanged {
			out.Linef("%s is unchanged: version %d has the same content as version %d", term.Bold.Of(r.Title), r.Version, version)
		} else {
			out.Linef("%s %s: version %d is version %d again", term.Green.Of("Rolled back"), term.Bold.Of(r.Title), r.Version, version)
		}
		out.Field("URL", term.Cyan.Of(r.URL))
		out.Field("Audience", r.Audience.Describe())
	})
}
