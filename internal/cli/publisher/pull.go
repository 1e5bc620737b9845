package publisher

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/offprint-dev/offprint/internal/cli"
	"github.com/offprint-dev/offprint/internal/cli/term"
	"github.com/offprint-dev/offprint/publish"
)

type pullOptions struct {
	ref, dir string
	version  cli.Version
	dotfiles bool
}

func pullCommand(app *cli.App) *cobra.Command {
	var o pullOptions
	cmd := &cobra.Command{
		Use:   "pull REF DIR",
		Short: "Write a version's files into a folder, merging with your edits",
		Long: `Write a version's files into a folder, merging with your edits.

No local edit is lost. Overlapping text gets conflict markers, and a conflicting
binary is saved beside yours. Afterwards, publishing DIR or its page updates REF.`,
		Example: `  publisher pull report.md .
  publisher pull docs-site old --version 3`,
		Args: cli.Args, ValidArgsFunction: app.CompleteArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			o.ref, o.dir = args[0], args[1]
			return runPull(cmd.Context(), app, o)
		},
	}
	cmd.Flags().Var(&o.version, "version", "the version (default: the latest)")
	cmd.Flags().BoolVar(&o.dotfiles, "dotfiles", false, "also write paths that start with a dot (never .git)")
	return cmd
}

func runPull(ctx context.Context, app *cli.App, o pullOptions) error {
	ref, err := app.Resolve(ctx, o.ref)
	if err != nil {
		return err
	}
	pulled, err := publish.Pull(ctx, ref.Client, ref.Bases(), publish.PullOptions{
		Artifact: ref.Artifact, Dir: o.dir, Version: cmp.Or(int(o.version), ref.Version), Dotfiles: o.dotfiles,
	})
	if pulled == nil {
		return err
	}
	// With conflicts there is both a result and an error.
	return cmp.Or(err, app.Print(pulled, func(out *term.Writer) {
		for _, w := range pulled.Warnings {
			app.PrintWarning(w)
		}
		out.Linef("Pulled version %d into %s", pulled.Version, pulled.Dir)
		out.Fields("Written", pulled.Written)
		out.Fields("Merged", pulled.Merged)
		out.Fields("Removed", pulled.Removed)
		out.Fields("Skipped", pulled.Skipped)
		out.Fields("Conflict", pulled.Conflicts)
	}))
}
