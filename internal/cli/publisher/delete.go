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
	var yes, purge bool
	var version, proposal cli.Version
	cmd := &cobra.Command{
		Use:     "delete REF",
		Short:   "Delete an artifact and all its versions; it can be brought back for 30 days",
		Example: "  publisher delete report.md --yes\n  publisher delete k3v7q2m5xw4tzr6a --purge\n  publisher delete report.md --version 3 --purge",
		Args:    cli.Args, ValidArgsFunction: app.CompleteArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case version == 0 && proposal == 0:
				return runDelete(cmd.Context(), app, args[0], yes, purge)
			case !purge:
				return artifact.Usagef("one version or proposal cannot be brought back, so deleting it takes --purge")
			}
			return runPurgeVersion(cmd.Context(), app, args[0], api.VersionInput{Version: int(version), Proposal: int(proposal)}, yes)
		},
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask; required with no terminal")
	cmd.Flags().BoolVar(&purge, "purge", false, "erase it from the server at once and for good, even if it is already deleted")
	cmd.Flags().Var(&version, "version", "with --purge, erase only version `N`")
	cmd.Flags().Var(&proposal, "proposal", "with --purge, erase only a design project's proposal `N`")
	return cmd
}

// findDoomed describes what is to be deleted. A purge also takes the id or URL of a deleted artifact, and then only its id is known.
func findDoomed(ctx context.Context, app *cli.App, refText string, purge bool) (ref *cli.Ref, a api.Artifact, err error) {
	ref, err = app.Resolve(ctx, refText)
	if purge && artifact.Is(err, artifact.CodeNotFound) {
		if !artifact.IsID(refText) {
			return nil, a, artifact.AsError(err).WithHint("If it is already deleted, give its id; `publisher list --deleted` shows them.")
		}
		ref = &cli.Ref{Target: api.Target{Artifact: refText}}
		ref.Conn, err = app.Connect(ctx)
	}
	if err != nil {
		return nil, a, err
	}
	a, err = client.Call(ctx, ref.Client, api.GetArtifact, api.VersionInput{Target: ref.Target})
	if purge && artifact.Is(err, artifact.CodeNotFound) {
		a.ID, err = ref.Artifact, nil
	}
	return ref, a, err
}

func runDelete(ctx context.Context, app *cli.App, refText string, yes, purge bool) error {
	ref, a, err := findDoomed(ctx, app, refText, purge)
	if err != nil {
		return err
	}
	what := fmt.Sprintf("%q and all its versions", a.Title)
	if a.Head == 0 {
		what = "the deleted artifact " + a.ID
	}
	op, status, action := api.DeleteArtifact, "deleted", "delete "+what
	if purge {
		op, status, action = api.Purge, "purged", "erase "+what+" for good"
	}
	if !yes {
		if err := app.Confirm(ctx, action); err != nil {
			return err
		}
		if ref.Conn, err = app.Connect(ctx); err != nil {
			return err
		}
	}
	if _, err := client.Call(ctx, ref.Client, op, ref.Target); err != nil {
		return err
	}
	if err := ref.Bases().Forget(a.ID); err != nil {
		return artifact.Errorf(artifact.CodeFailed, "%s %s, but cannot forget its local paths: %w", status, what, err).
			WithHint("Publish them with --new.")
	}
	return app.Print(map[string]string{"id": a.ID, "title": a.Title, "status": status}, func(out *term.Writer) {
		if purge {
			out.Linef("Purged %s. Backups, and copies that others have taken, still hold it.", what)
			return
		}
		out.Linef("Deleted %s (%s)", term.Bold.Of(a.Title), a.ID)
		out.Linef("For %d days, `publisher undelete %s` brings it back.", api.KeptDays, a.ID)
	})
}
