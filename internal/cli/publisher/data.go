package publisher

import (
	"bytes"
	"context"
	"encoding/json"
	"io"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/cli"
	"github.com/offprint-dev/offprint/internal/cli/term"
	"github.com/offprint-dev/offprint/internal/document"
)

func dataCommands(app *cli.App) []*cobra.Command {
	return []*cobra.Command{cli.Group("db", "Read and write an artifact's collections of JSON documents",
		dbGetCommand(app), dbSetCommand(app), dbDeleteCommand(app), dbListCommand(app), dbExportCommand(app), dbCollectionsCommand(app))}
}

func dbGetCommand(app *cli.App) *cobra.Command {
	return &cobra.Command{
		Use:     "get REF COLLECTION ID",
		Short:   "Print a document",
		Example: "  publisher db get poll.html settings theme --json",
		Args:    cli.Args, ValidArgsFunction: app.CompleteArgs,
		RunE: app.OnRef(func(ctx context.Context, ref *cli.Ref, args []string) error {
			d, err := client.Call(ctx, ref.Client, api.GetDocument, api.DocumentInput{Target: ref.Target, Collection: args[1], ID: args[2]})
			if err != nil {
				return err
			}
			d = document.Plain(d)
			return app.Print(d, func(out *term.Writer) {
				var indented bytes.Buffer
				_ = json.Indent(&indented, d.Data, "", "  ") // it has just been decoded
				for line := range bytes.SplitSeq(indented.Bytes(), []byte{'\n'}) {
					out.Linef("%s", string(line))
				}
				app.Err.Linef("Revision %d, changed %s", d.Revision, app.Out.Time(d.Updated))
			})
		}),
	}
}

func dbSetCommand(app *cli.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "set REF COLLECTION ID [JSON]",
		Short: "Create or replace a document",
		Long:  "Create or replace a document. With no JSON, or with -, it is read from standard input.",
		Example: `  publisher db set poll.html settings theme '{"dark": true}'
  publisher db set poll.html settings theme --if-revision 3 < theme.json`,
		Args: cli.Args, ValidArgsFunction: app.CompleteArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			data, err := readDocument(app, args[3:])
			if err != nil {
				return err
			}
			c, change, err := documentChange(app, cmd, args)
			if err != nil {
				return err
			}
			d, err := client.Call(cmd.Context(), c, api.SetDocument, api.SetDocumentInput{ChangeDocumentInput: change, Data: data})
			if err != nil {
				return err
			}
			if !app.JSON {
				warnIfUndeclared(cmd.Context(), app, c, change.DocumentInput)
			}
			return app.Print(document.Plain(d), func(out *term.Writer) {
				out.Linef("Saved %s in %s as revision %d", term.Bold.Of(d.ID), change.Collection, d.Revision)
			})
		},
	}
	cmd.Flags().Int64("if-revision", 0, "exit 3 unless the document is at revision `N`; 0: unless it is new")
	return cmd
}

// readDocument takes a document from the argument, if there is one, else from standard input.
func readDocument(app *cli.App, args []string) ([]byte, error) {
	if len(args) > 0 && args[0] != "-" {
		return document.Compact([]byte(args[0]))
	}
	if len(args) == 0 && app.InIsTerminal {
		return nil, artifact.Usagef("JSON is missing: give it as an argument, or on standard input")
	}
	// Indentation does not count towards a document's size.
	const most = 16 * document.MaxSize
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(app.In, unicode.BOMOverride(transform.Nop)), most+1))
	if err != nil {
		return nil, artifact.Errorf(artifact.CodeInvalid, "cannot read standard input: %w", err)
	}
	if len(text) > most {
		return nil, artifact.Errorf(artifact.CodeLimit, "standard input is over %s; the limit for a document is %s",
			artifact.FormatSize(most), artifact.FormatSize(document.MaxSize))
	}
	return document.Compact(text)
}

func dbDeleteCommand(app *cli.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "delete REF COLLECTION ID",
		Short:   "Delete a document",
		Example: "  publisher db delete poll.html settings theme --if-revision 3",
		Args:    cli.Args, ValidArgsFunction: app.CompleteArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			c, change, err := documentChange(app, cmd, args)
			if err != nil {
				return err
			}
			if _, err := client.Call(cmd.Context(), c, api.DeleteDocument, change); err != nil {
				return err
			}
			return app.Print(map[string]string{"id": change.ID, "status": "deleted"}, func(out *term.Writer) {
				out.Linef("Deleted %s from %s", term.Bold.Of(change.ID), change.Collection)
			})
		},
	}
	cmd.Flags().Int64("if-revision", 0, "exit 3 unless the document is at revision `N`")
	return cmd
}

// documentChange reads REF COLLECTION ID and --if-revision.
func documentChange(app *cli.App, cmd *cobra.Command, args []string) (c *client.Client, in api.ChangeDocumentInput, err error) {
	if revision, _ := cmd.Flags().GetInt64("if-revision"); revision < 0 {
		return nil, in, artifact.Usagef("--if-revision cannot be %d", revision)
	} else if cmd.Flags().Changed("if-revision") {
		in.IfRevision = &revision
	}
	// Encoding the request would replace bytes that are not text, and so name another document.
	if err := document.CheckName(args[1], args[2]); err != nil {
		return nil, in, err
	}
	ref, err := app.Aim(cmd.Context(), args[0])
	if err != nil {
		return nil, in, err
	}
	in.DocumentInput = api.DocumentInput{Target: ref.Target, Collection: args[1], ID: args[2]}
	return ref.Client, in, nil
}
