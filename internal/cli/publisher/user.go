package publisher

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/cli"
	"github.com/offprint-dev/offprint/internal/cli/term"
)

func userCommand(app *cli.App) *cobra.Command {
	return cli.Group("user", "Manage the server's users", &cobra.Command{
		Use:     "add NAME",
		Short:   "Add a user, and print the link that signs them in",
		Example: "  publisher user add docs-bot",
		Args:    cli.Args, ValidArgsFunction: app.CompleteArgs,
		RunE: func(cmd *cobra.Command, args []string) error { return runUserAdd(cmd.Context(), app, args[0]) },
	})
}

func runUserAdd(ctx context.Context, app *cli.App, name string) error {
	conn, err := app.Connect(ctx)
	if err != nil {
		return err
	}
	user, err := client.Call(ctx, conn.Client, api.AddUser, api.AddUserInput{Name: name})
	if err != nil {
		return err
	}
	return app.Print(user, func(out *term.Writer) {
		out.Linef("Added %s. This link signs them in once, until %s:", term.Bold.Of(user.Name), user.Expires.Local().Format(time.DateTime))
		out.Linef("%s", user.Invitation)
	})
}
