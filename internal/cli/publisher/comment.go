package publisher

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/artifact/render"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/cli"
	"github.com/offprint-dev/offprint/internal/cli/term"
)

func commentCommands(app *cli.App) []*cobra.Command {
	return []*cobra.Command{
		commentCommand(app), commentsCommand(app), replyCommand(app),
		resolveCommand(app, "resolve", "Resolved", api.ResolveThread), resolveCommand(app, "reopen", "Reopened", api.ReopenThread),
		editCommentCommand(app), deleteCommentCommand(app),
	}
}

func commentCommand(app *cli.App) *cobra.Command {
	var in api.AddCommentInput
	cmd := &cobra.Command{
		Use:   "comment REF TEXT",
		Short: "Start a thread on a passage, a component or the whole page",
		Long: `Start a thread on a passage, a component or the whole page.

@name in TEXT notifies someone who has access. With - as TEXT, standard input is read.`,
		Example: `  publisher comment report.md "Is this per month?" --quote "grew by 12%"
  publisher comment design-system "Too pale" --component Button`,
		Args: cli.Args, ValidArgsFunction: app.CompleteArgs,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if err := cli.NotEmpty(cmd, "quote", "file", "component", "preview"); err != nil {
				return err
			}
			if cmd.Flags().Changed("line") && (in.Line < 1 || in.Anchor.Quote == "") {
				return artifact.Usagef("--line takes a line's number, and goes with --quote")
			}
			if in.Text, err = commentText(app, args[1]); err != nil {
				return err
			}
			return changeThread(cmd.Context(), app, args[0], "Started", api.AddComment, func(target api.Target) api.AddCommentInput {
				in.Target, in.Key = target, artifact.NewID()
				return in
			})
		},
	}
	f := cmd.Flags()
	f.StringVar(&in.Anchor.Quote, "quote", "", "the `TEXT` that it is about, as the page shows it or as its source has it")
	f.StringVar(&in.Anchor.Path, "file", "", "the published `PATH` that it is about (default: the first page that has the quote)")
	f.IntVar(&in.Line, "line", 0, "of a repeated quote, take the one nearest line `N`")
	f.StringVar(&in.Anchor.Component, "component", "", "in a design project, the `NAME` of the component that it is about")
	f.StringVar(&in.Anchor.Preview, "preview", "", "in a design project, the `ID` of the preview that it is about")
	return cmd
}

func replyCommand(app *cli.App) *cobra.Command {
	return &cobra.Command{
		Use:     "reply REF THREAD TEXT",
		Short:   "Reply in a thread",
		Example: `  publisher reply report.md 4fj2kq7xw3m5nb6c "Fixed in version 3"`,
		Args:    cli.Args, ValidArgsFunction: app.CompleteArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			text, err := commentText(app, args[2])
			if err != nil {
				return err
			}
			return changeThread(cmd.Context(), app, args[0], "Replied in", api.Reply, func(target api.Target) api.ReplyInput {
				return api.ReplyInput{ThreadInput: api.ThreadInput{Target: target, Thread: args[1]}, Text: text, Key: artifact.NewID()}
			})
		},
	}
}

func resolveCommand(app *cli.App, name, done string, op api.Op[api.ThreadInput, api.Thread]) *cobra.Command {
	return &cobra.Command{
		Use:     name + " REF THREAD",
		Short:   op.Summary,
		Example: "  publisher " + name + " report.md 4fj2kq7xw3m5nb6c",
		Args:    cli.Args, ValidArgsFunction: app.CompleteArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			return changeThread(cmd.Context(), app, args[0], done, op, func(target api.Target) api.ThreadInput {
				return api.ThreadInput{Target: target, Thread: args[1]}
			})
		},
	}
}

const messageUsage = "the comment's `ID` (default: your latest in the thread)"

func editCommentCommand(app *cli.App) *cobra.Command {
	var in api.EditCommentInput
	cmd := &cobra.Command{
		Use:     "edit-comment REF THREAD TEXT",
		Short:   "Change the text of your own comment",
		Example: `  publisher edit-comment report.md 4fj2kq7xw3m5nb6c "Is this per year?"`,
		Args:    cli.Args, ValidArgsFunction: app.CompleteArgs,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if err := cli.NotEmpty(cmd, "message"); err != nil {
				return err
			}
			if in.Text, err = commentText(app, args[2]); err != nil {
				return err
			}
			return changeThread(cmd.Context(), app, args[0], "Edited a comment in", api.EditComment, func(target api.Target) api.EditCommentInput {
				in.Target, in.Thread = target, args[1]
				return in
			})
		},
	}
	cmd.Flags().StringVar(&in.Message, "message", "", messageUsage)
	return cmd
}

func deleteCommentCommand(app *cli.App) *cobra.Command {
	var in api.MessageInput
	cmd := &cobra.Command{
		Use:     "delete-comment REF THREAD",
		Short:   "Delete your own comment; a thread goes with its last one",
		Example: "  publisher delete-comment report.md 4fj2kq7xw3m5nb6c",
		Args:    cli.Args, ValidArgsFunction: app.CompleteArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := cli.NotEmpty(cmd, "message"); err != nil {
				return err
			}
			ref, err := app.Aim(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			in.Target, in.Thread = ref.Target, args[1]
			if _, err := client.Call(cmd.Context(), ref.Client, api.DeleteComment, in); err != nil {
				return err
			}
			return app.Print(map[string]any{"thread": in.Thread, "deleted": true}, func(out *term.Writer) {
				out.Linef("%s your comment in thread %s", term.Green.Of("Deleted"), in.Thread)
			})
		},
	}
	cmd.Flags().StringVar(&in.Message, "message", "", messageUsage)
	return cmd
}

func changeThread[In any](ctx context.Context, app *cli.App, refText, done string, op api.Op[In, api.Thread], input func(api.Target) In) error {
	ref, err := app.Aim(ctx, refText)
	if err != nil {
		return err
	}
	t, err := client.Settle(ctx, ref.Client, op, input(ref.Target))
	if err != nil {
		return err
	}
	return app.Print(t, func(out *term.Writer) {
		out.Linef("%s thread %s on %s", term.Green.Of(done), term.Bold.Of(t.ID), threadPlace(t))
		out.Field("URL", term.Cyan.Of(t.URL))
	})
}

func commentText(app *cli.App, arg string) (string, error) {
	if arg != "-" {
		return arg, nil
	}
	// This many bytes are over the limit in any encoding.
	const tooMany = 8 * api.MaxCommentLength
	data, err := io.ReadAll(io.LimitReader(app.In, tooMany))
	if err != nil {
		return "", fmt.Errorf("read the comment: %w", err)
	}
	if len(data) == tooMany {
		return "", artifact.Errorf(artifact.CodeLimit, "the comment is over the limit of %d characters", api.MaxCommentLength).
			WithHint("Shorten it, or publish the text and link to it.")
	}
	return string(render.Text(artifact.TypeMarkdown, data)), nil
}
