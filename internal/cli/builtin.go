package cli

import (
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/builtins"
	"github.com/offprint-dev/offprint/internal/pluginhost"
)

// builtInCommand is how a server runs a built-in plugin as its child.
func builtInCommand() *cobra.Command {
	return &cobra.Command{
		Use: pluginhost.BuiltInCommand + " ID", Hidden: true, Args: Args,
		RunE: func(_ *cobra.Command, args []string) error {
			p := builtins.New(args[0])
			if p == nil {
				return artifact.Usagef("there is no built-in plugin %q", args[0])
			}
			signal.Reset(os.Interrupt, syscall.SIGTERM) // it takes signals as any other plugin does
			p.Main()
			return nil
		},
	}
}
