package publisher

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/cli"
)

// flagsFromEnv gives each of the command's own flags that the command line left out the value of $OFFPRINT_<FLAG_NAME>.
// An empty variable counts as unset, since that is what Compose makes of a missing one.
func flagsFromEnv(cmd *cobra.Command, getenv func(string) string) (err error) {
	cmd.LocalNonPersistentFlags().VisitAll(func(f *pflag.Flag) {
		name := "OFFPRINT_" + strings.ToUpper(strings.ReplaceAll(f.Name, "-", "_"))
		value := strings.TrimSpace(getenv(name))
		if f.Changed || value == "" || err != nil {
			return
		}
		if refused := cmd.Flags().Set(f.Name, value); refused != nil {
			err = artifact.Usagef("$%s: %w", name, cli.ExplainFlag(refused)).WithHint("Correct or unset the variable; `%s --help` describes --%s.", cmd.CommandPath(), f.Name)
		}
	})
	return err
}
