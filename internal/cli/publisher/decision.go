package publisher

import (
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/cli"
	"github.com/offprint-dev/offprint/internal/cli/term"
)

type decisionsOptions struct {
	ref     string
	id      string
	reopen  string
	wait    bool
	timeout time.Duration
}

func decisionCommands(app *cli.App) []*cobra.Command {
	var o decisionsOptions
	cmd := &cobra.Command{
		Use:   "decisions REF",
		Short: "List a page's decisions, or wait for people to answer them",
		Long: `List a page's decisions, or wait for people to answer them.

A decision has an id, a question, options and, if several may be chosen, multiple: true.

  Markdown   a fence "decision" that holds YAML
  HTML       <script type="application/offprint-decision+json">

Only a person can answer one, in the viewer. --wait returns once none is open, and
carries on across new versions, broken connections and restarts of the server.`,
		Example: `  publisher decisions plan.md
  publisher decisions plan.md --wait --timeout 2h --json
  publisher decisions plan.md --wait --id database --json | jq -r '.items[0].answer.choices[0]'
  publisher decisions plan.md --reopen database`,
		Args: cli.Args, ValidArgsFunction: app.CompleteArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			if o.timeout < 0 || o.timeout > 0 && !o.wait {
				return artifact.Usagef("--timeout takes a positive time, and goes with --wait")
			}
			o.ref = args[0]
			return runDecisions(cmd.Context(), app, o)
		},
	}
	cmd.Flags().BoolVar(&o.wait, "wait", false, "return once none is open")
	cmd.Flags().StringVar(&o.id, "id", "", "list, or wait for, only the decision `ID`")
	cmd.Flags().DurationVar(&o.timeout, "timeout", 0, "fail after waiting for `TIME`, such as 90s or 2h (default: no limit)")
	cmd.Flags().StringVar(&o.reopen, "reopen", "", "first withdraw the answer to the decision `ID`")
	return []*cobra.Command{cmd, pageDataCommand(app)}
}

func runDecisions(ctx context.Context, app *cli.App, o decisionsOptions) error {
	ref, err := app.Resolve(ctx, o.ref)
	if err != nil {
		return err
	}
	if o.reopen != "" {
		if _, err := client.Call(ctx, ref.Client, api.ReopenDecision, api.ReopenDecisionInput{Target: ref.Target, Decision: o.reopen}); err != nil {
			return err
		}
	}
	if o.wait {
		ref.Version = 0 // answers are given to the latest
	}
	list, err := ref.Decisions(ctx, o.id)
	if err == nil && o.wait {
		list, err = awaitDecisions(ctx, app, ref, list, o)
	}
	if err != nil {
		return err
	}
	if app.JSON {
		return app.Print(list, nil)
	}
	printProblems(app, list.Invalid)
	table := &term.Table{Header: []string{"ID", "STATUS", "QUESTION", "ANSWER", "BY", "WHEN", "NOTE"}, Flexible: "QUESTION"}
	return cli.PrintList(app, list.List, table, func(d api.Decision) []string {
		row := []string{d.ID, string(d.Status), d.Question}
		if a := d.Answer; a != nil {
			return append(row, strings.Join(a.Choices, ", "), a.By.Name, app.Out.Time(a.At), a.Note)
		}
		return append(row, "", "", "", "")
	}, "No decisions. `publisher decisions --help` shows how to write one.")
}
