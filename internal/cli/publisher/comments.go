package publisher

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/cli"
	"github.com/offprint-dev/offprint/internal/cli/term"
	"github.com/offprint-dev/offprint/watch"
)

func commentsCommand(app *cli.App) *cobra.Command {
	var (
		in    api.ListThreadsInput
		since int64
		wait  bool
	)
	cmd := &cobra.Command{
		Use:   "comments REF",
		Short: "List threads with their source lines, or wait for the next",
		Long: `List threads, each with its file and line in the latest version.

The answer has a cursor, seq. Pass it as --since to get only the threads that
changed after it: with --wait, in a loop, no comment is ever missed.`,
		Example: `  publisher comments report.md --open
  publisher comments report.md --wait --since 12 --json`,
		Args: cli.Args, ValidArgsFunction: app.CompleteArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			if since < 0 {
				return artifact.Usagef("--since must not be negative")
			}
			if err := cli.Apart(cmd, [2]string{"wait", "cursor"}); err != nil {
				return err
			}
			if cmd.Flags().Changed("since") {
				in.Since = &since
			}
			return runComments(cmd.Context(), app, args[0], in, wait)
		},
	}
	cmd.Flags().BoolVar(&wait, "wait", false, "wait until there is a thread to list (without --since: one that changes from now on)")
	cmd.Flags().Int64Var(&since, "since", 0, "list only threads that changed after `SEQ`")
	cmd.Flags().BoolVar(&in.Open, "open", false, "leave out resolved threads")
	cli.PagingFlags(cmd, &in.Paging)
	return cmd
}

func runComments(ctx context.Context, app *cli.App, refText string, in api.ListThreadsInput, wait bool) error {
	find := app.Aim
	if wait {
		find = app.Resolve // a watch takes an id
	}
	ref, err := find(ctx, refText)
	if err != nil {
		return err
	}
	in.Target = ref.Target
	var list api.Threads
	if wait {
		list, err = awaitThreads(ctx, app, ref, in)
	} else {
		list, err = collectThreads(ctx, ref.Client, in)
	}
	if err != nil {
		return err
	}
	return app.Print(list, func(out *term.Writer) {
		buffer, buffered := bufio.NewWriter(out.Raw), *out
		buffered.Raw = buffer
		for _, t := range list.Items {
			printThread(&buffered, t)
		}
		_ = buffer.Flush() // as for any line, there is nowhere to report to
		if len(list.Items) == 0 {
			app.Err.Linef("No comments found.")
		} else {
			app.Err.Linef("To answer one: publisher reply REF THREAD TEXT")
		}
		if list.NextCursor != "" {
			app.Err.Linef("There are more: add --cursor=%s", list.NextCursor)
		} else {
			app.Err.Linef("For what comes next: --wait --since %d", list.Seq)
		}
	})
}

func collectThreads(ctx context.Context, c *client.Client, in api.ListThreadsInput) (all api.Threads, err error) {
	all.List, err = cli.Collect(in.Paging, func(paging api.Paging) (api.List[api.Thread], error) {
		in.Paging = paging
		page, err := client.Call(ctx, c, api.ListThreads, in)
		if all.Seq == 0 || in.Since != nil {
			all.Seq = page.Seq
		}
		return page.List, err
	})
	return all, err
}

// awaitThreads looks once the stream is open and after each comment event, so nothing falls between the two.
func awaitThreads(ctx context.Context, app *cli.App, ref *cli.Ref, in api.ListThreadsInput) (list api.Threads, err error) {
	found := errors.New("found")
	o := ref.FollowOptions(nil)
	greeted := false
	err = watch.Follow(ctx, o, func(e api.Event) (err error) {
		switch {
		case e.Type == api.EventConnected && !greeted:
			// A cursor from beyond the log would hide the comments to come.
			if greeted = true; in.Since == nil || *in.Since > e.Seq {
				in.Since = &e.Seq
			}
		case e.Type != api.EventComment:
			return nil
		default:
			// The server may have restarted elsewhere in the meantime.
			if ref.Conn, err = app.Connect(ctx); err != nil {
				return err
			}
		}
		if list, err = collectThreads(ctx, ref.Client, in); err == nil && len(list.Items) > 0 {
			return found
		}
		return err
	})
	switch {
	case errors.Is(err, found):
		return list, nil
	case err == nil:
		return list, artifact.Errorf(artifact.CodeNotFound, "the artifact was deleted before a comment came")
	}
	return list, err
}

func threadPlace(t api.Thread) string {
	place := t.File
	if t.Line > 0 {
		place = fmt.Sprintf("%s:%d", t.File, t.Line)
	}
	if part := cmp.Or(t.Anchor.Preview, t.Anchor.Component); part != "" {
		place = strings.TrimSpace(place + " (" + part + ")")
	}
	return cmp.Or(place, "the artifact")
}

func printThread(out *term.Writer, t api.Thread) {
	state := "open"
	if t.Resolved {
		state = "resolved"
	}
	if t.Outdated {
		state += ", outdated"
	}
	out.Linef("%s  %s  %s", term.Cyan.Of(threadPlace(t)), term.Bold.Of(t.ID), state)
	if t.Quote != "" {
		out.Linef("  > %s", t.Quote)
	}
	for _, m := range t.Messages {
		out.Linef("  %s, %s:", term.Bold.Of(m.Byline()), out.Time(m.Created))
		// Set in further, so that a comment cannot pose as another.
		for line := range strings.Lines(m.Text) {
			out.Linef("    %s", strings.TrimSuffix(line, "\n"))
		}
	}
	out.Linef("")
}
