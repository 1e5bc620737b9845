package publisher

import (
	"github.com/spf13/cobra"

	"github.com/offprint-dev/offprint/internal/cli"
)

func commentCommands(*cli.App) []*cobra.Command { return nil }
