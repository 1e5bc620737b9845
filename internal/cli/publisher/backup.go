package publisher

import (
	"context"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/backup"
	"github.com/offprint-dev/offprint/internal/cli"
	"github.com/offprint-dev/offprint/internal/cli/term"
)

func backupCommands(app *cli.App) []*cobra.Command {
	return []*cobra.Command{{
		Use:     "backup FILE",
		Short:   "Write a consistent copy of all the server's data to a new file",
		Example: "  publisher admin backup monday.backup",
		Args:    cli.Args,
		RunE:    func(cmd *cobra.Command, args []string) error { return runBackup(cmd.Context(), app, args[0]) },
	}, {
		Use:   "restore FILE",
		Short: "Read a backup into a server that has no artifacts",
		Long: `Read a backup into a server that has no artifacts: all of it, or nothing.

You come to own what the backup's owner owned. None of the backup's tokens,
sign-ins and secret links works afterwards.`,
		Example: "  publisher admin restore monday.backup",
		Args:    cli.Args,
		RunE:    func(cmd *cobra.Command, args []string) error { return runRestore(cmd.Context(), app, args[0]) },
	}}
}

func runBackup(ctx context.Context, app *cli.App, path string) error {
	saved, err := backup.Save(path, func() (io.ReadCloser, error) {
		download, err := callServer(ctx, app, api.Backup, api.None{})
		return download.Body, err
	})
	if err != nil {
		return err
	}
	return app.Print(saved, func(out *term.Writer) {
		out.Linef("Wrote %s (%s). It holds everyone's private pages: keep it safe.", term.Bold.Of(saved.Path), artifact.FormatSize(saved.Size))
	})
}

func runRestore(ctx context.Context, app *cli.App, path string) error {
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		return artifact.Errorf(artifact.CodeInvalid, "%q is not a regular file", path).WithHint("Give a file that `publisher admin backup` wrote.")
	}
	var file *os.File
	if err == nil {
		file, err = os.Open(path)
	}
	if err != nil {
		return artifact.Errorf(artifact.CodeFailed, "cannot read the backup: %w", err)
	}
	defer file.Close()
	send := func(length int64, probe bool) (api.Restored, error) {
		upload := api.Upload{Body: io.NewSectionReader(file, 0, length), Length: length}
		return callServer(ctx, app, api.Restore, api.RestoreInput{Upload: upload, Probe: probe})
	}
	// The header alone gets most refusals, without the wait for a large upload.
	const enoughForHeader = 4 << 10
	if _, err := send(min(info.Size(), enoughForHeader), true); err != nil {
		return err
	}
	done, err := send(info.Size(), false)
	if err != nil {
		return err
	}
	return app.Print(done, func(out *term.Writer) {
		out.Linef("Restored the backup of %s. Artifacts: %d.", done.Taken.Local().Format(time.DateTime), done.Artifacts)
		out.Linef("Its tokens and sign-ins (%d) and its secret links (%d) have all ended, since any may have been revoked after it was taken.", done.Tokens, done.Links)
		out.Linef("You are still signed in. Others must sign in again, and links must be made anew.")
		for _, name := range done.Unnamed {
			out.Linef("Two artifacts were named %s; the one updated last keeps the name.", name)
		}
	})
}
