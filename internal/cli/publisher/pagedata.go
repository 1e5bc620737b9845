package publisher

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/cli"
	"github.com/offprint-dev/offprint/internal/cli/term"
)

func pageDataCommand(app *cli.App) *cobra.Command {
	var version int
	cmd := &cobra.Command{
		Use:   "data REF",
		Short: "Print the JSON entries of a page that match their schemas",
		Long: `Print the JSON entries of a page that match their schemas, and report the others.
No other text of the page is printed.

  Markdown   a schema is a fence "json-schema NAME", and data a fence "json schema=NAME"
  HTML       a schema is <script type="application/schema+json" id="NAME">,
             and data is <script type="application/json" data-schema="NAME">

An array is a list of entries, unless the schema's own type is array.`,
		Example: `  publisher data plan.md
  publisher data plan.md --json | jq '.items[].data'`,
		Args: cli.Args, ValidArgsFunction: app.CompleteArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			if version < 0 {
				return artifact.Usagef("--version must not be negative")
			}
			return runPageData(cmd.Context(), app, args[0], version)
		},
	}
	cmd.Flags().IntVar(&version, "version", 0, "read version `N` (default: the latest)")
	return cmd
}

func runPageData(ctx context.Context, app *cli.App, refText string, version int) error {
	ref, err := app.Aim(ctx, refText)
	if err != nil {
		return err
	}
	if version == 0 {
		version = ref.Version
	}
	data, err := client.Call(ctx, ref.Client, api.GetPageData, api.VersionInput{Target: ref.Target, Version: version})
	if err != nil {
		return err
	}
	if app.JSON {
		return app.Print(data, nil)
	}
	printProblems(app, data.Invalid)
	return cli.PrintList(app, data.List, &term.Table{Header: []string{"SCHEMA", "AT", "DATA"}, Flexible: "DATA"}, func(e api.Entry) []string {
		return []string{e.Schema, fmt.Sprintf("%s:%d", e.File, e.Line), string(e.Data)}
	}, "No valid entries. `publisher data --help` shows how to write them.")
}

func printProblems(app *cli.App, problems []api.Problem) {
	for _, p := range problems {
		app.PrintWarning(artifact.Warning{File: p.File, Line: p.Line, Message: p.Reason})
	}
}
