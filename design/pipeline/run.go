package pipeline

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/design"
	"github.com/offprint-dev/offprint/design/capture"
	"github.com/offprint-dev/offprint/design/config"
)

// maxRaces is how often a sync starts over because another got in first.
const maxRaces = 10

// Check builds, compares, validates and captures, and uploads nothing. Once the run
// has begun it returns a verdict beside any error; one that is not ok comes with CodeNotOK.
func Check(ctx context.Context, o Options) (*design.Verdict, error) { return drive(ctx, o, false) }

// Sync is Check, and then moves the project's head or leaves a proposal.
func Sync(ctx context.Context, o Options) (*design.Verdict, error) {
	if o.Remote == nil {
		return nil, artifact.Errorf(artifact.CodeUsage, "a sync needs a server")
	}
	return drive(ctx, o, true)
}

// RecordFailure leaves the verdict of a run that failed in a stage before Check or Sync could be called.
// A folder with no sign of a design system is left as it is.
func RecordFailure(ctx context.Context, dir, stage string, failure error) error {
	if untouched(dir) && !usesReact(dir) {
		return nil
	}
	unlock, err := lock(ctx, dir)
	if err != nil {
		return err
	}
	defer unlock()
	v := design.NewVerdict()
	v.Stages, v.Errors = []design.Stage{{Name: stage}}, []design.Problem{{Message: artifact.AsError(failure).Message}}
	v.Notes, v.Learnings = notes(dir)
	return saveVerdict(dir, v)
}

// run is one check or sync.
type run struct {
	Options
	uploads bool
	config  *config.Config
	built   *built
	album   *album
	// takes holds what this run saw of the current build, by shot id.
	takes            map[string]take
	consented, asked bool
	// wanted are the waivers that would settle what waits for a grade.
	wanted design.Waivers
	// noSystem says that the discovery looked, and found none.
	noSystem bool

	launch     sync.Once
	chrome     *capture.Browser
	chromeErr  error
	background sync.WaitGroup

	mu      sync.Mutex // for Progress, and the verdict's stages
	verdict *design.Verdict
}

func drive(ctx context.Context, o Options, uploads bool) (_ *design.Verdict, err error) {
	if o.Dir, err = realFolder(o.Dir); err != nil {
		return nil, err
	}
	if err := CheckFolder(o.Scope, o.Dir); err != nil {
		return nil, err
	}
	if o.Getenv == nil {
		o.Getenv = os.Getenv
	}
	first := untouched(o.Dir)
	unlock, err := lock(ctx, o.Dir)
	if err != nil {
		return nil, err
	}
	defer unlock()
	// A run that is killed must not leave an earlier run's verdict to be taken for its own.
	_ = os.Remove(filepath.Join(o.Dir, VerdictPath))

	r := &run{Options: o, uploads: uploads, album: &album{dir: o.Dir}, takes: map[string]take{}, verdict: design.NewVerdict()}
	working, stop := context.WithCancel(ctx)
	err = r.run(working)
	stop()
	r.background.Wait()
	if r.chrome != nil {
		r.chrome.Close()
	}

	v := r.verdict
	v.Notes, v.Learnings = notes(o.Dir)
	order := []string{StageDiscover, StageBuild, StageProps, StageDiff, StageValidate, StageCapture, StageUpload}
	slices.SortFunc(v.Stages, func(a, b design.Stage) int { return slices.Index(order, a.Name) - slices.Index(order, b.Name) })
	if err != nil {
		err = cmp.Or(ctx.Err(), err)
		v.OK, v.Errors = false, append(v.Errors, design.Problem{Message: artifact.AsError(err).Message})
	} else if !v.OK {
		err = notOK(v, r.wanted)
	}
	if first && r.noSystem {
		unlock() // Windows cannot remove a file that is open
		withdraw(o.Dir)
		return v, err
	}
	return v, cmp.Or(err, saveVerdict(o.Dir, v))
}

func (r *run) run(ctx context.Context) (err error) {
	if r.config, err = config.Load(r.Dir); err != nil {
		_ = r.stage(StageDiscover, func() error { return err })
		return err
	}
	anchored := start(r, func() (*anchor, error) { return r.findAnchor(ctx) })
	if r.built, err = r.build(ctx); err != nil {
		return err
	}
	a, err := anchored()
	for range maxRaces {
		if err != nil {
			return err
		}
		if overtaken, err := r.attempt(ctx, a); !overtaken || err != nil {
			return err
		}
		a, err = r.findAnchor(ctx)
	}
	return artifact.Errorf(artifact.CodeStale, "other syncs moved the project's head %d times during this one", maxRaces).WithHint("Sync again.")
}

