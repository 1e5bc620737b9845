package designsync

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/design/pipeline"
	"github.com/offprint-dev/offprint/internal/cli"
	"github.com/offprint-dev/offprint/internal/cli/term"
)

func gradeCommand(app *cli.App) *cobra.Command {
	var p place
	var o pipeline.GradeOptions
	var reject bool
	cmd := &cobra.Command{
		Use:   "grade NAME",
		Short: "Accept or reject a component's changes",
		Long: `Accept or reject changes, as the last check or sync in this folder saw them.

NAME is a component's name, or one preview's id. The grade is kept on the server,
and holds wherever the same change turns up: on another branch, or after a squash.`,
		Example: `  designsync grade Button --accept
  designsync grade forms-field--invalid --reject --note "The label lost its contrast"`,
		Args: cli.Args,
		RunE: func(cmd *cobra.Command, args []string) error {
			if o.Accept == reject {
				return artifact.Usagef("give one of --accept and --reject")
			}
			o.Name = args[0]
			return runGrade(cmd.Context(), app, p, o)
		},
	}
	f := cmd.Flags()
	f.SortFlags = false
	f.BoolVar(&o.Accept, "accept", false, "let the changes become the project's")
	f.BoolVar(&reject, "reject", false, "block the changes")
	f.StringVar(&o.Note, "note", "", "say why, in `TEXT`")
	p.dirFlag(cmd)
	p.packageFlag(cmd)
	return cmd
}

func runGrade(ctx context.Context, app *cli.App, p place, o pipeline.GradeOptions) error {
	r, err := p.connect(ctx, app)
	if err != nil {
		return err
	}
	r.FollowLastSync()
	o.Dir, o.Remote = r.Dir, r.Remote
	graded, err := pipeline.Grade(ctx, o)
	if err != nil {
		return err
	}
	return app.Print(graded, func(out *term.Writer) {
		verb := term.Yellow.Of("Rejected")
		if graded.Accepted {
			verb = term.Green.Of("Accepted")
		}
		out.Linef("%s %s (%s)", verb, term.Bold.Of(graded.Name), term.Count(len(graded.Previews), "preview"))
		printNames(out, "To grade", graded.PendingGrades)
		if graded.Accepted && len(graded.PendingGrades) == 0 {
			out.Linef("Nothing else waits for a grade. Run `designsync sync` again.")
		}
	})
}
