package publisher

import (
	"github.com/spf13/cobra"

	"github.com/offprint-dev/offprint/internal/cli"
	"github.com/offprint-dev/offprint/internal/cli/term"
	"github.com/offprint-dev/offprint/internal/daemon"
)

func stopCommand(app *cli.App) *cobra.Command {
	return &cobra.Command{
		Use:     "stop",
		Short:   "End this home's server",
		Long:    "End this home's server, however it was started, and wait until it is gone. Its data stays.",
		Example: "  publisher stop",
		Args:    cli.Args, ValidArgsFunction: app.CompleteArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			h, err := app.Home()
			if err != nil {
				return err
			}
			stopped, err := daemon.Stop(cmd.Context(), h)
			if err != nil {
				return err
			}
			return app.Print(map[string]bool{"stopped": stopped != nil}, func(out *term.Writer) {
				if stopped == nil {
					out.Linef("No server is running for %s", h)
					return
				}
				out.Linef("Stopped the server at %s", stopped.URL)
			})
		},
	}
}
