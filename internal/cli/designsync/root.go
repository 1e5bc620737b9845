// Package designsync holds the subcommands of designsync.
package designsync

import (
	"github.com/spf13/cobra"

	"github.com/offprint-dev/offprint/internal/cli"
)

// New returns the root command.
func New(app *cli.App) *cobra.Command {
	return app.Root(&cobra.Command{
		Use:     "designsync",
		Short:   "Offprint's command for design systems",
		Example: "  designsync --version",
	})
}
