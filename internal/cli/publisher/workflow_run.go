package publisher

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/cli"
	"github.com/offprint-dev/offprint/internal/cli/term"
	"github.com/offprint-dev/offprint/internal/runs"
	"github.com/offprint-dev/offprint/internal/runs/remote"
	"github.com/offprint-dev/offprint/internal/runs/rules"
	"github.com/offprint-dev/offprint/workflow/agent"
)

type runOptions struct {
	target, args, agent, resume string
	budget                      int64
	concurrency                 int
	wait, yes, remote           bool
	given                       func(flag string) bool
}

func workflowRunCommand(app *cli.App) *cobra.Command {
	var o runOptions
	cmd := &cobra.Command{
		Use:   "run [FILE|NAME]",
		Short: "Start a workflow, or resume one",
		Long: `Start a workflow from a file, from standard input (-), or by its name.

The run goes on in the background, and outlives the terminal. A resume reuses every
finished call that is unchanged; with no script it takes the run's own copy.
Nothing that agents did is rolled back when a run fails or is stopped.`,
		Example: `  publisher workflow run review.js --args '{"dir":"src"}' --wait
  publisher workflow run review.js --agent ./my-agent --yes
  publisher workflow run --resume wf_k3j2h4g5f6d7s2a3`,
		Args: cli.Args,
		RunE: func(cmd *cobra.Command, args []string) error {
			o.target, o.given = strings.Join(args, ""), cmd.Flags().Changed
			if err := cmp.Or(cli.NotEmpty(cmd, "args", "agent", "resume"), o.check()); err != nil {
				return err
			}
			return o.run(cmd.Context(), app)
		},
	}
	f := cmd.Flags()
	f.StringVar(&o.args, "args", "", "give the script this `JSON` as args")
	f.StringVar(&o.agent, "agent", "", "answer with `COMMAND`, which reads a prompt and writes an answer (default: the configured agent)")
	f.StringVar(&o.resume, "resume", "", "go on with `RUN`, reusing its finished calls")
	f.Int64Var(&o.budget, "budget", 0, "end the run once it has spent `N` tokens; 0 is no limit")
	f.IntVar(&o.concurrency, "concurrency", 0, "run at most `N` agents at once (default: the setting, else 16)")
	f.BoolVar(&o.wait, "wait", false, "show progress, and print the result at the end")
	f.BoolVar(&o.remote, "remote", false, "leave the run on the server, for a worker of yours to run in the pushed commit")
	f.BoolVarP(&o.yes, "yes", "y", false, "run the script without being asked")
	_ = cmd.RegisterFlagCompletionFunc("resume", completeRun(app)) // the flag exists
	return cmd
}

func (o *runOptions) check() error {
	o.args = strings.TrimPrefix(o.args, "\uFEFF") // as "$(cat args.json)" brings it
	switch {
	case o.target == "" && o.resume == "":
		return artifact.Usagef("FILE|NAME is missing")
	case o.budget < 0:
		return artifact.Usagef("--budget must not be negative")
	case o.given("concurrency") && o.concurrency < 1:
		return artifact.Usagef("--concurrency must be at least 1")
	}
	if err := json.Unmarshal([]byte(o.args), new(json.RawMessage)); o.given("args") && err != nil {
		return artifact.Usagef("--args is not JSON: %w", err).WithHint(`Write --args '{"topic":"tides"}', or for plain text --args '"tides"'.`)
	}
	return nil
}

func (o *runOptions) run(ctx context.Context, app *cli.App) error {
	h, err := app.Home()
	if err != nil {
		return err
	}
	before, onServer := o.resuming(ctx, app, h)
	dir, err := os.Getwd()
	if o.target == "" && before.Err == nil {
		dir = before.Dir
	} else if err != nil {
		return err
	}
	r, err := rules.Load(h, dir, app.Getenv, runs.PluginWorkflows(ctx, app))
	if err != nil {
		return err
	}
	if !app.JSON { // else they are in the run's result, and standard error is for a failure alone
		for _, w := range r.Warnings {
			app.PrintWarning(w)
		}
	}
	admitted, err := r.Admit(ctx, o.launch(app, before))
	if err != nil {
		return err
	}
	spec := o.spec(r, before.Setup)
	spec.Script, spec.Grant, spec.Dir, spec.Server = admitted.Script, admitted.Grant, dir, cmp.Or(app.Server, before.Server)
	if before.File != "" {
		spec.Script.File = before.File
	}
	if o.remote {
		return o.submit(ctx, app, h, r, spec, onServer)
	}
	if onServer.run != nil { // it goes on here, as a new run
		spec.Resume = ""
		if spec.Journal, err = onServer.run.Journal(ctx); err != nil {
			return err
		}
	}
	run, err := runs.Start(ctx, h, spec)
	if err != nil {
		return err
	}
	if o.wait {
		return awaitRun(ctx, app, run, runs.NewTally(spec.Script.Meta))
	}
	return printLaunch(app, run)
}

