package publisher

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/cli"
	"github.com/offprint-dev/offprint/internal/cli/term"
)

func transferCommand(app *cli.App) *cobra.Command {
	var in api.TransferInput
	cmd := &cobra.Command{
		Use:   "transfer [REF]",
		Short: "Give an artifact, or all of a user's, to another user, as an administrator",
		Example: `  publisher transfer https://pages.example.com/a/k3v7q2xw5mhd4rta --to ada@example.com
  publisher transfer --from docs-bot --to ada@example.com`,
		Args: cli.Args, ValidArgsFunction: app.CompleteArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			if in.To == "" || (len(args) == 0) == (in.From == "") {
				return artifact.Usagef("give --to, and either REF or --from")
			}
			if len(args) > 0 {
				in.Artifact = args[0]
			}
			return runTransfer(cmd.Context(), app, in)
		},
	}
	cmd.Flags().StringVar(&in.To, "to", "", "the new owner's `NAME`")
	cmd.Flags().StringVar(&in.From, "from", "", "move all that the user `NAME` owns")
	return cmd
}

func runTransfer(ctx context.Context, app *cli.App, in api.TransferInput) error {
	if in.Artifact != "" {
		// An administrator can transfer what they cannot open, and so cannot look up.
		if ref, err := app.Resolve(ctx, in.Artifact); err == nil {
			in.Artifact = ref.Artifact
		} else if in.Artifact = cli.IDIn(in.Artifact); !artifact.IsID(in.Artifact) {
			return err
		}
	}
	done, err := callServer(ctx, app, api.Transfer, in)
	if err != nil {
		return err
	}
	return app.Print(done, func(out *term.Writer) {
		out.Linef("Gave %s to %s.", term.Count(len(done.Artifacts), "artifact"), term.Bold.Of(done.Owner.Name))
		for _, name := range done.Unnamed {
			out.Linef("They already use the name %s, so the artifact that had it is now known by its URL alone.", term.Bold.Of(name))
		}
	})
}
