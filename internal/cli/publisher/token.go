package publisher

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/cli"
	"github.com/offprint-dev/offprint/internal/cli/term"
)

func tokenCommand(app *cli.App) *cobra.Command {
	var in api.CreateTokenInput
	create := &cobra.Command{
		Use:   "create",
		Short: "Create a bearer token, and print it once",
		Example: `  publisher token create --label ci
  publisher token create --user docs-bot --json`,
		Args: cli.Args, ValidArgsFunction: app.CompleteArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			// An unset shell variable must not hand out the administrator's own token.
			if err := cli.NotEmpty(cmd, "user"); err != nil {
				return err
			}
			return runTokenCreate(cmd.Context(), app, in)
		},
	}
	create.Flags().StringVar(&in.User, "user", "", "the user's `NAME`, for an administrator (default: you)")
	create.Flags().StringVar(&in.Label, "label", "", "`TEXT` that says what the token is for")
	return cli.Group("token", "Manage bearer tokens", create)
}

func runTokenCreate(ctx context.Context, app *cli.App, in api.CreateTokenInput) error {
	conn, err := app.Connect(ctx)
	if err != nil {
		return err
	}
	token, err := client.Call(ctx, conn.Client, api.CreateToken, in)
	if err != nil {
		return err
	}
	return app.Print(token, func(out *term.Writer) {
		if app.Err.IsTerminal {
			app.Err.Linef("A token for %s. It is not shown again; use it as %s.", token.User.Name, cli.TokenVariable)
		}
		out.Linef("%s", token.Token)
	})
}
