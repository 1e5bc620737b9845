package publisher

import (
	"github.com/spf13/cobra"

	"github.com/offprint-dev/offprint/internal/cli"
)

func accountCommands(app *cli.App) []*cobra.Command {
	return []*cobra.Command{tokenCommand(app), userCommand(app)}
}
