package publisher

import (
	"context"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/cli"
	"github.com/offprint-dev/offprint/internal/cli/term"
)

func keepCommand(app *cli.App) *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use:   "keep REF [N|all]",
		Short: "Keep only the last N versions; pinned and commented ones stay",
		Long: `Keep only the last N versions, now and after each publish. Pinned and commented ones stay.

Older versions cannot be brought back. With no N, this shows the limit.`,
		Example: "  publisher keep report.md 20\n  publisher keep report.md all",
		Args:    cli.Args, ValidArgsFunction: app.CompleteArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			var keep int
			if len(args) == 2 && args[1] != "all" {
				var err error
				if keep, err = strconv.Atoi(args[1]); err != nil || keep < 1 {
					return artifact.Usagef("%.40q is not a number of versions: give 1 or more, or all", args[1])
				}
			}
			ref, err := app.Resolve(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			var r api.Retention
			if len(args) == 1 {
				r, err = client.Call(cmd.Context(), ref.Client, api.GetRetention, ref.Target)
			} else {
				r, err = setKeep(cmd.Context(), app, ref, keep, yes)
			}
			if err != nil {
				return err
			}
			return app.Print(r, func(out *term.Writer) { printRetention(out, r) })
		},
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask before removing versions; required for that with no terminal")
	return cmd
}

func setKeep(ctx context.Context, app *cli.App, ref *cli.Ref, keep int, yes bool) (api.Retention, error) {
	if !yes {
		r, err := client.Call(ctx, ref.Client, api.KeepVersions, api.KeepInput{Target: ref.Target, Keep: keep, DryRun: true})
		if err == nil && len(r.Removed) > 0 {
			err = app.Confirm(ctx, fmt.Sprintf("remove %s for good", term.Count(len(r.Removed), "old version")))
		}
		if err != nil {
			return r, err
		}
	}
	return client.Call(ctx, ref.Client, api.KeepVersions, api.KeepInput{Target: ref.Target, Keep: keep})
}

func printRetention(out *term.Writer, r api.Retention) {
	if r.Keep == 0 {
		out.Linef("%s keeps every version.", r.ID)
		return
	}
	out.Linef("%s keeps its last %s, and any that is pinned, commented on or still needed.", r.ID, term.Count(r.Keep, "version"))
	if len(r.Removed) > 0 {
		out.Linef("Removed %s. `publisher admin gc` frees the space.", term.Count(len(r.Removed), "version"))
	}
}

func pinCommands(app *cli.App) []*cobra.Command {
	return []*cobra.Command{pinCommand(app, "pin", "Pinned", api.PinVersion), pinCommand(app, "unpin", "Unpinned", api.UnpinVersion)}
}

func pinCommand(app *cli.App, name, done string, op api.Op[api.PinInput, artifact.Version]) *cobra.Command {
	return &cobra.Command{
		Use:     name + " REF N",
		Short:   op.Summary,
		Example: "  publisher " + name + " report.md 3",
		Args:    cli.Args, ValidArgsFunction: app.CompleteArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			var version cli.Version
			if err := version.Set(args[1]); err != nil {
				return err
			}
			ref, err := app.Resolve(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			v, err := client.Call(cmd.Context(), ref.Client, op, api.PinInput{Target: ref.Target, Version: int(version)})
			if err != nil {
				return err
			}
			return app.Print(v, func(out *term.Writer) { out.Linef("%s version %d of %s", done, v.Number, term.Bold.Of(v.Title)) })
		},
	}
}
