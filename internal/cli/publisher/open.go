package publisher

import (
	"context"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/cli"
	"github.com/offprint-dev/offprint/internal/cli/term"
	"github.com/offprint-dev/offprint/internal/site"
)

func openCommand(app *cli.App) *cobra.Command {
	var noBrowser bool
	cmd := &cobra.Command{
		Use:   "open [REF]",
		Short: "Open an artifact in your browser, signed in",
		Long: `Open an artifact in your browser, signed in. With no REF, open the list of artifacts.

$BROWSER chooses the browser. If none opens, the link is printed; it works once.`,
		Example: "  publisher open report.md",
		Args:    cli.Args, ValidArgsFunction: app.CompleteArgs,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			ref := &cli.Ref{}
			if len(args) == 0 {
				ref.Conn, err = app.Connect(cmd.Context())
			} else {
				ref, err = app.Resolve(cmd.Context(), args[0])
			}
			if err != nil {
				return err
			}
			return runOpen(cmd.Context(), app, ref, noBrowser)
		},
	}
	cmd.Flags().BoolVarP(&noBrowser, "no-browser", "n", false, "only print the link")
	return cmd
}

func runOpen(ctx context.Context, app *cli.App, ref *cli.Ref, noBrowser bool) error {
	next := "/"
	if ref.Artifact != "" {
		if _, err := client.Call(ctx, ref.Client, api.GetArtifact, api.VersionInput{Target: ref.Target, Version: ref.Version}); err != nil {
			return err
		}
		next = viewerPath(ref)
	}
	link, err := client.Call(ctx, ref.Client, api.CreateSignInLink, api.SignInLinkInput{Artifact: ref.Artifact})
	if err != nil {
		return err
	}
	plain, once, err := cli.SignInAt(link.URL, next)
	if err != nil {
		return err
	}

	opened := !noBrowser && app.Browse(ctx, ref.Conn, once)
	value := map[string]any{"url": plain, "open_url": once, "expires_at": link.Expires, "opened": opened}
	return app.Print(value, func(out *term.Writer) {
		if noBrowser {
			out.Linef("%s", once)
		} else if opened {
			out.Linef("Opened %s", plain)
		}
	})
}

// viewerPath keeps the sub-page, version and heading that the REF named.
func viewerPath(ref *cli.Ref) string {
	path := site.ArtifactPath + ref.Artifact
	if ref.Page != "" {
		path += "/" + ref.Page
	}
	if ref.Version != 0 {
		path += "?v=" + strconv.Itoa(ref.Version)
	}
	if ref.Fragment != "" {
		path += "#" + ref.Fragment
	}
	return path
}
