package runs

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"time"

	"github.com/gofrs/flock"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/artifact/scope"
	"github.com/offprint-dev/offprint/internal/cli"
	"github.com/offprint-dev/offprint/internal/runs/rules"
	"github.com/offprint-dev/offprint/workflow"
	"github.com/offprint-dev/offprint/workflow/agent"
)

// Host is what a supervisor takes from the command that it runs in.
type Host struct {
	App *cli.App
	// Scope is the files that an agent in the working folder may read.
	Scope func() (scope.Scope, error)
}

type supervisor struct {
	*Run
	// lock is released by the end of the process, so that a run that has ended has no process.
	lock    *flock.Flock
	rules   *rules.Rules
	host    Host
	spec    Spec
	record  record
	events  *eventLog
	options workflow.Options
	mirror  mirror
}

// Supervise is the whole life of the process that Start starts. The process
// must exit when it returns: the script may still be running, and the files are left open.
func Supervise(ctx context.Context, host Host) error {
	var o order
	if err := json.NewDecoder(host.App.In).Decode(&o); err != nil {
		return artifact.Usagef("this command is for `publisher workflow run` alone")
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	s := &supervisor{host: host, spec: o.Spec}
	if err := s.take(ctx, o); err != nil {
		_, _ = host.App.Out.Raw.Write(line(reply{artifact.AsError(err)}))
		return err
	}
	if _, err := host.App.Out.Raw.Write(line(reply{})); err != nil {
		return err
	}
	if o.Attached {
		go func() {
			s.mirror.listen(host.App.In)
			cancel(errStopped)
		}()
	}
	return s.finish(s.watch(ctx, cancel))
}

// take locks the run, and makes its folder that of a launch that has just begun.
func (s *supervisor) take(ctx context.Context, o order) error {
	h, err := s.host.App.Home()
	if err != nil {
		return err
	}
	if s.Run, err = at(h, o.ID); err != nil {
		return err
	}
	if s.lock, err = s.hold(); err != nil {
		return err
	}
	app := *s.host.App
	app.Server = o.Server
	if s.rules, err = rules.Load(h, o.Dir, app.Getenv, PluginWorkflows(ctx, &app)); err != nil {
		return err
	}
	s.record = record{
		Status: Status{
			ID: s.ID, State: Running, Name: o.Meta.Name, Description: o.Meta.Description, Dir: o.Dir,
			ScriptPath: s.path(scriptFile(o.Digest)), Digest: o.Digest, JournalPath: s.JournalPath(),
			PID: os.Getpid(), Started: time.Now().UTC(), Tally: NewTally(o.Meta),
		},
		File:  o.File,
		Setup: Setup{o.Args, o.Dir, o.AgentFlag, o.Server, o.Budget, o.Concurrency},
	}
	return s.lay(o)
}

// lay writes the launch's files. The record comes last, since it is what makes the folder a run.
func (s *supervisor) lay(o order) error {
	if err := os.Remove(s.path(stopFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if kept, err := os.ReadFile(s.record.ScriptPath); err != nil || artifact.Sum(kept) != o.Digest {
		if err := s.write(scriptFile(o.Digest), o.Source); err != nil {
			return err
		}
	}
	if o.Journal != nil {
		if err := s.write(journalFile, o.Journal); err != nil {
			return err
		}
	}
	events, err := os.OpenFile(s.EventsPath(), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	s.events = &eventLog{out: bufio.NewWriterSize(events, 64<<10), tally: NewTally(o.Meta)}
	if s.options.Journal, err = workflow.OpenJournal(s.JournalPath()); err != nil {
		return err
	}
	_ = os.Truncate(s.path(logFile), 0) // it is only ever read for why this launch died
	return s.write(recordFile, line(s.record))
}

type outcome struct {
	result *workflow.Result
	err    error
}

// watch runs the script beside the checks that must work whatever the script is doing.
func (s *supervisor) watch(ctx context.Context, cancel context.CancelCauseFunc) outcome {
	overCap := watchMemory()
	done := make(chan outcome, 1)
	go func() {
		result, err := s.execute(ctx, cancel)
		done <- outcome{result, err}
	}()
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	var overdue <-chan time.Time
	for {
		select {
		case o := <-done:
			if o.err != nil && ctx.Err() != nil {
				o.err = whyEnded(ctx)
			}
			return o
		case <-overdue:
			return outcome{err: whyEnded(ctx)}
		case <-ticker.C:
		}
		if overCap() {
			return outcome{err: errMemory()}
		}
		s.events.flush()
		if _, err := os.Stat(s.path(stopFile)); err == nil {
			cancel(errStopped)
		}
		if ctx.Err() != nil && overdue == nil {
			overdue = time.After(windDown)
		}
	}
}

// whyEnded takes a signal for a stop.
func whyEnded(ctx context.Context) error {
	if failure, ok := errors.AsType[*artifact.Error](context.Cause(ctx)); ok {
		return failure
	}
	return stopped()
}

// execute runs the copy in the folder, having checked it, so that script_path is what ran.
func (s *supervisor) execute(ctx context.Context, cancel context.CancelCauseFunc) (*workflow.Result, error) {
	script, err := s.record.script()
	if err != nil {
		return nil, err
	}
	ask, unusable := agent.New(s.spec.Agent, s.spec.Dir)
	if unusable != nil {
		ask = func(context.Context, workflow.Request) (workflow.Session, error) {
			cancel(unusable)
			return nil, unusable
		}
	}
	if s.spec.Mirrored {
		ask = s.mirror.gate(s.JournalPath(), ask)
	}
	// The agent has been found; what publish() may read starts from here.
	if err := os.Chdir(s.spec.Dir); err != nil {
		return nil, err
	}
	scribe, err := s.openTranscripts()
	if err != nil {
		return nil, err
	}
	o := s.options
	o.Args, o.Budget, o.Concurrency, o.MaxAgents, o.MaxItems = s.spec.Args, s.spec.Budget, s.spec.Concurrency, s.spec.MaxAgents, s.spec.MaxItems
	o.Agent, o.Publish, o.Find, o.Progress = scribe.wrap(ask), s.publish, s.rules.Nested(s.spec.Grant, s.spec.Scope), s.events.add
	return workflow.Run(ctx, script, o)
}

func (s *supervisor) finish(o outcome) error {
	rec := s.record
	rec.Tally = s.events.close()
	if o.result != nil {
		rec.Dropped, rec.Tokens = o.result.Dropped, o.result.Tokens
		rec.Warnings = append(append([]artifact.Warning{}, s.spec.Warnings...), o.result.Warnings...)
	}
	switch {
	case o.err == nil:
		rec.Result = o.result.Value
		rec.end(Completed, nil)
	case errors.Is(o.err, errStopped):
		rec.end(Stopped, o.err)
	default:
		rec.end(Failed, o.err)
	}
	return s.write(recordFile, line(rec))
}