// findAnchor falls back, for a check, on the baseline that the last run saw.
func (r *run) findAnchor(ctx context.Context) (a *anchor, err error) {
	err = r.stage(StageDiff, func() (err error) {
		if a = new(anchor); r.Remote != nil {
			a, err = r.anchor(ctx)
		}
		if r.uploads || ctx.Err() != nil {
			return cmp.Or(err, ctx.Err())
		}
		why := "no project is within reach"
		if err != nil {
			a, why = new(anchor), err.Error()
		}
		if a.stored != nil {
			why = "the project has not been synced yet"
		} else if cached, ok := load[cachedBaseline](filepath.Join(r.Dir, baselinePath)); ok && cached.Of == r.subject() {
			a.base = cached.Baseline
			a.warn(WarnCached, "compared with version %d as the last run saw it, and without grades: %s", a.base.Version, why)
		}
		if a.base.Version == 0 {
			a.warn(WarnNoBaseline, "every component counts as added, as there is nothing to compare with: %s", why)
		}
		return nil
	})
	if err == nil && !r.NoRenderCheck && (a.base.Version == 0 || a.base.Salvaged || r.RenderSample > 0) {
		_, _ = r.browser(ctx) // the capture reports a failure
	}
	return a, err
}

// attempt takes the build to a verdict against one anchor. If another sync overtakes it, nothing has been stored.
func (r *run) attempt(ctx context.Context, a *anchor) (overtaken bool, err error) {
	diff, docs, err := r.compare(ctx, a)
	if err != nil {
		return false, err
	}
	version, err := r.built.assemble(docs, diff.Shots, a.project.Title)
	if err != nil {
		return false, err
	}
	// With no bundle there is nothing for a page or a reviewer to load.
	sends := r.uploads && r.built.Problem == nil
	if sends {
		err = r.consent(ctx, a, version.manifest)
	}
	ruling := design.Judge(diff, nil, r.waivers())
	if err == nil {
		ruling, err = r.judge(ctx, a, diff, sends)
	}
	if a.stored != nil {
		r.album.fetch(ctx, a.stored, diff.Shots)
	}
	r.conclude(a, docs, version.sidecar, diff, ruling)

	if sends && err == nil {
		err = r.stage(StageUpload, func() (err error) {
			overtaken, err = r.upload(ctx, a, version, diff)
			return err
		})
	}
	if overtaken {
		return true, err
	}
	return false, cmp.Or(err, r.keep(a, version.sidecar), r.album.tidy(diff.Shots, a.base.Shots))
}

// compare renders and compares. It waits for the documents only where they decide the tier.
func (r *run) compare(ctx context.Context, a *anchor) (diff design.Diff, docs *documents, err error) {
	now := design.Sidecar{Content: a.base.Content, Shots: design.Shots(r.built.system, r.built.Pages, r.config.Variants(), capture.Settings, a.base)}
	if err := r.built.checkRoom(len(now.Shots)); err != nil {
		return diff, nil, err
	}
	rigour := design.Rigour{Sample: r.RenderSample, None: r.NoRenderCheck}
	plan := design.PlanCapture(now, a.base, rigour)
	if plan.Tier == design.Skip {
		if docs, err = r.built.documents(); err != nil {
			return diff, nil, err
		}
		now.Content = design.Listing(docs.listing)
		plan = design.PlanCapture(now, a.base, rigour)
	}
	err = r.stage(StageCapture, func() (err error) {
		diff, err = r.examine(ctx, a, now.Shots, plan)
		return err
	})
	if err == nil {
		docs, err = r.built.documents()
	}
	return diff, docs, err
}

// keep caches the baseline that the next run will have.
func (r *run) keep(a *anchor, sidecar design.Sidecar) error {
	base := a.base
	if r.verdict.Version != 0 {
		base = design.Baseline{Sidecar: sidecar, Version: r.verdict.Version}
	} else if a.stored == nil || base.Version == 0 {
		return nil
	}
	return save(filepath.Join(r.Dir, baselinePath), cachedBaseline{Of: r.subject(), Baseline: base})
}

func (r *run) subject() [2]string {
	return [2]string{r.config.Project, cmp.Or(r.Package, r.config.Package)}
}
