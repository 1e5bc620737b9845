package publisher

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/cli"
	"github.com/offprint-dev/offprint/internal/cli/term"
	"github.com/offprint-dev/offprint/internal/runs"
	"github.com/offprint-dev/offprint/workflow"
)

func workflowStatusCommand(app *cli.App) *cobra.Command {
	var wait bool
	cmd := &cobra.Command{
		Use:   "status RUN",
		Short: "Show how far a run is, and its result",
		Example: `  publisher workflow status wf_k3j2h4g5f6d7s2a3
  publisher workflow status wf_k3j2h4g5f6d7s2a3 --wait --json`,
		Args: cli.Args, ValidArgsFunction: completeRun(app),
		RunE: func(cmd *cobra.Command, args []string) error {
			run, err := findRun(cmd.Context(), app, args[0])
			if err != nil {
				return err
			}
			s, err := run.Status()
			if err != nil {
				return err
			}
			if !wait {
				return app.Print(s, func(out *term.Writer) { printRunStatus(out, s) })
			}
			var announced workflow.Meta
			for _, p := range s.Phases {
				announced.Phases = append(announced.Phases, workflow.Phase{Title: p.Title})
			}
			return awaitRun(cmd.Context(), app, run, runs.NewTally(announced))
		},
	}
	cmd.Flags().BoolVar(&wait, "wait", false, "show progress until it ends, and exit as run --wait does")
	return cmd
}

func printRunStatus(out *term.Writer, s runs.Status) {
	out.Linef("%s %s", stateOf(s.State), s.Name)
	out.Field("run", s.ID)
	out.Field("started", out.Time(s.Started))
	out.Field("time", cmp.Or(s.Ended, time.Now()).Sub(s.Started).Round(100*time.Millisecond))
	out.Field("calls", summary(s))
	if s.URL == "" {
		out.Field("folder", s.Dir)
	} else {
		out.Field("url", s.URL)
		out.Field("commit", s.Commit)
		out.Field("worker", cmp.Or(s.Worker, "none yet"))
	}
	out.Field("script", s.ScriptPath)
	out.Fields("worktree", s.Worktrees)
	for _, w := range otherWarnings(s) {
		out.Field("warning", w.Message)
	}
	if s.Error != nil {
		out.Field("error", s.Error.Message)
		out.Field("hint", s.Error.Hint)
	}
	printPhases(out, s.Phases)
	printResult(out, s.Result)
}

func workflowLogsCommand(app *cli.App) *cobra.Command {
	var follow bool
	cmd := &cobra.Command{
		Use:     "logs RUN",
		Short:   "Print a run's phases, calls and log lines",
		Example: `  publisher workflow logs wf_k3j2h4g5f6d7s2a3 --follow`,
		Args:    cli.Args, ValidArgsFunction: completeRun(app),
		RunE: func(cmd *cobra.Command, args []string) error {
			run, err := findRun(cmd.Context(), app, args[0])
			if err != nil {
				return err
			}
			var failed error
			show := func(e workflow.Event) {
				failed = cmp.Or(failed, app.Print(e, func(out *term.Writer) { printEvent(out, e) }))
			}
			if follow {
				app.RunsUntilInterrupted = true
				err = run.Follow(cmd.Context(), show)
			} else {
				err = run.Events(show)
			}
			if s, _ := run.Status(); s.Error != nil && !app.JSON {
				app.Err.Linef("%s: %s", stateOf(s.State), s.Error.Message)
			}
			return cmp.Or(err, failed)
		},
	}
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "go on until the run ends")
	return cmd
}

func workflowTranscriptCommand(app *cli.App) *cobra.Command {
	return &cobra.Command{
		Use:     "transcript RUN CALL",
		Short:   "Print what one call's agent was told, and what it said",
		Long:    "Print what one call's agent was told, and what it said, over all its tries.\n\nCALL is the number that `publisher workflow logs` shows.",
		Example: `  publisher workflow transcript wf_k3j2h4g5f6d7s2a3 4`,
		Args:    cli.Args, ValidArgsFunction: completeRun(app),
		RunE: func(cmd *cobra.Command, args []string) error {
			call, err := strconv.Atoi(strings.TrimPrefix(args[1], "#"))
			if err != nil || call < 1 {
				return artifact.Usagef("%q is not a call's number; calls count from 1", args[1])
			}
			run, err := withTranscripts(cmd.Context(), app, args[0])
			if err != nil {
				return err
			}
			t, err := run.Transcript(call)
			if err != nil {
				return err
			}
			return app.Print(t, func(out *term.Writer) {
				out.Linef("#%d %s (%s)", t.Call, t.Label, t.State)
				for _, m := range t.Messages {
					out.Linef("\n%s, try %d%s", term.Bold.Of(m.Role), m.Try, ifAny(m.Tokens, "tokens"))
					printBlock(out, "  ", m.Text)
				}
			})
		},
	}
}
