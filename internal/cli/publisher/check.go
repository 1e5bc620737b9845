package publisher

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/check"
	"github.com/offprint-dev/offprint/internal/cli"
	"github.com/offprint-dev/offprint/internal/cli/term"
)

func checkPageCommand(app *cli.App) *cobra.Command {
	var o publishOptions
	var screenshot string
	cmd := &cobra.Command{
		Use:   "check PATH|REF",
		Short: "Render a page in a browser, and report what is wrong with it",
		Long: `Render local files or an artifact in the viewer's frame, and publish nothing.

It reports errors in the console, blocked and missing resources, failed diagrams,
a blank page and overflow at phone width, and exits with 6 if there are any.
A path that exists means the files as they are on disk.`,
		Example: `  publisher check report.md --screenshot report.png
  publisher check dist --json`,
		Args: cli.Args,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := cli.NotEmpty(cmd, "screenshot", "root", "design"); err != nil {
				return err
			}
			o.Path = args[0]
			if !isPath(app, o.Path) && slices.ContainsFunc([]string{"file", "root", "exclude", "title", "vendor", "design"}, cmd.Flags().Changed) {
				return artifact.Usagef("there is no file or folder %q, and only local files take the flags of publish", o.Path)
			}
			checker, err := check.Start(cmd.Context(), check.Options{Screenshot: screenshot != ""})
			if err != nil {
				return err
			}
			defer checker.Close()
			report, err := checkPage(cmd.Context(), app, checker, o)
			if err != nil {
				return err
			}
			return printCheck(app, report, screenshot)
		},
	}
	cmd.Flags().StringVar(&screenshot, "screenshot", "", "save a PNG of the page as `FILE`")
	fileFlags(app, cmd, &o)
	return cmd
}

// isPath reports whether text means local files. A mistyped path does, so that it starts no server.
func isPath(app *cli.App, text string) bool {
	if _, err := os.Lstat(text); err == nil {
		return true
	}
	if bases, err := app.Bases(); err == nil {
		if _, published := bases.Lookup(text); published {
			return false
		}
	}
	return !strings.Contains(text, "://") && (artifact.IsPage(artifact.TypeByName(text)) || artifact.CheckName(text) != nil)
}

func checkPage(ctx context.Context, app *cli.App, checker *check.Checker, o publishOptions) (_ *check.Report, err error) {
	if !isPath(app, o.Path) {
		ref, err := app.Resolve(ctx, o.Path)
		if err != nil {
			return nil, err
		}
		return checker.Artifact(ctx, ref)
	}
	if o.design != "" {
		if o.Design, err = resolvePin(ctx, app, o.design); err != nil {
			return nil, err
		}
	}
	return checker.Files(ctx, app, o.Options)
}

func printCheck(app *cli.App, r *check.Report, screenshot string) error {
	if r.Screenshot == nil {
		screenshot = ""
	} else if err := os.WriteFile(screenshot, r.Screenshot, 0o666); err != nil { //nolint:gosec // The user's own file, under their umask.
		return artifact.Errorf(artifact.CodeFailed, "save the screenshot: %w", err).WithHint("Give --screenshot a file in a folder that exists.")
	}
	value := struct {
		*check.Report
		Path string `json:"screenshot,omitempty"`
	}{r, screenshot}
	err := app.Print(value, func(out *term.Writer) {
		warnings, problems := r.Distinct()
		for _, w := range warnings {
			app.PrintWarning(w)
		}
		for _, e := range problems {
			app.PrintProblem(e.File, e.Line, strings.TrimSpace(e.Message))
		}
		if r.OK {
			out.Linef("%s: %s, %s", term.Green.Of("Ok"), term.Count(len(r.Pages), "page"), term.Count(len(r.Warnings), "warning"))
		}
		if screenshot != "" {
			out.Linef("Saved the screenshot as %s", screenshot)
		}
	})
	if err != nil || r.OK {
		return err
	}
	return artifact.Errorf(artifact.CodeNotOK, "the check found %s in %s", term.Count(len(r.Errors), "error"), term.Count(len(r.Pages), "page"))
}
