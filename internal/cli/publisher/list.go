package publisher

import (
	"context"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/cli"
	"github.com/offprint-dev/offprint/internal/cli/term"
)

func listCommand(app *cli.App) *cobra.Command {
	var in api.ListArtifactsInput
	var deleted bool
	scopes := []string{"mine", "shared", "all"}
	cmd := &cobra.Command{
		Use:     "list",
		Aliases: []string{"ls"},
		Short:   "List artifacts, the last updated first",
		Example: `  publisher list --search "q3 report"
  publisher list --scope mine --limit 10 --json`,
		Args: cli.Args, ValidArgsFunction: app.CompleteArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if deleted {
				if err := cli.Apart(cmd, [2]string{"deleted", "scope"}, [2]string{"deleted", "search"}); err != nil {
					return err
				}
				return runListDeleted(cmd.Context(), app, in.Paging)
			}
			if !slices.Contains(scopes, in.Scope) {
				return artifact.Usagef("unknown scope %q", in.Scope).WithHint("Give mine, shared or all.")
			}
			return runList(cmd.Context(), app, in)
		},
	}
	cmd.Flags().StringVar(&in.Scope, "scope", "all", "whose artifacts: mine, shared (with you) or all")
	cmd.Flags().StringVar(&in.Query, "search", "", "only those whose title or name holds these `WORDS`")
	cmd.Flags().BoolVar(&deleted, "deleted", false, "list your deleted artifacts, which undelete can bring back")
	cli.PagingFlags(cmd, &in.Paging)
	_ = cmd.RegisterFlagCompletionFunc("scope", cobra.FixedCompletions(scopes, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func runList(ctx context.Context, app *cli.App, in api.ListArtifactsInput) error {
	conn, err := app.Connect(ctx)
	if err != nil {
		return err
	}
	list, err := cli.Collect(in.Paging, func(page api.Paging) (api.List[api.Listed], error) {
		in.Paging = page
		return client.Call(ctx, conn.Client, api.ListArtifacts, in)
	})
	if err != nil {
		return err
	}
	table := &term.Table{Header: []string{"ID", "TITLE", "NAME", "VERSION", "AUDIENCE", "UPDATED"}, Flexible: "TITLE"}
	shared := slices.ContainsFunc(list.Items, func(a api.Listed) bool { return a.Role != artifact.RoleOwner })
	if shared {
		table.Header = append(table.Header, "OWNER")
	}
	return cli.PrintList(app, list, table, func(a api.Listed) []string {
		row := []string{a.ID, a.Title, a.Name, strconv.Itoa(a.Version), string(a.Audience), app.Out.Time(a.Updated)}
		if !app.Out.IsTerminal { // too wide for a table
			return append(row, a.URL, a.Owner.Name, string(a.Role))
		}
		if shared {
			row = append(row, a.Owner.Name)
		}
		return row
	}, "No artifacts found.")
}
