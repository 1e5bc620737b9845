package designsync

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/design"
	"github.com/offprint-dev/offprint/design/pipeline"
	"github.com/offprint-dev/offprint/internal/cli"
	"github.com/offprint-dev/offprint/internal/cli/term"
	"github.com/offprint-dev/offprint/internal/site"
)

// run is one check or sync.
type run struct {
	place
	options pipeline.Options
	summary string
	browse  bool

	app      *cli.App
	repo     *repo
	progress *term.Progress
}

func syncCommand(app *cli.App) *cobra.Command {
	r := &run{app: app}
	cmd := r.command(r.sync, &cobra.Command{
		Use:   "sync [DIR]",
		Short: "Build, capture and upload the design system",
		Long: `Build the design system, capture what changed, and upload it.

An ok verdict on the default branch becomes the project's next version. Any other
sync that built leaves a proposal to review. A verdict that is not ok exits 6.`,
		Example: `  designsync sync --open
  designsync sync packages/ui --accept-changes
  designsync sync --package @radix-ui/themes
  designsync sync --summary "$GITHUB_STEP_SUMMARY"`,
	})
	cmd.Flags().BoolVar(&r.options.Force, "force", false, "move the head even to a commit that does not descend from the head's")
	cmd.Flags().BoolVar(&r.browse, "open", false, "open the gallery, or the review, in your browser")
	return cmd
}

func checkCommand(app *cli.App) *cobra.Command {
	r := &run{app: app}
	return r.command(r.check, &cobra.Command{
		Use:   "check [DIR]",
		Short: "Give the verdict that a sync would, and upload nothing",
		Long: `Build, compare, validate and capture. It uploads nothing and starts no server.

It compares with the project if its server can be reached, and else with the last
sync from this folder. A verdict that is not ok exits 6.`,
		Example: `  designsync check
  designsync check --json | jq .pending_grades`,
	})
}

// command completes cmd with what check and sync share.
func (r *run) command(do func(context.Context) (*design.Verdict, error), cmd *cobra.Command) *cobra.Command {
	o, f := &r.options, cmd.Flags()
	f.SortFlags = false
	r.packageFlag(cmd)
	f.BoolVar(&o.AcceptChanges, "accept-changes", false, "accept every preview that looks different")
	f.BoolVar(&o.AcceptRemovals, "accept-removals", false, "accept every component and preview that is gone")
	f.BoolVar(&o.SkipBroken, "skip-broken", false, "take the previews that do not render as known; only newly broken ones will block")
	f.IntVar(&o.RenderSample, "render-sample", 0, "render only `N` previews; the rest are not recorded as verified")
	f.BoolVar(&o.NoRenderCheck, "no-render-check", false, "start no browser; nothing is recorded as verified")
	f.StringVar(&o.Branch, "branch", "", "the branch's `NAME` (default: what git or the CI system says)")
	f.StringVar(&r.summary, "summary", "", "write the review as Markdown, for a pull request, to `FILE`")

	cmd.Args, cmd.ValidArgsFunction = cli.Args, completeDir
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		err := cmp.Or(cli.NotEmpty(cmd, "package", "branch", "summary"), cli.Apart(cmd, [2]string{"render-sample", "no-render-check"}))
		switch {
		case err != nil:
			return err
		case o.RenderSample < 0:
			return artifact.Usagef("--render-sample takes a number of previews, not %d", o.RenderSample)
		case o.RenderSample == 0 && f.Changed("render-sample"):
			o.NoRenderCheck = true
		}
		r.take(args)
		if r.repo, err = r.find(); err != nil {
			return err
		}
		verdict, err := do(cmd.Context())
		return r.finish(cmd.Context(), verdict, err)
	}
	return cmd
}

func (r *run) check(ctx context.Context) (*design.Verdict, error) {
	if err := r.repo.Load(); err != nil {
		return nil, err
	}
	why, err := r.repo.AttachIfRunning(ctx, r.app)
	if err != nil {
		return nil, err
	}
	if why != nil && !r.app.JSON {
		r.app.PrintWarning(artifact.Warning{Message: why.Message})
	}
	return r.drive(ctx, pipeline.Check)
}

