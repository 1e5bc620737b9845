package publisher

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/cli"
	"github.com/offprint-dev/offprint/internal/cli/term"
)

func inboxCommand(app *cli.App) *cobra.Command {
	var in api.ListInboxInput
	var markRead bool
	cmd := &cobra.Command{
		Use:   "inbox",
		Short: "List your shares, comments, mentions, requests and open decisions",
		Example: `  publisher inbox
  publisher inbox --unread --mark-read --json`,
		Args: cli.Args, ValidArgsFunction: app.CompleteArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return runInbox(cmd.Context(), app, in, markRead) },
	}
	cmd.Flags().BoolVar(&in.Unread, "unread", false, "leave out what has been read")
	cmd.Flags().BoolVar(&markRead, "mark-read", false, "mark what is listed as read")
	cli.PagingFlags(cmd, &in.Paging)
	return cmd
}

func runInbox(ctx context.Context, app *cli.App, in api.ListInboxInput, markRead bool) error {
	conn, err := app.Connect(ctx)
	if err != nil {
		return err
	}
	list, err := cli.Collect(in.Paging, func(page api.Paging) (api.List[api.Notice], error) {
		in.Paging = page
		return client.Call(ctx, conn.Client, api.ListInbox, in)
	})
	if err != nil {
		return err
	}
	table := &term.Table{Header: []string{"STATE", "WHEN", "NOTICE", "URL"}, Flexible: "NOTICE"}
	err = cli.PrintList(app, list, table, func(n api.Notice) []string {
		state := "unread"
		if n.Read {
			state = "read"
		}
		return []string{state, app.Out.Time(n.Created), n.Text, n.URL}
	}, "No notices found.")
	if err != nil || !markRead {
		return err
	}
	// Only what was printed, so that a notice which arrives meanwhile is not lost.
	for page := range slices.Chunk(list.Items, 1000) {
		var read api.MarkReadInput
		for _, n := range page {
			read.Notices = append(read.Notices, n.ID)
		}
		if _, err := client.Call(ctx, conn.Client, api.MarkRead, read); err != nil {
			return err
		}
	}
	return nil
}
