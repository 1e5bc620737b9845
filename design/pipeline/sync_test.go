//go:build unix

package pipeline_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/design"
	"github.com/offprint-dev/offprint/design/pipeline"
	"github.com/offprint-dev/offprint/internal/testserver"
)

const (
	alert = "src/Alert.stories.jsx"
	badge = "src/Badge.stories.jsx"
	notOK = artifact.CodeNotOK
)

type flags = pipeline.Options

func TestFromFirstCheckToGradedChange(t *testing.T) {
	t.Parallel()
	s := testserver.Start(t)
	c := newClone(t, s)
	c.write(".design-sync/learnings/fonts.md", "Load them first.")
	v := c.check("", "full [alert--plain badge--plain]")
	if c.warned(v, pipeline.WarnNoBaseline); !slices.Equal(v.Learnings, []string{".design-sync/learnings/fonts.md"}) || c.remote.ProjectID() != "" {
		t.Errorf("learnings %v, project %q", v.Learnings, c.remote.ProjectID())
	}
	c.sync(flags{}, "", "full [] created v1")
	if v := c.another(s).sync(flags{}, "", "skip [] unchanged v1"); v.UploadedBytes != 0 || v.Components[0].Status != design.Unchanged {
		t.Errorf("a fresh clone gave %+v", v)
	}
	c.write(".design-sync/conventions.md", "Be brief.")
	c.sync(flags{}, "", "sample [alert--plain] updated v2")

	c.write(badge, box("Badge", "green"))
	v = c.sync(flags{}, notOK, "full [badge--plain] pending[Badge] proposed")
	if files, change := c.export(v.Proposal), v.Changes[0]; files[change.Before.Path] != c.export(0)[change.After.Path] || files[change.After.Path] == files[change.Before.Path] {
		t.Errorf("the proposal lacks the images of %+v", change)
	}
	c.grade("badge", false)
	c.sync(flags{AcceptChanges: true}, notOK, "full [] rejected[Badge] proposed")
	c.grade("badge--plain", true)
	if status, err := pipeline.ReadStatus(t.Context(), c.options(flags{})); err != nil || status.Version != 2 || len(status.Rejected) != 0 {
		t.Errorf("status: %+v, %v", status, err)
	}
	c.sync(flags{}, "", "full [] updated v3")

	remote := c.remote
	c.remote = nil
	c.warned(c.check("", "skip []"), pipeline.WarnCached)
	c.remote = remote
	if err := os.Remove(filepath.Join(c.dir, badge)); err != nil {
		t.Fatal(err)
	}
	c.sync(flags{AcceptChanges: true}, notOK, "sample [alert--plain] pending[Badge] removed[Badge] proposed")
	c.sync(flags{AcceptRemovals: true, NoRenderCheck: true}, "", "skip [] removed[Badge] updated v4")
}

func TestBrokenAndUnrenderedStories(t *testing.T) {
	t.Parallel()
	c := newClone(t, testserver.Start(t))
	c.write(alert, box("Alert", "red", `export const Throws = () => { throw new Error("no luck") };`))
	v := c.sync(flags{}, notOK, "full [alert--plain alert--throws badge--plain] proposed")
	if p := v.Components[0].Previews[1]; p.Status != design.Error || !strings.Contains(p.Message, "no luck") || p.File != alert || p.Line != 3 {
		t.Errorf("the story that throws is %+v, %v", p, p.Problem)
	}
	agree := func(_ context.Context, broken []design.Change) (bool, error) { return len(broken) == 1, nil }
	c.sync(flags{AskSkipBroken: agree}, "", "full [alert--throws] updated v2")
	c.warned(c.sync(flags{}, "", "skip [] unchanged v2"), pipeline.WarnKnownBroken)

	c.write(badge, "export default {{")
	c.sync(flags{}, notOK, "full [] proposed")
	c.write(badge, box("Badge", "green"))
	c.warned(c.sync(flags{NoRenderCheck: true}, "", "skip [] updated v3"), pipeline.WarnUnverified)
	c.sync(flags{}, notOK, "full [badge--plain] pending[Badge] proposed")

	c.write(".design-sync/conventions.md", "Use `<Missing>` with `var(--missing)`.")
	if v := c.sync(flags{NoRenderCheck: true}, notOK, "skip [] proposed"); len(v.Errors) == 0 {
		t.Error("validation was skipped with the renders")
	}
	c.write(".design-sync/config.json", `{"viewport": []}`)
	if v := c.check(artifact.CodeInvalid, "skip []"); len(v.Errors) != 1 || v.Stages[0].OK {
		t.Errorf("a bad config gave %+v", v)
	}
}