// spec takes each value from its flag, else from the launch before, else from the settings.
func (o *runOptions) spec(r *rules.Rules, before runs.Setup) runs.Spec {
	spec := runs.Spec{
		Resume: o.resume, Args: before.Args, Agent: r.Agent, AgentFlag: cmp.Or(agent.Anchor(o.agent), before.AgentFlag),
		Budget: cmp.Or(before.Budget, r.Budget), Concurrency: cmp.Or(o.concurrency, before.Concurrency, r.Concurrency), MaxAgents: r.MaxAgents,
		Warnings: r.Warnings,
	}
	if o.given("args") {
		spec.Args = json.RawMessage(o.args)
	}
	if o.given("budget") {
		spec.Budget = o.budget
	}
	if spec.AgentFlag != "" {
		spec.Agent = spec.Agent.WithCommand(spec.AgentFlag)
	}
	return spec
}

func (o *runOptions) launch(app *cli.App, before *runs.Resumed) rules.Launch {
	l := rules.Launch{Target: o.target, Script: app.In, Resume: o.resume, Remote: o.remote, Yes: o.yes, Running: before.Going}
	for _, flag := range []string{"agent", "budget", "concurrency"} {
		if o.given(flag) {
			l.Overrides = append(l.Overrides, "--"+flag)
		}
	}
	if o.target == "" {
		l.Script = before
	}
	if app.CanAsk() {
		l.Ask = func(ctx context.Context, scripts []*rules.Workflow) error {
			for line := range strings.Lines(rules.Show(scripts)) {
				app.Err.Linef("%s", strings.TrimSuffix(line, "\n"))
			}
			return app.Confirm(ctx, "run this workflow")
		}
	}
	return l
}

func printLaunch(app *cli.App, run *runs.Run) error {
	s, err := run.Status()
	if err != nil {
		return err
	}
	launch := struct {
		ID          string          `json:"run_id"`
		State       string          `json:"status"`
		Name        string          `json:"name"`
		ScriptPath  string          `json:"script_path"`
		Digest      artifact.Digest `json:"script_sha256"`
		JournalPath string          `json:"journal_path"`
	}{s.ID, runs.Launched, s.Name, s.ScriptPath, s.Digest, s.JournalPath}
	return app.Print(launch, func(out *term.Writer) {
		out.Linef("%s %s", term.Green.Of("Started"), s.Name)
		out.Field("run", s.ID)
		out.Field("status", runs.Launched)
		out.Field("script", s.ScriptPath)
		app.Err.Linef("Follow it with `publisher workflow status %s --wait`.", s.ID)
	})
}

// awaitRun shows a run's progress until it ends, and then its result or why there is none.
func awaitRun(ctx context.Context, app *cli.App, run anyRun, start runs.Tally) error {
	var waited error
	if app.JSON {
		waited = run.Wait(ctx)
	} else {
		if s, err := run.Status(); err == nil {
			app.Err.Linef("%s %s", term.Bold.Of("Run"), s.ID)
		}
		progress := newRunProgress(app, start)
		waited = run.Follow(ctx, progress.add)
		progress.close()
	}
	s, err := run.Status()
	if err != nil {
		return err
	}
	if err := app.Print(s, func(out *term.Writer) { printOutcome(app, out, s) }); err != nil {
		return err
	}
	if s.Error != nil {
		return s.Error
	}
	return waited
}

func printOutcome(app *cli.App, out *term.Writer, s runs.Status) {
	if s.Ended.IsZero() {
		app.Err.Linef("The run goes on in the background.")
		app.Err.Linef("  To follow it: publisher workflow status %s --wait", s.ID)
		app.Err.Linef("  To end it:    publisher workflow stop %s", s.ID)
		return
	}
	app.Err.Linef("%s %s: %s", stateOf(s.State), s.Name, summary(s))
	app.Err.Field("script", s.ScriptPath)
	app.Err.Fields("worktree", s.Worktrees)
	for _, w := range otherWarnings(s) {
		if w.Code == remote.WarningKept {
			app.PrintWarning(w)
		}
	}
	printResult(out, s.Result)
}
