// Package designsync holds the subcommands of designsync, one or a pair a file.
package designsync

import (
	"github.com/spf13/cobra"

	"github.com/offprint-dev/offprint/internal/cli"
)

// New returns the root command.
func New(app *cli.App) *cobra.Command {
	root := app.Root(&cobra.Command{
		Use:   "designsync",
		Short: "Publish a React design system from its repo, and review what changes",
		Long: `Publish a React design system from its repo: its bundle, screenshots and props.

DIR is the repo's folder, by default the working one. REF is a project's URL or id.
With no server configured, one starts in the background on this machine.
A check or a sync runs the repo's code.`,
		Example: `  designsync sync --open
  designsync check --json
  designsync grade Button --accept`,
	})
	cli.Section(root, "Sync", syncCommand(app), checkCommand(app), gradeCommand(app), statusCommand(app))
	cli.Section(root, "Set up", initCommand(app), cli.Group("preview", "Work with generated previews", promoteCommand(app)))
	cli.Section(root, "Project", createCommand(app), importCommand(app), exportCommand(app), consentCommand(app), revokeCommand(app))
	cli.Section(root, "Account", app.LoginCommands("designsync")...)
	return root
}
