package publisher

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/cli"
	"github.com/offprint-dev/offprint/internal/cli/term"
)

func adminCommand(app *cli.App) *cobra.Command {
	commands := append([]*cobra.Command{checkCommand(app), gcCommand(app), auditCommand(app)}, backupCommands(app)...)
	return cli.Group("admin", "Look after the server's data, as an administrator", commands...)
}

func checkCommand(app *cli.App) *cobra.Command {
	return &cobra.Command{
		Use:     "check",
		Short:   "Read and hash every version, proposal and asset",
		Example: "  publisher admin check --json",
		Args:    cli.Args, ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error { return runCheck(cmd.Context(), app) },
	}
}

func runCheck(ctx context.Context, app *cli.App) error {
	all := api.Checked{Problems: []*api.Damage{}}
	for in := (api.CheckInput{}); ; {
		part, err := callServer(ctx, app, api.CheckStorage, in)
		if err != nil {
			return err
		}
		all.Artifacts += part.Artifacts
		all.Versions += part.Versions
		all.Proposals += part.Proposals
		all.Assets += part.Assets
		all.Bytes += part.Bytes
		all.Problems = append(all.Problems, part.Problems...)
		if in.Cursor = part.NextCursor; in.Cursor == "" {
			break
		}
	}
	all.OK = len(all.Problems) == 0
	err := app.Print(all, func(out *term.Writer) {
		for _, d := range all.Problems {
			out.Linef("%s%s: %s", term.Bold.Of(d.Artifact), damagedPart(d), d.Message)
		}
		out.Linef("Read %s, %s and %s of %s (%s): %s.", term.Count(all.Versions, "version"), term.Count(all.Proposals, "proposal"),
			term.Count(all.Assets, "asset"), term.Count(all.Artifacts, "artifact"), artifact.FormatSize(all.Bytes), term.Count(len(all.Problems), "problem"))
	})
	if err != nil || all.OK {
		return err
	}
	return artifact.Errorf(artifact.CodeNotOK, "the server's storage is damaged").
		WithHint("Publish each damaged file again to its artifact, and replace each damaged asset, or restore a backup.")
}

func damagedPart(d *api.Damage) (text string) {
	if d.Path != "" {
		text = " " + d.Path
	}
	if len(d.Versions) > 0 {
		text += fmt.Sprint(", versions ", d.Versions)
	}
	if len(d.Proposals) > 0 {
		text += fmt.Sprint(", proposals ", d.Proposals)
	}
	if d.Asset != "" {
		text += ", asset " + d.Asset
	}
	return text
}

func gcCommand(app *cli.App) *cobra.Command {
	grace := api.DefaultGrace
	cmd := &cobra.Command{
		Use:   "gc",
		Short: api.CollectGarbage.Summary,
		Example: `  publisher admin gc
  publisher admin gc --grace 1h`,
		Args: cli.Args, ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if grace < time.Second {
				return artifact.Usagef("--grace must be at least 1s")
			}
			done, err := callServer(cmd.Context(), app, api.CollectGarbage, api.CollectInput{Grace: int64(grace.Seconds())})
			if err != nil {
				return err
			}
			return app.Print(done, func(out *term.Writer) {
				out.Linef("Erased %s, and removed %s (%s).", term.Count(done.Artifacts, "deleted artifact"), term.Count(done.Packs, "pack"), artifact.FormatSize(done.Bytes))
				if done.Runs > 0 {
					out.Linef("Removed %s.", term.Count(done.Runs, "old run"))
				}
				if done.Audit > 0 {
					out.Linef("Removed %s from the audit log.", term.Count(done.Audit, "old record"))
				}
				if done.Versions+done.Rewritten > 0 {
					out.Linef("Removed %s, and rewrote %s.", term.Count(done.Versions, "old version"), term.Count(done.Rewritten, "pack"))
				}
				if done.Waiting > 0 {
					out.Linef("Left %s for a run after the grace period.", term.Count(done.Waiting, "unused pack"))
				}
				if done.Foreign > 0 {
					out.Linef("Left %s that this database does not know as its own.", term.Count(done.Foreign, "object"))
				}
			})
		},
	}
	cmd.Flags().Var((*cli.Period)(&grace), "grace", "leave unused bytes this `LONG` for uploads and backups under way")
	return cmd
}
