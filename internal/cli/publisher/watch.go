package publisher

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/cli"
	"github.com/offprint-dev/offprint/internal/cli/term"
	"github.com/offprint-dev/offprint/watch"
)

func watchCommand(app *cli.App) *cobra.Command {
	var since int64
	cmd := &cobra.Command{
		Use:   "watch REF",
		Short: "Print an artifact's events as they happen",
		Long: `Print an artifact's events as they happen, until it is deleted or you interrupt.

A broken connection is made again, and no event is missed.`,
		Example: `  publisher watch report.md
  publisher watch docs-site --since 0 --json`,
		Args: cli.Args, ValidArgsFunction: app.CompleteArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			if since < 0 {
				return cli.Usagef("--since must not be negative")
			}
			if !cmd.Flags().Changed("since") {
				return runWatch(cmd.Context(), app, args[0], nil)
			}
			return runWatch(cmd.Context(), app, args[0], &since)
		},
	}
	cmd.Flags().Int64Var(&since, "since", 0, "first print the events after `SEQ` (default: only new ones)")
	return cmd
}

func runWatch(ctx context.Context, app *cli.App, refText string, since *int64) error {
	app.RunsUntilInterrupted = true
	ref, err := app.Resolve(ctx, refText)
	if err != nil {
		return err
	}
	o := watch.FollowOptions{
		URL: ref.Client.URL(), Header: ref.Client.Header(), Dial: ref.Dial, Proxy: client.Proxy,
		Artifact: ref.Artifact, Since: since,
	}
	if !app.JSON {
		o.Lost = func(err error) { app.Err.Linef("Connection lost (%s); trying again.", err) }
	}
	return watch.Follow(ctx, o, func(e api.Event) error {
		if since != nil && e.Seq < *since && !app.JSON {
			app.Err.Linef("--since %d is beyond the log, which ends at %d; watching from there.", *since, e.Seq)
		}
		since = nil // only the greeting answers it
		return app.Print(e, func(out *term.Writer) {
			switch e.Type {
			case api.EventConnected:
				out.Linef("%d\t%s to %s", e.Seq, e.Type, e.Artifact)
			case api.EventVersion:
				out.Linef("%d\t%s %d", e.Seq, e.Type, e.Version)
			default:
				out.Linef("%d\t%s", e.Seq, e.Type)
			}
		})
	})
}
