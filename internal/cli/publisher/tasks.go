package publisher

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/cli"
	"github.com/offprint-dev/offprint/internal/cli/term"
)

func tasksCommand(app *cli.App) *cobra.Command {
	var paging api.Paging
	list := &cobra.Command{
		Use:     "tasks REF",
		Short:   "List the change requests that a plugin keeps on an artifact",
		Example: "  publisher tasks report.md\n  publisher tasks bind report.md tracker",
		Args:    cli.Args, ValidArgsFunction: app.CompleteArgs,
		RunE: func(cmd *cobra.Command, args []string) error { return runTasks(cmd.Context(), app, args[0], paging) },
	}
	cli.PagingFlags(list, &paging)
	list.AddCommand(&cobra.Command{
		Use:     "bind REF PLUGIN",
		Short:   "Let one plugin maintain the tasks, in place of any other",
		Example: "  publisher tasks bind report.md tracker",
		Args:    cli.Args, ValidArgsFunction: app.CompleteArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			return runTasksBind(cmd.Context(), app, args[0], args[1])
		},
	}, &cobra.Command{
		Use:     "revoke REF",
		Short:   "Stop the controller from changing the tasks, which stay",
		Example: "  publisher tasks revoke report.md",
		Args:    cli.Args, ValidArgsFunction: app.CompleteArgs,
		RunE: func(cmd *cobra.Command, args []string) error { return runTasksRevoke(cmd.Context(), app, args[0]) },
	})
	return list
}

func runTasks(ctx context.Context, app *cli.App, refText string, paging api.Paging) error {
	ref, err := app.Resolve(ctx, refText)
	if err != nil {
		return err
	}
	var all api.Tasks
	all.List, err = cli.Collect(paging, func(page api.Paging) (api.List[api.Task], error) {
		got, err := client.Call(ctx, ref.Client, api.ListTasks, api.ListTasksInput{Target: ref.Target, Paging: page})
		all.Controller, all.Candidates = got.Controller, got.Candidates
		return got.List, err
	})
	if err != nil {
		return err
	}
	if app.JSON {
		return app.Print(all, nil)
	}
	table := &term.Table{Header: []string{"SUBJECT", "STATUS", "TITLE", "UPDATED"}, Flexible: "TITLE"}
	err = cli.PrintList(app, all.List, table, func(t api.Task) []string {
		return []string{t.SubjectKey, string(t.Status), t.Title, app.Out.Time(t.Updated)}
	}, "No tasks found.")
	if all.Controller != "" {
		app.Err.Linef("Maintained by the plugin %s.", all.Controller)
	} else if len(all.Candidates) > 0 {
		app.Err.Linef("No plugin maintains them. `publisher tasks bind` can choose one of: %s.", strings.Join(all.Candidates, ", "))
	}
	return err
}

func runTasksBind(ctx context.Context, app *cli.App, refText, plugin string) error {
	ref, err := app.Resolve(ctx, refText)
	if err != nil {
		return err
	}
	if _, err := client.Call(ctx, ref.Client, api.BindTasks, api.BindTasksInput{Target: ref.Target, Plugin: plugin}); err != nil {
		return err
	}
	return app.Print(map[string]string{"id": ref.Target.Artifact, "controller": plugin}, func(out *term.Writer) {
		out.Linef("The plugin %s now maintains the tasks.", term.Bold.Of(plugin))
	})
}

func runTasksRevoke(ctx context.Context, app *cli.App, refText string) error {
	ref, err := app.Resolve(ctx, refText)
	if err != nil {
		return err
	}
	if _, err := client.Call(ctx, ref.Client, api.RevokeTasks, ref.Target); err != nil {
		return err
	}
	return app.Print(map[string]string{"id": ref.Target.Artifact, "controller": ""}, func(out *term.Writer) {
		out.Linef("No plugin maintains the tasks now.")
	})
}
