package cli

import (
	"cmp"
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/cli/term"
	"github.com/offprint-dev/offprint/internal/home"
)

func (a *App) logoutCommand(program string) *cobra.Command {
	return &cobra.Command{
		Use:     "logout [URL]",
		Short:   "Revoke the token that login stored, and forget the server",
		Example: "  " + program + " logout",
		Args:    Args, ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			server, _ := a.configured()
			return a.logout(cmd.Context(), cmp.Or(append(args, server)...))
		},
	}
}

func (a *App) logout(ctx context.Context, server string) error {
	h, err := a.Home()
	if err != nil {
		return err
	}
	login, found, err := findLogin(h, server)
	if err != nil {
		return err
	}
	result := struct {
		Server   string             `json:"server"`
		Revoked  bool               `json:"revoked"`
		Warnings []artifact.Warning `json:"warnings"`
	}{Server: login.URL, Warnings: []artifact.Warning{}}
	if !found {
		return a.Print(result, func(out *term.Writer) { out.Linef("You are not logged in to %s.", cmp.Or(server, "any server")) })
	}
	// A server that has gone for good must not hold on to the home.
	if err := a.revoke(ctx, h, login); ctx.Err() != nil {
		return ctx.Err()
	} else if result.Revoked = err == nil; !result.Revoked {
		result.Warnings = append(result.Warnings, artifact.Warning{
			Code: "not_revoked", Message: "the token was not revoked, so do that at " + login.URL + "/settings: " + err.Error(),
		})
	}
	if err := h.ChangeLogins(func(all []home.Login) []home.Login { return without(all, login) }); err != nil {
		return err
	}
	a.dropToken(h, login)
	return a.Print(result, func(out *term.Writer) {
		for _, w := range result.Warnings {
			a.PrintWarning(w)
		}
		out.Linef("Logged out of %s.", login.URL)
	})
}

func (a *App) revoke(ctx context.Context, h home.Home, login home.Login) error {
	token, err := a.tokenOf(h, login)
	if err != nil {
		return err
	}
	c, err := client.New(login.URL, token)
	if err != nil {
		return err
	}
	if _, err = client.Call(ctx, c, api.SignOut, api.None{}); artifact.Is(err, artifact.CodeUnauthorized) {
		return nil // it no longer works
	}
	return err
}

func (a *App) whoAmICommand(program string) *cobra.Command {
	return &cobra.Command{
		Use:     "whoami",
		Short:   "Say which server commands use, and as whom",
		Example: "  " + program + " whoami --json",
		Args:    Args, ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.whoAmI(cmd.Context()) },
	}
}

func (a *App) whoAmI(ctx context.Context) error {
	conn, err := a.Connect(ctx)
	if err != nil {
		return err
	}
	me, err := client.Call(ctx, conn.Client, api.WhoAmI, api.None{})
	if err != nil {
		return err
	}
	result := struct {
		api.Identity
		Server string `json:"server"`
	}{me, conn.Client.URL()}
	return a.Print(result, func(out *term.Writer) {
		out.Linef("%s", term.Bold.Of(me.String()))
		out.Field("server", result.Server)
		out.Field("scope", string(me.Allowed))
		if me.IsAdmin {
			out.Field("role", "administrator")
		}
		if !me.Expires.IsZero() {
			out.Field("expires", me.Expires.Local().Format(time.DateTime))
		}
	})
}
