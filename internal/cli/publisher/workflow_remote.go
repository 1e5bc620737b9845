package publisher

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/cli"
	"github.com/offprint-dev/offprint/internal/home"
	"github.com/offprint-dev/offprint/internal/runs"
	"github.com/offprint-dev/offprint/internal/runs/remote"
	"github.com/offprint-dev/offprint/workflow"
)

// remoteScripts is the home's folder for copies of the scripts that it has left on a server.
const remoteScripts = "remote-scripts"

// anyRun is a run in this home, or on the server.
type anyRun interface {
	Status() (runs.Status, error)
	Events(each func(workflow.Event)) error
	Follow(ctx context.Context, each func(workflow.Event)) error
	Wait(ctx context.Context) error
	Stop(ctx context.Context) error
}

// findRun looks in the home, and then on the server.
func findRun(ctx context.Context, app *cli.App, id string) (anyRun, error) {
	local, err := openRun(app, id)
	if artifact.Is(err, artifact.CodeNotFound) && api.IsRunID(id) && mayHaveRemoteRuns(app) {
		return openRemote(ctx, app, id)
	}
	return local, err
}

// deleteRun deletes a run that has ended, wherever it is.
func deleteRun(ctx context.Context, app *cli.App, id string) error {
	run, err := findRun(ctx, app, id)
	if err != nil {
		return err
	}
	if local, ok := run.(*runs.Run); ok {
		return local.Delete()
	}
	conn, err := app.Connect(ctx)
	if err == nil {
		_, err = client.Call(ctx, conn.Client, api.DeleteRun, api.RunInput{Run: id})
	}
	return err
}

// withTranscripts finds a run that has its transcripts in this home.
func withTranscripts(ctx context.Context, app *cli.App, id string) (*runs.Run, error) {
	run, err := findRun(ctx, app, id)
	if there, ok := run.(*remote.Run); ok && err == nil {
		return nil, artifact.Usagef("%s is a remote run, whose transcripts stay with its worker", id).
			WithHint("On the worker's machine, `publisher workflow list` shows it as %s-N, for each lease N up to %d.", id, there.Lease)
	}
	local, _ := run.(*runs.Run)
	return local, err
}

// mayHaveRemoteRuns spares a home that has only local runs from starting its server.
func mayHaveRemoteRuns(app *cli.App) bool {
	if h, err := app.Home(); err == nil && exists(h.Path(remoteScripts)) {
		return true
	}
	conn, _ := app.ConnectIfRunning() // a login that cannot be read is for other commands to report
	return conn != nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// runServer is the configured server. With away, requests outlast its outages.
func runServer(app *cli.App, away func(error)) remote.Server {
	var mu sync.Mutex
	var last *cli.Conn
	return remote.Server{Away: away, Connect: func(ctx context.Context) (*client.Client, error) {
		mu.Lock()
		defer mu.Unlock()
		if last != nil && last.Local == nil {
			return last.Client, nil
		}
		// The home's own server may have given up its port, and a token must not go there.
		// Once it has been stopped, it is not for this command to start it again.
		conn, err := app.ConnectIfRunning()
		if conn == nil && last == nil {
			conn, err = app.Connect(ctx)
		}
		if conn == nil {
			return nil, cmp.Or[error](err, artifact.Errorf(artifact.CodeUnreachable, "the local server is not running"))
		}
		if last == nil || conn.Client.URL() != last.Client.URL() {
			last = conn
		}
		return last.Client, nil
	}}
}

func openRemote(ctx context.Context, app *cli.App, id string) (*remote.Run, error) {
	h, err := app.Home()
	if err != nil {
		return nil, err
	}
	run, err := remote.Open(ctx, runServer(app, func(err error) {
		if !app.JSON {
			app.PrintWarning(artifact.Warning{Message: err.Error() + "; trying again"})
		}
	}), id)
	if path := remoteScriptPath(h, run.Digest); exists(path) {
		run.ScriptPath = path
	}
	return run, err
}

func remoteScriptPath(h home.Home, d artifact.Digest) string {
	return filepath.Join(h.Path(remoteScripts), d.String()+".js")
}

// withRemoteRuns adds the server's runs to a list. A server that does not answer costs only a warning.
func withRemoteRuns(ctx context.Context, app *cli.App, all []runs.Status) []runs.Status {
	if !mayHaveRemoteRuns(app) {
		return all
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	more, err := remote.List(ctx, runServer(app, nil))
	if err != nil && !artifact.Is(err, artifact.CodeNotFound) { // an older server has no runs
		app.PrintWarning(artifact.Warning{Message: "remote runs are left out: " + err.Error()})
	}
	all = append(all, more...)
	slices.SortStableFunc(all, func(a, b runs.Status) int { return b.Started.Compare(a.Started) })
	return all
}
