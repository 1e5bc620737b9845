package publisher

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/cli"
	"github.com/offprint-dev/offprint/internal/cli/term"
)

func editCommands(app *cli.App) []*cobra.Command {
	var in api.ReplaceInput
	cmd := &cobra.Command{
		Use:   "edit REF",
		Short: "Make one exact replacement in the live version",
		Long: `Replace text that occurs exactly once in the live version's source, as a new version.

Your local files are not touched: pull before you next publish them.`,
		Example: `  publisher edit report.md --replace 'in March' --with 'in April'
  publisher edit site --file style.css --replace '#c00' --with '#06c'`,
		Args: cli.Args, ValidArgsFunction: app.CompleteArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := cli.NotEmpty(cmd, "replace"); err != nil {
				return err
			}
			return runEdit(cmd.Context(), app, args[0], in)
		},
	}
	cmd.Flags().StringVar(&in.Old, "replace", "", "the `OLD` text")
	cmd.Flags().StringVar(&in.New, "with", "", "the `NEW` text, which may be empty")
	cmd.Flags().StringVar(&in.Path, "file", "", "edit the file published as `PATH` (default: the page)")
	_ = cmd.MarkFlagRequired("replace")
	_ = cmd.MarkFlagRequired("with")
	return []*cobra.Command{cmd}
}

func runEdit(ctx context.Context, app *cli.App, refText string, in api.ReplaceInput) error {
	ref, err := app.Aim(ctx, refText)
	if err != nil {
		return err
	}
	in.Target = ref.Target
	r, err := client.Call(ctx, ref.Client, api.ReplaceText, in)
	if err != nil {
		return err
	}
	return app.Print(r, func(out *term.Writer) {
		if r.Status == api.Unchanged {
			out.Linef("%s is unchanged at version %d", term.Bold.Of(r.Title), r.Version)
		} else {
			out.Linef("%s %s: version %d", term.Green.Of("Edited"), term.Bold.Of(r.Title), r.Version)
		}
		out.Field("URL", term.Cyan.Of(r.URL))
		out.Field("Audience", r.Audience.Describe())
	})
}
