package publisher

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"github.com/spf13/cobra"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/cli"
	"github.com/offprint-dev/offprint/internal/cli/term"
	"github.com/offprint-dev/offprint/internal/responder"
	"github.com/offprint-dev/offprint/watch"
)

func watchCommand(app *cli.App) *cobra.Command {
	var since int64
	var reply replyFlags
	cmd := &cobra.Command{
		Use:   "watch REF",
		Short: "Print an artifact's events as they happen",
		Long: `Print an artifact's events as they happen, until it is deleted or you interrupt.

A broken connection is made again, and no event is missed.

With --reply-with, each new comment by an editor is answered by a command, as your agent.`,
		Example: `  publisher watch report.md
  publisher watch docs-site --since 0 --json
  publisher watch report.md --reply-with "python3 answer.py"
  publisher watch report.md --pause`,
		Args: cli.Args, ValidArgsFunction: app.CompleteArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			if since < 0 {
				return artifact.Usagef("--since must not be negative")
			}
			control, err := chosenControl(cmd)
			if err == nil {
				err = reply.check(cmd)
			}
			switch {
			case err != nil:
				return err
			case control != nil:
				return control.run(cmd.Context(), app, args[0])
			case cmd.Flags().Changed("since"):
				return runWatch(cmd.Context(), app, args[0], &since, reply.options)
			}
			return runWatch(cmd.Context(), app, args[0], nil, reply.options)
		},
	}
	cmd.Flags().Int64Var(&since, "since", 0, "first print the events after `SEQ` (default: only new ones)")
	reply.add(cmd)
	for _, c := range watchControls() {
		cmd.Flags().Bool(c.flag, false, c.usage)
	}
	return cmd
}

func runWatch(ctx context.Context, app *cli.App, refText string, since *int64, reply responder.Options) error {
	app.RunsUntilInterrupted = true
	ref, err := app.Resolve(ctx, refText)
	if err != nil {
		return err
	}
	o := ref.FollowOptions(since)
	if !app.JSON {
		o.Lost = func(err error) { app.Err.Linef("Connection lost (%s); trying again.", err) }
	}
	follow := func(each func(api.Event) error) error { return watch.Follow(ctx, o, each) }
	me := sync.OnceValue(func() artifact.User {
		identity, _ := client.Call(ctx, ref.Client, api.WhoAmI, api.None{}) // the line does without the name
		return identity.User
	})
	show := func(e api.Event) error {
		if since != nil && e.Seq < *since && !app.JSON {
			app.Err.Linef("--since %d is beyond the log, which ends at %d; watching from there.", *since, e.Seq)
		}
		since = nil // only the greeting answers it
		return app.Print(e, func(out *term.Writer) { out.Linef("%d\t%s", e.Seq, describeEvent(e, me)) })
	}
	if reply.Command == nil {
		return follow(show)
	}
	return withReplies(ctx, app, ref, reply, show, follow)
}

// describeEvent names what changed, as the command that would show it takes it.
func describeEvent(e api.Event, me func() artifact.User) string {
	text := string(e.Type)
	switch {
	case e.Type == api.EventConnected:
		text += " to " + e.Artifact
	case e.Type == api.EventVersion:
		text += fmt.Sprintf(" %d", e.Version)
	case e.Change == api.ThreadResolved || e.Change == api.ThreadReopened:
		text += fmt.Sprintf(" thread %s %s", e.Thread, e.Change)
	case e.Thread != "":
		text += fmt.Sprintf(" %s in thread %s", cmp.Or(e.Change, "changed"), e.Thread)
	case e.Document != "":
		text += " " + e.Collection + " " + e.Document
	case e.Proposal > 0:
		text += fmt.Sprintf(" #%d", e.Proposal)
	default:
		if subject := cmp.Or(e.Collection, e.Decision, e.Asset, e.Task); subject != "" {
			text += " " + subject
		}
	}
	if e.ByPlugin != "" {
		text += " by the plugin " + e.ByPlugin
	}
	switch {
	case e.To == "":
	case e.To == me().ID:
		text += ", to the agent of " + me().Name
	default:
		text += ", to another person's agent"
	}
	return text
}
