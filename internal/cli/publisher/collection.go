package publisher

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/cli"
	"github.com/offprint-dev/offprint/internal/cli/term"
	"github.com/offprint-dev/offprint/internal/document"
)

const whereUsage = "only documents with this top-level `FIELD=VALUE`; a VALUE that is not JSON is a string (repeatable)"

func dbListCommand(app *cli.App) *cobra.Command {
	var paging api.Paging
	var where []string
	cmd := &cobra.Command{
		Use:     "list REF COLLECTION",
		Short:   "List a collection's documents",
		Example: "  publisher db list poll.html votes --where choice=tea --json",
		Args:    cli.Args, ValidArgsFunction: app.CompleteArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			source, err := documentSource(cmd.Context(), app, args[0], args[1], where)
			if err != nil {
				return err
			}
			list, err := cli.Collect(paging, source)
			if err != nil {
				return err
			}
			for i, d := range list.Items {
				list.Items[i] = document.Plain(d)
			}
			table := &term.Table{Header: []string{"ID", "REVISION", "AUTHOR", "CHANGED", "BY", "DATA"}, Flexible: "DATA"}
			return cli.PrintList(app, list, table, func(d api.Document) []string {
				author := artifact.Actor{User: d.Author, Agent: d.Agent}
				return []string{d.ID, strconv.FormatInt(d.Revision, 10), author.String(), app.Out.Time(d.Updated), d.UpdatedBy.String(), string(d.Data)}
			}, "No documents found.")
		},
	}
	cli.PagingFlags(cmd, &paging)
	cmd.Flags().StringArrayVar(&where, "where", nil, whereUsage)
	return cmd
}

func documentSource(ctx context.Context, app *cli.App, refText, collection string, where []string) (document.Source, error) {
	filter := map[string]json.RawMessage{}
	for _, condition := range where {
		name, text, ok := strings.Cut(condition, "=")
		if !ok || filter[name] != nil {
			return nil, artifact.Usagef("--where takes FIELD=VALUE, once for each field, and not %q", condition)
		}
		if filter[name] = []byte(text); !json.Valid(filter[name]) {
			filter[name], _ = json.Marshal(text) // a string always encodes
		}
	}
	ref, err := app.Aim(ctx, refText)
	if err != nil {
		return nil, err
	}
	return func(page api.Paging) (api.List[api.Document], error) {
		return client.Call(ctx, ref.Client, api.ListDocuments, api.ListDocumentsInput{Target: ref.Target, Paging: page, Collection: collection, Where: filter})
	}, nil
}

func dbExportCommand(app *cli.App) *cobra.Command {
	var format string
	var where []string
	cmd := &cobra.Command{
		Use:     "export REF COLLECTION",
		Short:   "Write a collection to standard output, as JSON Lines or CSV",
		Example: "  publisher db export poll.html votes --format csv > votes.csv",
		Args:    cli.Args, ValidArgsFunction: app.CompleteArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			write := document.WriteLines
			if strings.EqualFold(format, "csv") && !app.JSON {
				write = document.WriteCSV
			} else if !strings.EqualFold(format, "jsonl") {
				return artifact.Usagef("--format is jsonl or, without --json, csv")
			}
			source, err := documentSource(cmd.Context(), app, args[0], args[1], where)
			if err != nil {
				return err
			}
			if !app.Out.IsTerminal {
				return write(app.Out.Raw, source)
			}
			var text bytes.Buffer
			if err := write(&text, source); err != nil {
				return err
			}
			_, err = io.WriteString(app.Out.Raw, term.EscapeExcept(text.String(), "\n"))
			return err
		},
	}
	cmd.Flags().StringVar(&format, "format", "jsonl", "`FORMAT`: jsonl or csv")
	cmd.Flags().StringArrayVar(&where, "where", nil, whereUsage)
	return cmd
}

func dbCollectionsCommand(app *cli.App) *cobra.Command {
	return &cobra.Command{
		Use:     "collections REF",
		Short:   "List an artifact's collections, with who writes to each",
		Example: "  publisher db collections poll.html",
		Args:    cli.Args, ValidArgsFunction: app.CompleteArgs,
		RunE: app.OnRef(func(ctx context.Context, ref *cli.Ref, _ []string) error {
			list, err := client.Call(ctx, ref.Client, api.ListCollections, ref.Target)
			if err != nil {
				return err
			}
			table := &term.Table{Header: []string{"NAME", "RULE", "DOCUMENTS", "SIZE"}, Flexible: "NAME"}
			return cli.PrintList(app, list, table, func(c api.Collection) []string {
				return []string{c.Name, cmp.Or(string(c.Rule), "undeclared"), strconv.FormatInt(c.Documents, 10), artifact.FormatSize(c.Size)}
			}, "No collections found.")
		}),
	}
}

// warnIfUndeclared follows a write that is already made, so a failure to look is no error.
func warnIfUndeclared(ctx context.Context, app *cli.App, c *client.Client, in api.DocumentInput) {
	list, _ := client.Call(ctx, c, api.ListCollections, in.Target)
	for _, found := range list.Items {
		if found.Name == in.Collection && found.Rule == "" {
			app.PrintWarning(artifact.Warning{Message: "the page does not declare the collection " + strconv.Quote(found.Name) + ", so only editors can use it"})
		}
	}
}
