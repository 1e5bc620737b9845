package publisher

import (
	"github.com/spf13/cobra"

	"github.com/offprint-dev/offprint/internal/cli"
)

func assetCommands(*cli.App) []*cobra.Command { return nil }
