package publisher

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/builtins"
	"github.com/offprint-dev/offprint/internal/cli"
	"github.com/offprint-dev/offprint/internal/cli/term"
	"github.com/offprint-dev/offprint/internal/pluginhost/parcel"
	"github.com/offprint-dev/offprint/plugin"
)

func pluginInstallCommand(app *cli.App) *cobra.Command {
	var in api.InstallPluginInput
	cmd := &cobra.Command{
		Use:   "install FOLDER|ARCHIVE",
		Short: "Install or upgrade a plugin, without enabling it",
		Long: `Install or upgrade a plugin from a folder, a zip or a tar.gz, without enabling it.

A plugin is trusted code: it runs on the server, as the server's user, with no sandbox.`,
		Example: "  publisher plugin install ./word-count\n  publisher plugin install word-count.tar.gz --sha256 \"$DIGEST\"",
		Args:    cli.Args,
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("sha256") && in.SHA256 == "" {
				return artifact.Usagef("--sha256 is empty")
			}
			archive, err := pluginArchive(args[0])
			if err != nil {
				return err
			}
			in.Body, in.Length = bytes.NewReader(archive), int64(len(archive))
			done, err := callServer(cmd.Context(), app, api.InstallPlugin, in)
			if err != nil {
				return err
			}
			return app.Print(done, func(out *term.Writer) {
				verb := map[string]string{"installed": "Installed", "upgraded": "Replaced " + done.Previous + " with", "unchanged": "Already installed:"}
				out.Linef("%s %s %s", verb[done.Status], term.Bold.Of(done.ID), done.Version)
				if printPlugin(out, done.PluginInfo); !done.Enabled {
					app.Err.Linef("Run it, as trusted code, with `publisher plugin enable %s`.", done.ID)
				}
			})
		},
	}
	cmd.Flags().StringVar(&in.SHA256, "sha256", "", "refuse it unless the archive, or its content, has this `DIGEST`")
	return cmd
}

// pluginArchive reads an archive, or packs a folder.
func pluginArchive(path string) ([]byte, error) {
	if filepath.Base(path) == plugin.ManifestFile {
		path = filepath.Dir(path)
	}
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && builtins.New(path) != nil:
		return nil, artifact.Errorf(artifact.CodeNotFound, "there is no folder %s, and the plugin of that name is built in", path).
			WithHint("Run `publisher plugin enable %s`.", path)
	case errors.Is(err, fs.ErrNotExist):
		return nil, artifact.Errorf(artifact.CodeNotFound, "there is no folder or archive %q", path)
	case err != nil:
		return nil, err
	case !info.IsDir() && info.Size() > api.MaxPluginBytes:
		return nil, parcel.TooLarge()
	case !info.IsDir() && !info.Mode().IsRegular():
		return nil, artifact.Errorf(artifact.CodeInvalid, "%q is neither a folder nor a file", path)
	case !info.IsDir():
		return os.ReadFile(path)
	}
	// A folder that is no plugin's must not leave this machine.
	if _, err := plugin.ReadManifest(os.DirFS(path)); err != nil {
		return nil, err
	}
	var archive bytes.Buffer
	err = parcel.Pack(&archive, path)
	return archive.Bytes(), err
}
