package publisher

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/cli"
	"github.com/offprint-dev/offprint/internal/cli/term"
)

type shareOptions struct {
	api.Circles
	link, remove, private, request bool
	linkIDs                        []string
	role, history                  string
	expires                        cli.Lifetime
}

func shareCommands(app *cli.App) []*cobra.Command {
	var o shareOptions
	cmd := &cobra.Command{
		Use:   "share REF",
		Short: "Show or change who can open an artifact",
		Example: `  publisher share report.md --with ana@example.com --role editor
  publisher share report.md --link --expires 7d
  publisher share report.md --everyone --remove
  publisher share report.md`,
		ValidArgsFunction: app.CompleteArgs,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 2 {
				return artifact.Usagef("unexpected argument %q", args[1]).WithHint("To share with a person, put --with before their name.")
			}
			return cli.Args(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := o.check(cmd.Flags().Changed("expires")); err != nil {
				return err
			}
			if o.request {
				return runRequest(cmd.Context(), app, args[0], artifact.Role(o.role))
			}
			return runShare(cmd.Context(), app, args[0], o)
		},
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&o.People, "with", nil, "a person, by `NAME` or email address, who need not have signed in yet (repeatable)")
	flags.BoolVar(&o.Everyone, "everyone", false, "everyone who is signed in")
	flags.BoolVar(&o.link, "link", false, "anyone with a secret link, which is shown once; with --remove, every link")
	flags.BoolVar(&o.Public, "public", false, "anyone, with no sign-in, as a viewer")
	flags.StringVar(&o.role, "role", "", "viewer, commenter or editor (default: the role that a person has, else commenter)")
	flags.Var(&o.expires, "expires", "when the link stops working: 12h, 7d or a date (default: never)")
	flags.BoolVar(&o.remove, "remove", false, "take that access away")
	flags.StringArrayVar(&o.linkIDs, "link-id", nil, "with --remove, the one link of this `ID` (repeatable)")
	flags.BoolVar(&o.private, "private", false, "take everyone's access away")
	flags.StringVar(&o.history, "history", "", "open: viewers and commenters see earlier versions too; closed: only editors do")
	flags.BoolVar(&o.request, "request", false, "ask the owner for access")
	_ = cmd.RegisterFlagCompletionFunc("role", cobra.FixedCompletions(sharedRoles(), cobra.ShellCompDirectiveNoFileComp))
	_ = cmd.RegisterFlagCompletionFunc("history", cobra.FixedCompletions([]string{"open", "closed"}, cobra.ShellCompDirectiveNoFileComp))
	return []*cobra.Command{cmd}
}

func sharedRoles() []string { return []string{"viewer", "commenter", "editor"} }

func (o shareOptions) namesAnyone() bool {
	return len(o.People)+len(o.linkIDs) > 0 || o.Everyone || o.Public || o.link
}

func (o shareOptions) check(expires bool) error {
	switch {
	case o.role != "" && !slices.Contains(sharedRoles(), o.role):
		return artifact.Usagef("unknown role %q", o.role).WithHint("Give viewer, commenter or editor.")
	case o.history != "" && o.history != "open" && o.history != "closed":
		return artifact.Usagef("--history is %q", o.history).WithHint("Give open or closed.")
	case o.request && (o.namesAnyone() || o.remove || o.private || o.history != ""):
		return artifact.Usagef("--request goes with --role alone")
	case o.private && (o.namesAnyone() || o.role != ""):
		return artifact.Usagef("--private takes everyone's access away, so it names no one")
	case len(o.linkIDs) > 0 && !o.remove:
		return artifact.Usagef("--link-id needs --remove").WithHint("A link cannot be changed or shown again. Make another with --link.")
	case expires && (!o.link || o.remove):
		return artifact.Usagef("only a new secret link can expire").WithHint("Give --expires with --link.")
	case (o.remove && !o.private || o.role != "" && !o.request) && !o.namesAnyone():
		return artifact.Usagef("no one is named").WithHint("Add --with NAME, --link, --everyone or --public. --private removes them all.")
	}
	return nil
}

// apply makes the change in an order that shows no one more than was meant, even if it stops half way.
func (o shareOptions) apply(ctx context.Context, ref *cli.Ref) (out api.Sharing, err error) {
	if o.history == "closed" {
		if _, err := client.Call(ctx, ref.Client, api.SetHistory, api.HistoryInput{Target: ref.Target}); err != nil {
			return out, err
		}
	}
	switch {
	case o.remove || o.private:
		out, err = client.Call(ctx, ref.Client, api.Unshare, api.UnshareInput{
			Target: ref.Target, Circles: o.Circles, Links: o.linkIDs, AllLinks: o.link && len(o.linkIDs) == 0, All: o.private,
		})
	case o.namesAnyone():
		out, err = client.Call(ctx, ref.Client, api.Share, api.ShareInput{
			Target: ref.Target, Circles: o.Circles, Link: o.link, Role: artifact.Role(o.role), ExpiresIn: o.expires.Seconds(),
		})
	default:
		out, err = client.Call(ctx, ref.Client, api.GetSharing, ref.Target)
	}
	if err == nil && o.history == "open" {
		_, err = client.Call(ctx, ref.Client, api.SetHistory, api.HistoryInput{Target: ref.Target, Open: true})
		out.OpenHistory = true
	}
	return out, err
}

func runShare(ctx context.Context, app *cli.App, refText string, o shareOptions) error {
	ref, err := app.Resolve(ctx, refText)
	if err != nil {
		return err
	}
	sharing, err := o.apply(ctx, ref)
	if err != nil {
		return err
	}
	return printSharing(app, sharing, o)
}

func runRequest(ctx context.Context, app *cli.App, refText string, role artifact.Role) error {
	id := refText
	// Resolve would find no artifact by a bare id that the caller cannot open yet.
	if !artifact.IsID(id) {
		ref, err := app.Resolve(ctx, refText)
		if err != nil {
			return err
		}
		id = ref.Artifact
	}
	conn, err := app.Connect(ctx)
	if err != nil {
		return err
	}
	if _, err := client.Call(ctx, conn.Client, api.RequestAccess, api.RequestAccessInput{Target: api.Target{Artifact: id}, Role: role}); err != nil {
		return err
	}
	return app.Print(map[string]string{"id": id, "status": "requested"}, func(out *term.Writer) {
		out.Linef("Asked for access to %s. If it exists, its owner has been told.", id)
	})
}
