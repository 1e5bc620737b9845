package designsync

import (
	"cmp"
	"context"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/design/config"
	"github.com/offprint-dev/offprint/design/pipeline"
	"github.com/offprint-dev/offprint/internal/checkouts"
	"github.com/offprint-dev/offprint/internal/cli"
)

// place is the folder and the package that a command line names.
type place struct{ dir, pkg string }

func (p *place) packageFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar(&p.pkg, "package", "", "take the installed or workspace package `NAME`, not the folder's own")
}

// dirFlag is for the commands whose argument is not the folder.
func (p *place) dirFlag(cmd *cobra.Command) {
	cmd.Flags().StringVarP(&p.dir, "dir", "C", "", "the repo's folder, `DIR` (default: the working one)")
	_ = cmd.MarkFlagDirname("dir")
}

// take reads an optional DIR argument.
func (p *place) take(args []string) {
	if len(args) > 0 {
		p.dir = args[0]
	}
}

func completeDir(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return nil, cobra.ShellCompDirectiveFilterDirs
}

// repo is the folder that a command works on. The rest is set once it is attached to a server.
type repo struct {
	// dir is absolute, and given is how the user wrote it.
	dir, given string
	pkg        string
	config     *config.Config

	conn     *cli.Conn
	checkout *checkouts.Checkout
	record   checkouts.Record
	remote   *pipeline.Remote
}

// find leaves the config unread.
func (p place) find() (*repo, error) {
	r := &repo{given: cmp.Or(p.dir, "."), pkg: p.pkg}
	if info, err := os.Stat(r.given); err != nil || !info.IsDir() {
		return nil, artifact.Errorf(artifact.CodeNotFound, "there is no folder %q", r.given).
			WithHint("Give the folder that holds the design system's package.json.")
	}
	var err error
	r.dir, err = filepath.Abs(r.given)
	return r, err
}

func (p place) open() (*repo, error) {
	r, err := p.find()
	if err != nil {
		return nil, err
	}
	return r, r.load()
}

func (p place) connect(ctx context.Context, app *cli.App) (*repo, error) {
	r, err := p.find()
	if err != nil {
		return nil, err
	}
	return r, r.connect(ctx, app)
}

func (r *repo) load() (err error) {
	r.config, err = config.Load(r.dir)
	return err
}

// connect reads the config and attaches the repo to its project, starting the home's server if that is the one.
func (r *repo) connect(ctx context.Context, app *cli.App) error {
	if err := r.load(); err != nil {
		return err
	}
	conn, err := app.Connect(ctx)
	if err != nil {
		return err
	}
	return r.attach(ctx, conn)
}

// attachIfRunning starts no server. It leaves the repo without a remote if its project is out of reach, and may say why.
func (r *repo) attachIfRunning(ctx context.Context, app *cli.App) (why *artifact.Error, err error) {
	conn, err := app.ConnectIfRunning()
	if conn == nil || err != nil {
		return nil, err
	}
	err = r.attach(ctx, conn)
	for _, code := range []artifact.Code{artifact.CodeUnauthorized, artifact.CodeUnreachable} {
		if artifact.Is(err, code) {
			return artifact.AsError(err), nil
		}
	}
	return nil, err
}

// attach finds the repo's project on the user's server. The config may name one there, but cannot choose the server.
func (r *repo) attach(ctx context.Context, conn *cli.Conn) error {
	var project string
	if r.config.Project != "" {
		ref, err := conn.ResolveURL(ctx, r.config.Project)
		if err != nil {
			e := artifact.AsError(err)
			if e.Code == artifact.CodeUsage {
				e = artifact.Errorf(artifact.CodeInvalid, "%w", err).WithHint("Set it with `designsync import URL`.")
			}
			return artifact.Errorf(e.Code, "the project in %s: %w", config.Path, e).WithHint("%s", e.Hint)
		}
		project = ref.Artifact
	}
	return r.attachTo(conn, project)
}

func (r *repo) attachTo(conn *cli.Conn, project string) (err error) {
	if r.checkout, err = conn.Checkout(r.dir); err != nil {
		return err
	}
	if r.record, err = r.checkout.Read(); err != nil {
		return err
	}
	r.conn = conn
	r.remote = &pipeline.Remote{Client: conn.Client, Project: project, Memory: r.checkout.Memory(r.packageName())}
	return nil
}

// packageName tells apart the projects that one folder can have.
func (r *repo) packageName() string { return cmp.Or(r.pkg, r.config.Package) }

// followLastSync lets a command that acts on the last sync do without the --package which that was given.
func (r *repo) followLastSync() {
	if r.remote != nil && r.packageName() == "" {
		r.remote.Memory = r.checkout.Memory(r.record.Package)
	}
}

// remember makes the folder a REF for its project.
func (r *repo) remember(ctx context.Context, project string) error {
	if project == "" || r.record.Project == project && r.record.Package == r.packageName() {
		return nil
	}
	return r.checkout.Update(ctx, func(record *checkouts.Record) { record.Project, record.Package = project, r.packageName() })
}

// path turns a path from the repo's folder into one that the user can open.
func (r *repo) path(rel string) string { return filepath.Join(r.given, filepath.FromSlash(rel)) }
