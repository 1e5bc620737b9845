package publisher

import (
	"context"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/cli"
	"github.com/offprint-dev/offprint/internal/cli/term"
	"github.com/offprint-dev/offprint/internal/runs"
)

func workflowListCommand(app *cli.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List runs, the latest first",
		Example: `  publisher workflow list --json`,
		Args:    cli.Args,
		RunE: func(cmd *cobra.Command, _ []string) error {
			all, err := listRuns(app)
			if err != nil {
				return err
			}
			table := &term.Table{Header: []string{"RUN", "STATUS", "CALLS", "STARTED", "NAME"}, Flexible: "NAME"}
			return cli.PrintList(app, api.List[runs.Status]{Items: withRemoteRuns(cmd.Context(), app, all)}, table, func(s runs.Status) []string {
				return []string{s.ID, s.State, strconv.Itoa(s.Calls), app.Out.Time(s.Started), s.Name}
			}, "No runs yet. Start one with `publisher workflow run FILE`.")
		},
	}
	return cmd
}

func listRuns(app *cli.App) ([]runs.Status, error) {
	h, err := app.Home()
	if err != nil {
		return nil, err
	}
	return runs.List(h)
}

func workflowStopCommand(app *cli.App) *cobra.Command {
	return &cobra.Command{
		Use:     "stop RUN",
		Short:   "End a run and its agents",
		Long:    "End a run and its agents. Finished calls are kept for a resume, and nothing is rolled back.",
		Example: `  publisher workflow stop wf_k3j2h4g5f6d7s2a3`,
		Args:    cli.Args, ValidArgsFunction: completeRun(app),
		RunE: func(cmd *cobra.Command, args []string) error {
			run, err := findRun(cmd.Context(), app, args[0])
			if err != nil {
				return err
			}
			if err := run.Stop(cmd.Context()); err != nil {
				return err
			}
			s, err := run.Status()
			if err != nil {
				return err
			}
			return app.Print(s, func(out *term.Writer) {
				out.Linef("%s %s: %s", stateOf(s.State), s.Name, summary(s))
				if s.URL != "" && s.Ended.IsZero() {
					app.Err.Linef("It stops when its worker answers, or when the lease ends.")
				} else if s.URL != "" && s.Error != nil {
					app.Err.Linef("%s", s.Error.Hint)
				} else if s.State == runs.Stopped {
					app.Err.Linef("Go on with `publisher workflow run --resume %s`.", s.ID)
				}
			})
		},
	}
}

func workflowDeleteCommand(app *cli.App) *cobra.Command {
	var age cli.Period
	var yes bool
	cmd := &cobra.Command{
		Use:   "delete [RUN]",
		Short: "Delete a run that has ended, or all old ones",
		Long:  "Delete a run that has ended, or all old ones, with their journals and transcripts.\nThey can then not be resumed. What they published stays, as do their worktrees.",
		Example: `  publisher workflow delete wf_k3j2h4g5f6d7s2a3
  publisher workflow delete --older-than 30d --yes`,
		Args: cli.Args, ValidArgsFunction: completeRun(app),
		RunE: func(cmd *cobra.Command, args []string) error {
			byAge := cmd.Flags().Changed("older-than")
			if byAge == (len(args) == 1) {
				return artifact.Usagef("give either RUN or --older-than")
			}
			if byAge && age <= 0 {
				return artifact.Usagef("--older-than needs a length of time such as 30d")
			}
			var err error
			ids := args
			if byAge {
				ids, err = endedBefore(app, time.Now().Add(-time.Duration(age)))
			} else {
				_, err = findRun(cmd.Context(), app, args[0])
			}
			if err == nil && !yes && len(ids) > 0 {
				err = app.Confirm(cmd.Context(), "delete "+term.Count(len(ids), "run"))
			}
			if err != nil {
				return err
			}
			return deleteRuns(cmd.Context(), app, ids, byAge)
		},
	}
	cmd.Flags().Var(&age, "older-than", "delete every run that ended more than `TIME` ago, such as 30d")
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	return cmd
}

func endedBefore(app *cli.App, limit time.Time) (ids []string, err error) {
	all, err := listRuns(app)
	for _, s := range all {
		if !s.Ended.IsZero() && s.Ended.Before(limit) {
			ids = append(ids, s.ID)
		}
	}
	return ids, err
}

func deleteRuns(ctx context.Context, app *cli.App, ids []string, skipResumed bool) error {
	deleted := []string{}
	for _, id := range ids {
		if err := deleteRun(ctx, app, id); err == nil {
			deleted = append(deleted, id)
		} else if !skipResumed || !artifact.Is(err, artifact.CodeConflict) {
			return err
		}
	}
	return app.Print(map[string][]string{"deleted": deleted}, func(out *term.Writer) { out.Linef("Deleted %s.", term.Count(len(deleted), "run")) })
}
