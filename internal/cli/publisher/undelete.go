package publisher

import (
	"context"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/internal/cli"
	"github.com/offprint-dev/offprint/internal/cli/term"
)

func undeleteCommand(app *cli.App) *cobra.Command {
	return &cobra.Command{
		Use:   "undelete ID",
		Short: "Bring back an artifact that you deleted in the last 30 days",
		Example: `  publisher list --deleted
  publisher undelete k3v7q2m5xw4tzr6a`,
		Args: cli.Args, ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			a, err := callServer(cmd.Context(), app, api.Undelete, api.Target{Artifact: cli.IDIn(args[0])})
			if err != nil {
				return err
			}
			return app.Print(a, func(out *term.Writer) {
				out.Linef("Brought back %s (%s) at version %d", term.Bold.Of(a.Title), a.ID, a.Version)
				out.Field("URL", a.URL)
				out.Field("Audience", string(a.Audience))
				if a.DroppedName != "" {
					out.Linef("It has lost the name %s, which another artifact has taken.", a.DroppedName)
				}
			})
		},
	}
}

func runListDeleted(ctx context.Context, app *cli.App, paging api.Paging) error {
	list, err := cli.Collect(paging, func(page api.Paging) (api.List[api.Deleted], error) {
		return callServer(ctx, app, api.ListDeleted, page)
	})
	if err != nil {
		return err
	}
	table := &term.Table{Header: []string{"ID", "TITLE", "NAME", "VERSION", "DELETED", "KEPT UNTIL"}, Flexible: "TITLE"}
	return cli.PrintList(app, list, table, func(d api.Deleted) []string {
		return []string{d.ID, d.Title, d.Name, strconv.Itoa(d.Version), app.Out.Time(d.Deleted), d.Kept.Local().Format(time.DateOnly)}
	}, "No deleted artifacts.")
}
