package publisher

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/cli"
	"github.com/offprint-dev/offprint/internal/cli/term"
	"github.com/offprint-dev/offprint/internal/runs/remote"
	"github.com/offprint-dev/offprint/internal/runs/rules"
)

type workerOptions struct {
	agent string
	lease time.Duration
	once  bool
}

func workflowWorkerCommand(app *cli.App) *cobra.Command {
	var o workerOptions
	cmd := &cobra.Command{
		Use:   "worker",
		Short: "Run your remote workflows on this machine",
		Long: `Take the runs that you launch with --remote, one at a time, and run each in a fresh
clone of its commit, with this machine's agent and rules.

Ctrl-C hands a run back. If a worker dies, another goes on from the journal once its lease ends.`,
		Example: `  publisher workflow worker
  publisher workflow worker --agent ./my-agent --once`,
		Args: cli.Args,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := cli.NotEmpty(cmd, "agent"); err != nil {
				return err
			}
			if o.lease < 100*time.Millisecond || o.lease > 5*time.Minute {
				return artifact.Usagef("--lease must be from 100ms to 5m")
			}
			return o.work(cmd.Context(), app)
		},
	}
	f := cmd.Flags()
	f.StringVar(&o.agent, "agent", "", "answer with `COMMAND` (default: the configured agent)")
	f.BoolVar(&o.once, "once", false, "wait for one run, and exit after it")
	f.DurationVar(&o.lease, "lease", api.DefaultLease, "let another worker take over after `DURATION` of silence")
	return cmd
}

func (o *workerOptions) work(ctx context.Context, app *cli.App) error {
	w, err := o.worker(ctx, app)
	if err != nil {
		return err
	}
	// A mistaken address or token is reported at once. Only later is silence an outage.
	if _, err := remote.List(ctx, runServer(app, nil)); err != nil {
		return err
	}
	app.RunsUntilInterrupted = true
	w.Tell(remote.Note{Type: "ready", Text: w.Name})
	for {
		if err := w.Next(ctx); err != nil || o.once {
			return err
		}
	}
}

func (o *workerOptions) worker(ctx context.Context, app *cli.App) (*remote.Worker, error) {
	h, err := app.Home()
	if err != nil {
		return nil, err
	}
	r, err := rules.Load(h, ".", app.Getenv, nil)
	if err != nil {
		return nil, err
	}
	// A worker whose first gates are shut would take every run only to fail it.
	if _, err := r.Admit(ctx, rules.Launch{Remote: true}); artifact.Is(err, artifact.CodeForbidden) {
		return nil, err
	}
	if o.agent != "" {
		r.Agent = r.Agent.WithCommand(o.agent)
	}
	agent, err := remote.Anchor(r.Agent)
	if err != nil {
		return nil, err
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, artifact.Errorf(artifact.CodeUsage, "a worker needs a cache folder for its clones: %w", err).WithHint("Set HOME.")
	}
	host, _ := os.Hostname() // the name is only for show
	var telling sync.Mutex
	tell := func(n remote.Note) {
		telling.Lock()
		defer telling.Unlock()
		_ = app.Print(n, func(out *term.Writer) { // a run goes on though nobody reads of it
			out.Linef("%s %s %s %s", term.Dim.Of(time.Now().Format(time.TimeOnly)), term.Bold.Of(fmt.Sprintf("%-9s", n.Type)), n.Run, n.Text)
		})
	}
	return &remote.Worker{
		Server:    runServer(app, func(err error) { tell(remote.Note{Type: remote.NoteWarning, Text: err.Error() + "; trying again"}) }),
		PublishTo: app.Server, Name: fmt.Sprintf("%.150s/%d", cmp.Or(host, "worker"), os.Getpid()), Lease: o.lease,
		Agent: agent, Home: h, Clones: filepath.Join(cache, "offprint", "clones", artifact.DeriveID(string(h))), Getenv: app.Getenv, Tell: tell,
	}, nil
}
