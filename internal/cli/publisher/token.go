package publisher

import (
	"context"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/cli"
	"github.com/offprint-dev/offprint/internal/cli/term"
)

func tokenCommand(app *cli.App) *cobra.Command {
	return cli.Group("token", "Manage bearer tokens", tokenCreateCommand(app), tokenListCommand(app), tokenRevokeCommand(app))
}

func tokenCreateCommand(app *cli.App) *cobra.Command {
	var in api.CreateTokenInput
	var lifetime cli.Lifetime
	scopes := []string{"read", "write", "full"}
	cmd := &cobra.Command{
		Use:   "create",
		Short: "Create a bearer token, and print it once",
		Example: `  publisher token create --scope write --agent --expires 30d --label laptop
  publisher token create --user docs-bot --json`,
		Args: cli.Args, ValidArgsFunction: app.CompleteArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			// An unset shell variable must not hand out the administrator's own token.
			if err := cli.NotEmpty(cmd, "user"); err != nil {
				return err
			}
			if !slices.Contains(scopes, string(in.Scope)) {
				return artifact.Usagef("unknown scope %q", in.Scope).WithHint("Give read, write or full.")
			}
			in.Lifetime = lifetime.Seconds()
			return runTokenCreate(cmd.Context(), app, in)
		},
	}
	f := cmd.Flags()
	f.StringVar(&in.User, "user", "", "the user's `NAME`, for an administrator (default: you)")
	f.StringVar(&in.Label, "label", "", "`TEXT` that says what the token is for")
	f.StringVar((*string)(&in.Scope), "scope", "full", "its `SCOPE`: read, write (artifacts, but not who can open them) or full")
	f.Var(&lifetime, "expires", "when it stops working: 12h, 30d or a date (default: never)")
	f.BoolVar(&in.Agent, "agent", false, "show what it does as the work of the user's agent")
	_ = cmd.RegisterFlagCompletionFunc("scope", cobra.FixedCompletions(scopes, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func runTokenCreate(ctx context.Context, app *cli.App, in api.CreateTokenInput) error {
	token, err := callServer(ctx, app, api.CreateToken, in)
	if err != nil {
		return err
	}
	return app.Print(token, func(out *term.Writer) {
		if app.Err.IsTerminal {
			app.Err.Linef("A token for %s (expires: %s). It is not shown again; use it as %s.", token.User.Name, tokenEnd(token.TokenInfo), cli.TokenVariable)
		}
		out.Linef("%s", token.Token)
	})
}

func tokenEnd(t api.TokenInfo) string {
	switch {
	case t.Expires.IsZero():
		return "never"
	case time.Now().After(t.Expires):
		return "expired"
	}
	return t.Expires.Local().Format(time.DateTime)
}

func tokenListCommand(app *cli.App) *cobra.Command {
	var in api.ListTokensInput
	cmd := &cobra.Command{
		Use:     "list",
		Aliases: []string{"ls"},
		Short:   "List tokens, the newest first",
		Example: "  publisher token list --user docs-bot",
		Args:    cli.Args, ValidArgsFunction: app.CompleteArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := cli.NotEmpty(cmd, "user"); err != nil {
				return err
			}
			return runTokenList(cmd.Context(), app, in)
		},
	}
	cmd.Flags().StringVar(&in.User, "user", "", "the user's `NAME`, for an administrator (default: you)")
	cli.PagingFlags(cmd, &in.Paging)
	return cmd
}

func runTokenList(ctx context.Context, app *cli.App, in api.ListTokensInput) error {
	list, err := cli.Collect(in.Paging, func(page api.Paging) (api.List[api.TokenInfo], error) {
		in.Paging = page
		return callServer(ctx, app, api.ListTokens, in)
	})
	if err != nil {
		return err
	}
	table := &term.Table{Header: []string{"ID", "LABEL", "SCOPE", "CREATED", "EXPIRES"}, Flexible: "LABEL"}
	return cli.PrintList(app, list, table, func(t api.TokenInfo) []string {
		scope := string(t.Scope)
		if t.Agent {
			scope += ", agent"
		}
		return []string{t.ID, t.Label, scope, app.Out.Time(t.Created), tokenEnd(t)}
	}, "No tokens.")
}

func tokenRevokeCommand(app *cli.App) *cobra.Command {
	return &cobra.Command{
		Use:     "revoke ID",
		Short:   "Revoke a token, at once",
		Example: "  publisher token revoke k3v7q2xw5mhd4rta",
		Args:    cli.Args, ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			token, err := callServer(cmd.Context(), app, api.RevokeToken, api.TokenInput{ID: args[0]})
			if err != nil {
				return err
			}
			return app.Print(token, func(out *term.Writer) { out.Linef("Revoked %s's token %s.", token.User.Name, token.ID) })
		},
	}
}
