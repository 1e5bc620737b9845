package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/design"
	"github.com/offprint-dev/offprint/design/capture"
)

// browser starts the browser at the first call.
func (r *run) browser(ctx context.Context) (*capture.Browser, error) {
	r.launch.Do(func() { r.chrome, r.chromeErr = capture.Start(ctx, capture.Options{Timeout: r.config.StoryTimeout()}) })
	return r.chrome, r.chromeErr
}

// examine renders what the tier asks for, and compares the shots with the baseline.
func (r *run) examine(ctx context.Context, a *anchor, shots []design.Record, plan design.Plan) (design.Diff, error) {
	r.verdict.Tier = plan.Tier
	seen := design.Evidence{Now: map[string]design.Rendering{}, Before: map[string]design.Rendering{}}
	takes, err := r.render(ctx, plan.Shots, plan.Fresh, r.built.read)
	if err != nil {
		return design.Diff{}, err
	}
	for i, t := range takes {
		seen.Now[plan.Shots[i].ID], r.takes[plan.Shots[i].ID] = t.Rendering, t
	}
	if err := r.renderBaseline(ctx, a, plan.Shots, seen); err != nil {
		return design.Diff{}, err
	}
	diff := design.Compare(shots, a.base, seen)
	if i := slices.IndexFunc(diff.Changes, func(c design.Change) bool { return c.Kind != design.Removed }); plan.Canaries && i >= 0 {
		a.warn(WarnCanary, "%s looks different though nothing that it loads has changed, so every preview was rendered", diff.Changes[i].ID)
		return r.examine(ctx, a, shots, design.Everything(shots))
	}
	return diff, nil
}

// renderBaseline renders the stored previews of the shots that another machine captured.
func (r *run) renderBaseline(ctx context.Context, a *anchor, shots []design.Record, seen design.Evidence) error {
	before, byVersion := a.base.ByID(), map[int][]design.Record{}
	for _, now := range shots {
		if old := before[now.ID]; design.Foreign(old.Screenshot, seen.Now[now.ID].Screenshot) {
			origin := a.base.Origin(old, now)
			again := design.Record{ID: now.ID, Live: origin.Live, Variant: origin.Variant, Key: old.Screenshot.Key}
			byVersion[origin.Version] = append(byVersion[origin.Version], again)
		}
	}
	if a.stored == nil {
		return nil
	}
	for _, version := range slices.Sorted(maps.Keys(byVersion)) {
		from, olds := a.stored, byVersion[version]
		var err error
		if version != a.base.Version {
			if from, err = openStored(ctx, from.client, api.VersionInput{Target: a.target(), Version: version}); err != nil {
				return err
			}
		}
		takes, err := r.render(ctx, olds, false, from.read)
		if err != nil {
			return err
		}
		for i, t := range takes {
			seen.Before[olds[i].ID] = t.Rendering
		}
	}
	return nil
}

// render returns a take for each shot. Unless fresh is set, one from an earlier run will do.
func (r *run) render(ctx context.Context, shots []design.Record, fresh bool, files capture.Source) ([]take, error) {
	if len(shots) == 0 {
		return nil, nil
	}
	browser, err := r.browser(ctx)
	if err != nil {
		return nil, err
	}
	machine, err := browser.Environment(ctx)
	if err != nil {
		return nil, err
	}
	environment := fmt.Sprintf("%.16s", artifact.Sum([]byte(machine+"\x00"+capture.Settings)).String())

	takes := make([]take, len(shots))
	var jobs []capture.Job
	var places []int
	for i, shot := range shots {
		if t, ok := r.album.recall(shot, environment); ok && (t.fresh || !fresh) {
			takes[i] = t
			continue
		}
		jobs, places = append(jobs, capture.Job{URL: shot.Live, Variant: shot.Variant, Files: files}), append(places, i)
	}
	if len(jobs) == 0 {
		return takes, nil
	}

	var done int64
	var failed error
	stacks := make([]string, len(shots))
	r.report(Progress{Stage: StageCapture, Total: int64(len(jobs))})
	err = browser.Capture(ctx, jobs, func(job int, result capture.Result) {
		i := places[job]
		t, err := r.develop(shots[i], result, environment)
		takes[i], stacks[i], failed, done = t, result.Stack, cmp.Or(failed, err), done+1
		r.report(Progress{Stage: StageCapture, Done: done, Total: int64(len(jobs))})
	})
	if err = cmp.Or(err, failed, ctx.Err()); err != nil {
		return nil, err
	}
	for _, i := range places {
		if takes[i].Problem != nil && shots[i].File != "" && !shots[i].Generated {
			r.built.locate(takes[i].Problem, shots[i], stacks[i])
		}
		r.album.remember(shots[i].Key, takes[i])
	}
	return takes, nil
}

// develop puts a result's image on disk, so that a run holds none in memory.
func (r *run) develop(shot design.Record, result capture.Result, environment string) (take, error) {
	t := take{Rendering: design.Rendering{Status: result.Status, Volatile: result.Skip}, Environment: environment, Blocked: result.Blocked, fresh: true}
	if result.Status != design.OK {
		const longest = 2000
		message := cmp.Or(strings.TrimSpace(result.Message), "it rendered nothing")
		t.Problem = &design.Problem{Message: fmt.Sprintf("%.*s", longest, message)}
		return t, nil
	}
	t.Screenshot = &design.Screenshot{
		Image: design.Image{
			Path: design.ScreenshotPath(shot.ID), Width: result.Width, Height: result.Height,
			Look: design.Look{Pixels: result.Pixels, Key: shot.Key},
		},
		Digest: artifact.Sum(result.PNG), Size: int64(len(result.PNG)), Environment: environment,
	}
	return t, r.album.put(*t.Screenshot, result.PNG)
}

func (b *built) read(_ context.Context, path string) ([]byte, error) {
	if data, ok := b.Files[path]; ok {
		return data, nil
	}
	return nil, fs.ErrNotExist
}

// locate points a problem at the line that threw, or else at the story.
func (b *built) locate(p *design.Problem, shot design.Record, stack string) {
	if stack != "" {
		if p.File, p.Line = b.Locate(b.Pages[shot.File], stack); p.File != "" {
			return
		}
	}
	p.File = shot.File
	for _, c := range b.system.Components {
		for _, preview := range c.Previews {
			if preview.ID == strings.TrimSuffix(shot.ID, "@"+shot.Variant.Name) {
				p.Line = preview.Line
			}
		}
	}
}