func (r *run) sync(ctx context.Context) (*design.Verdict, error) {
	if err := r.repo.Connect(ctx, r.app); err != nil {
		return nil, err
	}
	if r.repo.Conn.Local == nil {
		r.repo.Remote.Consent = r.askConsent
		r.repo.Remote.Created = func(project string) error { return r.repo.created(ctx, project) }
	}
	if r.app.CanAsk() && !r.app.JSON {
		r.options.AskSkipBroken = r.askSkipBroken
	}
	verdict, err := r.drive(ctx, pipeline.Sync)
	if verdict == nil {
		return nil, err
	}
	return verdict, cmp.Or(err, r.repo.Remember(ctx, verdict.Project))
}

func (r *run) drive(ctx context.Context, do func(context.Context, pipeline.Options) (*design.Verdict, error)) (*design.Verdict, error) {
	o := r.repo.Options(r.app, r.options)
	r.progress = r.app.Err.Progress("")
	defer r.progress.Close()
	if !r.app.JSON && r.app.Err.IsTerminal {
		o.Progress = func(p pipeline.Progress) { r.progress.Show(describeProgress(p)) }
	}
	return do(ctx, o)
}

// finish reports a run, and returns its own failure before any other.
func (r *run) finish(ctx context.Context, v *design.Verdict, failure error) error {
	if ctx.Err() != nil {
		return failure
	}
	if v == nil {
		stage := pipeline.StageDiff
		if r.repo.Config == nil {
			stage = pipeline.StageDiscover
		}
		if pipeline.RecordFailure(ctx, r.repo.Dir, stage, failure) != nil {
			// An earlier run's verdict must not be taken for this one's.
			_ = os.Remove(r.repo.Path(pipeline.VerdictPath))
		}
		return cmp.Or(failure, r.writeSummary(ctx, design.NewVerdict(), failure))
	}
	printed := r.app.Print(v, func(out *term.Writer) { report{r.app, out, r.repo, v, failure}.print() })
	err := cmp.Or(failure, printed, r.writeSummary(ctx, v, failure))
	if r.browse && cmp.Or(v.ReviewURL, v.URL) != "" {
		return cmp.Or(err, r.show(ctx, v))
	}
	return err
}

func describeProgress(p pipeline.Progress) string {
	switch {
	case p.Total > 0 && p.Stage == pipeline.StageUpload:
		return fmt.Sprintf("%s  of %s", term.Bar("Uploading", p.Done, p.Total), artifact.FormatSize(p.Total))
	case p.Total > 0:
		return fmt.Sprintf("%s  %d of %d", term.Bar("Capturing", p.Done, p.Total), p.Done, p.Total)
	}
	return map[string]string{
		pipeline.StageDiscover: "Finding components", pipeline.StageBuild: "Building", pipeline.StageProps: "Building, and reading props",
		pipeline.StageDiff: "Comparing", pipeline.StageValidate: "Validating", pipeline.StageCapture: "Capturing", pipeline.StageUpload: "Uploading",
	}[p.Stage] + "..."
}

func (r *run) askSkipBroken(ctx context.Context, broken []design.Change) (bool, error) {
	defer r.progress.Pause()()
	for _, c := range broken {
		printBroken(r.app, c.ID, c.Problem)
	}
	return r.app.Ask(ctx, fmt.Sprintf("Go on without %s, and block only on newly broken ones?", term.Count(len(broken), "broken preview")))
}

// show opens the review if the sync left one, and else the gallery.
func (r *run) show(ctx context.Context, v *design.Verdict) error {
	conn, err := r.app.Connect(ctx)
	if err != nil {
		return err
	}
	link, err := client.Call(ctx, conn.Client, api.CreateSignInLink, api.SignInLinkInput{Artifact: v.Project})
	if err != nil {
		return err
	}
	next := site.ArtifactPath + v.Project
	if v.Proposal != 0 {
		next += fmt.Sprintf("?proposal=%d", v.Proposal)
	}
	_, once, err := cli.SignInAt(link.URL, next)
	if err == nil {
		r.app.Browse(ctx, conn, once)
	}
	return err
}
