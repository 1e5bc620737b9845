package publisher

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/builtins"
	"github.com/offprint-dev/offprint/internal/cli"
	"github.com/offprint-dev/offprint/internal/cli/term"
	"github.com/offprint-dev/offprint/internal/conformance"
	"github.com/offprint-dev/offprint/internal/scaffold"
	"github.com/offprint-dev/offprint/plugin"
)

func pluginNewCommand(app *cli.App) *cobra.Command {
	var id string
	var javaScript bool
	cmd := &cobra.Command{
		Use:   "new DIR",
		Short: "Start a plugin of your own, in Go or JavaScript",
		Long: `Write a small plugin, with its manifest and a test, into a new or empty folder.

A Go plugin gets a copy of the SDK, in _sdk. A JavaScript one needs only Node.`,
		Example: `  publisher plugin new announce
  publisher plugin new announce --js`,
		Args: cli.Args,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := cli.NotEmpty(cmd, "id"); err != nil {
				return err
			}
			made, err := scaffold.Write(args[0], id, javaScript)
			if err != nil {
				return err
			}
			return app.Print(made, func(out *term.Writer) {
				out.Linef("Wrote the plugin %s to %s. Next, in that folder:", made.ID, made.Dir)
				for _, step := range append(made.Steps, "publisher plugin check .", "publisher plugin install .", "publisher plugin enable "+made.ID) {
					out.Linef("  %s", step)
				}
			})
		},
	}
	cmd.Flags().BoolVar(&javaScript, "js", false, "write it in JavaScript, with no SDK")
	cmd.Flags().StringVar(&id, "id", "", "the plugin's `ID` (default: the folder's name)")
	return cmd
}

func pluginCheckCommand(app *cli.App) *cobra.Command {
	var patience time.Duration
	cmd := &cobra.Command{
		Use:   "check DIR",
		Short: "Run a plugin through the protocol's conformance suite",
		Long: `Run the plugin in a folder, or the built-in one of that name, with no server,
and check that it speaks the protocol. It exits with 6 if a check fails.

The plugin's code runs on this machine, as you.`,
		Example: `  publisher plugin check ./announce`,
		Args:    cli.Args,
		RunE: func(cmd *cobra.Command, args []string) error {
			if patience <= 0 {
				return artifact.Usagef("--timeout must be above zero, such as 10s")
			}
			subject, err := pluginToCheck(args[0])
			if err != nil {
				return err
			}
			subject.Patience = patience
			results, err := conformance.Run(cmd.Context(), subject)
			if err != nil {
				return err
			}
			return printConformance(app, subject.Manifest.ID, results)
		},
	}
	cmd.Flags().DurationVar(&patience, "timeout", 15*time.Second, "how long each check may take")
	return cmd
}

func pluginToCheck(name string) (s conformance.Subject, err error) {
	if info, err := os.Stat(name); err != nil || !info.IsDir() {
		for _, m := range builtins.Manifests() {
			if m.ID == name {
				return conformance.Subject{Manifest: m}, nil
			}
		}
		return s, artifact.Errorf(artifact.CodeNotFound, "there is no folder or built-in plugin %q", name).
			WithHint("Name the folder that holds %s.", plugin.ManifestFile)
	}
	if s.Dir, err = filepath.Abs(name); err == nil {
		s.Manifest, err = plugin.ReadManifest(os.DirFS(s.Dir))
	}
	return s, err
}

func printConformance(app *cli.App, id string, results []conformance.Result) error {
	failed := 0
	for _, r := range results {
		if !r.OK {
			failed++
		}
	}
	err := app.Print(map[string]any{"id": id, "ok": failed == 0, "checks": results}, func(out *term.Writer) {
		for _, r := range results {
			if r.OK {
				out.Linef("%s    %s", term.Green.Of("ok"), r.Name)
				continue
			}
			out.Linef("%s  %s: %s", term.Red.Of("FAIL"), r.Name, r.Problem)
			for line := range strings.Lines(r.Log) {
				out.Linef("      | %s", strings.TrimRight(line, "\r\n"))
			}
		}
	})
	if err != nil || failed == 0 {
		return err
	}
	return artifact.Errorf(artifact.CodeNotOK, "the plugin %s failed %s", id, term.Count(failed, "check")).
		WithHint("docs/plugin-protocol.md says what a plugin must do.")
}