func TestTooManyShotsAreRefusedBeforeTheCapture(t *testing.T) {
	t.Parallel()
	c := newClone(t, testserver.Start(t))
	var stories, viewports []string
	for i := range 1300 {
		stories = append(stories, fmt.Sprintf("export const S%d = Plain;", i))
	}
	for i := range 16 {
		viewports = append(viewports, fmt.Sprintf(`{"name": "v%d", "width": 100, "height": 100}`, i))
	}
	c.write(alert, box("Alert", "red", stories...))
	c.write(".design-sync/config.json", `{"viewports": [`+strings.Join(viewports, ",")+`]}`)
	c.sync(flags{}, artifact.CodeLimit, "skip []")
}

// editSidecar rewrites the head as if its screenshots had come out differently.
func (c *clone) editSidecar(environment string) {
	files := c.export(0)
	var sidecar design.Sidecar
	if err := json.Unmarshal([]byte(files[design.SidecarPath]), &sidecar); err != nil {
		c.Fatal(err)
	}
	for _, r := range sidecar.Shots {
		s := r.Screenshot
		files[s.Path] += "other"
		s.Digest, s.Size = artifact.Sum([]byte(files[s.Path])), int64(len(files[s.Path]))
		if s.Pixels = s.Digest; environment != "" {
			s.Environment = environment
		}
	}
	files[design.SidecarPath] = string(sidecar.Encode(testserver.Input("", files).Manifest.Files))
	c.replace(files)
}

func TestBaselinesThatCannotBeTakenAtTheirWord(t *testing.T) {
	t.Parallel()
	s := testserver.Start(t)
	c := newClone(t, s)
	c.sync(flags{}, "", "")
	files := c.export(0)

	c.editSidecar("")
	c.write(".design-sync/conventions.md", "Be brief.")
	c.warned(c.check(notOK, "full [alert--plain badge--plain] pending[Alert Badge]"), pipeline.WarnCanary)

	c.editSidecar("another machine")
	other := c.another(s)
	other.write(alert, box("Alert", "red", "console.log(1);"))
	other.write(badge, box("Badge", "green"))
	other.sync(flags{}, notOK, "full [alert--plain badge--plain] pending[Badge] proposed")

	files[design.SidecarPath] = "{"
	c.replace(files)
	c.warned(other.check(notOK, "full [alert--plain badge--plain] pending[Badge]"), pipeline.WarnBadSidecar)
	delete(files, design.SidecarPath)
	c.replace(files)
	c.sync(flags{}, "", "full [alert--plain badge--plain] updated v6")
}

func TestBranches(t *testing.T) {
	t.Parallel()
	c := newClone(t, testserver.Start(t))
	c.git("init", "-q", "-b", "master")
	first := c.commit()
	c.git("checkout", "-q", "-b", "feature")
	c.sync(flags{}, "", "full [alert--plain badge--plain] created v1")
	c.git("checkout", "-q", "master")
	c.sync(flags{}, "", "skip [] unchanged v1")
	c.write(alert, box("Alert", "pink"))
	c.commit()
	c.sync(flags{AcceptChanges: true}, "", "full [alert--plain] updated v2")

	c.git("checkout", "-q", "feature")
	c.write(badge, box("Badge", "green"))
	c.commit()
	c.sync(flags{}, notOK, "full [badge--plain] pending[Badge] proposed")
	c.grade("Badge", true)
	c.sync(flags{}, "", "full [] proposed")
	c.git("checkout", "-q", "master")
	c.git("merge", "-q", "--squash", "feature")
	c.git("checkout", "-q", "--detach", c.commit())
	c.env = map[string]string{"GITHUB_REF": "refs/pull/1/merge", "GITHUB_HEAD_REF": "master"}
	c.sync(flags{}, "", "full [] proposed")
	c.env = map[string]string{"GITHUB_REF": "refs/heads/master"}
	c.sync(flags{}, "", "full [] updated v3")

	c.git("checkout", "-q", "--detach", first)
	c.sync(flags{}, artifact.CodeStale, "")
	c.check("", "skip []")
	c.write(".git/shallow", first+"\n")
	if _, err := pipeline.Sync(t.Context(), c.options(flags{})); err == nil || !strings.Contains(artifact.AsError(err).Hint, "--unshallow") {
		t.Errorf("a shallow clone gave %v", err)
	}
	c.sync(flags{Force: true, NoRenderCheck: true}, "", "skip [] updated v4")
}

func TestUncommittedChangesInTheHeadAreWarnedOf(t *testing.T) {
	t.Parallel()
	c := newClone(t, testserver.Start(t))
	c.git("init", "-q", "-b", "main")
	c.commit()
	expect := func(want bool) {
		t.Helper()
		v := c.sync(flags{NoRenderCheck: true}, "", "")
		if slices.ContainsFunc(v.Warnings, func(w artifact.Warning) bool { return w.Code == pipeline.WarnUncommitted }) != want {
			t.Errorf("%s gave the warnings %v", v.Outcome, v.Warnings)
		}
	}
	c.write("untracked.txt", "")
	expect(false)
	c.write(alert, box("Alert", "pink"))
	expect(true)
	expect(false)
}
