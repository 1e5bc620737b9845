package publisher

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/cli"
	"github.com/offprint-dev/offprint/internal/cli/term"
)

func deleteCommand(app *cli.App) *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use:     "delete REF",
		Short:   "Delete an artifact and all its versions",
		Example: "  publisher delete report.md --yes",
		Args:    cli.Args, ValidArgsFunction: app.CompleteArgs,
		RunE: func(cmd *cobra.Command, args []string) error { return runDelete(cmd.Context(), app, args[0], yes) },
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask; required with no terminal")
	return cmd
}

func runDelete(ctx context.Context, app *cli.App, refText string, yes bool) error {
	ref, err := app.Resolve(ctx, refText)
	if err != nil {
		return err
	}
	a, err := client.Call(ctx, ref.Client, api.GetArtifact, api.VersionInput{Target: ref.Target})
	if err != nil {
		return err
	}
	if !yes {
		if err := app.Confirm(ctx, fmt.Sprintf("delete %q and its %s", a.Title, term.Count(a.Head, "version"))); err != nil {
			return err
		}
		if ref.Conn, err = app.Connect(ctx); err != nil {
			return err
		}
	}
	if _, err := client.Call(ctx, ref.Client, api.DeleteArtifact, ref.Target); err != nil {
		return err
	}
	if err := ref.Bases().Forget(a.ID); err != nil {
		return artifact.Errorf(artifact.CodeFailed, "deleted %q, but cannot forget its local paths: %w", a.Title, err).
			WithHint("Publish them with --new.")
	}
	return app.Print(map[string]string{"id": a.ID, "title": a.Title, "status": "deleted"}, func(out *term.Writer) {
		out.Linef("Deleted %s (%s)", term.Bold.Of(a.Title), a.ID)
	})
}
