package design_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/design"
)

// story is a model of one preview, alone in its file. A look of "error" or "blank" is that failure.
type story struct {
	code, look string
	generated  bool
	unreadable bool
}

// repo holds stories by "component--name".
type repo map[string]story

func (r repo) with(id string, s story) repo {
	next := maps.Clone(r)
	if next[id] = s; s == (story{}) {
		delete(next, id)
	}
	return next
}

func (r repo) shots(base design.Baseline) []design.Record {
	sys, pages := &design.System{}, map[string]design.Page{}
	for _, id := range slices.Sorted(maps.Keys(r)) {
		name, _, _ := strings.Cut(id, "--")
		file, preview := design.StoryFile{Path: id + ".tsx", Generated: r[id].generated}, design.Preview{ID: id, File: id + ".tsx"}
		if r[id].unreadable {
			file.Problem, preview.ID, name = &design.Problem{Message: "syntax"}, "file-"+id, "File"+id
		}
		sys.Files = append(sys.Files, file)
		sys.Components = append(sys.Components, design.Component{Name: name, Previews: []design.Preview{preview}})
		pages[file.Path] = design.Page{Path: "previews/" + id + ".html", Key: artifact.Sum([]byte(r[id].code + r[id].look))}
	}
	return design.Shots(sys, pages, []design.Variant{{Width: 800, Height: 600}}, "settings", base)
}

func (r repo) render(shot design.Record, machine string) design.Rendering {
	look := r[shot.ID].look
	if look == "error" || look == "blank" {
		return design.Rendering{Status: design.Status(look), Problem: &design.Problem{Message: look}}
	}
	pixels := artifact.Sum([]byte(machine + look))
	return design.Rendering{Status: design.OK, Screenshot: &design.Screenshot{
		Image:  design.Image{Path: design.ScreenshotPath(shot.ID), Look: design.Look{Pixels: pixels, Key: shot.Key}},
		Digest: artifact.Sum(pixels[:]), Size: 1, Environment: machine,
	}}
}

// project is a model of the server: the repo behind each version, and the head's sidecar.
type project struct {
	versions []repo
	base     design.Baseline
}

func (p *project) compare(r repo, machine string, rigour design.Rigour) (design.Plan, design.Diff) {
	shots := r.shots(p.base)
	plan := design.PlanCapture(design.Sidecar{Shots: shots}, p.base, rigour)
	seen := design.Evidence{Now: map[string]design.Rendering{}, Before: map[string]design.Rendering{}}
	for _, shot := range plan.Shots {
		seen.Now[shot.ID] = r.render(shot, machine)
		if old := p.base.ByID()[shot.ID]; design.Foreign(old.Screenshot, seen.Now[shot.ID].Screenshot) {
			seen.Before[shot.ID] = p.versions[p.base.Origin(old, shot).Version-1].render(old, machine)
		}
	}
	return plan, design.Compare(shots, p.base, seen)
}

func (p *project) sync(r repo, machine string, rigour design.Rigour) design.Diff {
	_, d := p.compare(r, machine, rigour)
	p.versions = append(p.versions, r)
	p.base = design.Baseline{Sidecar: design.Sidecar{Shots: d.Shots}, Version: len(p.versions)}
	return d
}

func (p *project) stored() (*artifact.Manifest, []byte) {
	m := &artifact.Manifest{Files: []artifact.File{{Path: design.ReadmePath}}}
	for _, r := range p.base.Shots {
		if r.Screenshot != nil {
			m.Files = append(m.Files, r.Screenshot.File())
		}
	}
	m.Sort()
	return m, p.base.Encode(m.Files)
}

func describe(changes []design.Change) string {
	var words []string
	for _, c := range changes {
		words = append(words, fmt.Sprint(c.Kind, " ", c.ID))
	}
	return strings.Join(words, ", ")
}

func start() repo {
	return repo{"a--x": {look: "red"}, "a--y": {look: "blue"}, "b--x": {look: "error"}, "c--x": {look: "green", generated: true}}
}

func TestDiffAndTier(t *testing.T) {
	for _, c := range []struct {
		name, id string
		story    story
		tier     design.Tier
		renders  int
		changes  string
		removed  string
	}{
		{"nothing", "a--x", story{look: "red"}, design.Skip, 0, "", ""},
		{"code alone", "a--x", story{code: "2", look: "red"}, design.Full, 1, "", ""},
		{"pixels", "a--x", story{look: "pink"}, design.Full, 1, "changed a--x", ""},
		{"a new story", "a--z", story{look: "red"}, design.Full, 1, "added a--z", ""},
		{"a story gone", "a--x", story{}, design.Sample, 1, "removed a--x", "a--x"},
		{"a component gone", "b--x", story{}, design.Sample, 2, "removed b--x", "b"},
		{"newly blank", "a--x", story{look: "blank"}, design.Full, 1, "broken a--x", ""},
		{"still broken", "b--x", story{look: "blank"}, design.Full, 1, "", ""},
		{"mended", "b--x", story{look: "red"}, design.Full, 1, "added b--x", ""},
		{"a generated one fails", "c--x", story{look: "error", generated: true}, design.Full, 1, "", ""},
		{"an unreadable file", "a--x", story{unreadable: true}, design.Full, 0, "broken a--x", ""},
		{"a new unreadable file", "d--x", story{unreadable: true}, design.Full, 0, "broken file-d--x", ""},
	} {
		for _, machine := range []string{"linux", "mac"} {
			t.Run(c.name+" on "+machine, func(t *testing.T) {
				var p project
				p.sync(start(), "linux", design.Rigour{})
				plan, d := p.compare(start().with(c.id, c.story), machine, design.Rigour{})
				_, removed := design.Components(design.Sidecar{Shots: d.Shots}, p.base, d.Changes)
				if plan.Tier != c.tier || len(plan.Shots) != c.renders || describe(d.Changes) != c.changes || strings.Join(removed, " ") != c.removed {
					t.Errorf("tier %s, %d renders, changes %q, removed %q", plan.Tier, len(plan.Shots), describe(d.Changes), removed)
				}
			})
		}
	}
}

func TestJudge(t *testing.T) {
	yes, no, all := &design.Grade{Accepted: true}, &design.Grade{}, design.Waivers{Changes: true, Removals: true, Broken: true}
	for i, c := range []struct {
		kind    design.ChangeKind
		grade   *design.Grade
		waivers design.Waivers
		want    [3]int // pending, rejected, broken
	}{
		{design.Added, nil, design.Waivers{}, [3]int{}},
		{design.Added, no, all, [3]int{0, 1, 0}},
		{design.Changed, nil, design.Waivers{Removals: true, Broken: true}, [3]int{1, 0, 0}},
		{design.Changed, nil, design.Waivers{Changes: true}, [3]int{}},
		{design.Changed, yes, design.Waivers{}, [3]int{}},
		{design.Changed, no, all, [3]int{0, 1, 0}},
		{design.Removed, nil, design.Waivers{Changes: true, Broken: true}, [3]int{1, 0, 0}},
		{design.Removed, nil, design.Waivers{Removals: true}, [3]int{}},
		{design.Removed, no, all, [3]int{0, 1, 0}},
		{design.Broken, yes, design.Waivers{Changes: true, Removals: true}, [3]int{0, 0, 1}},
		{design.Broken, nil, design.Waivers{Broken: true}, [3]int{}},
	} {
		r := design.Judge(design.Diff{Changes: []design.Change{{ID: "a", Kind: c.kind}}}, map[string]*design.Grade{"a": c.grade}, c.waivers)
		if got := [3]int{len(r.Pending), len(r.Rejected), len(r.Broken)}; got != c.want || r.OK() != (c.want == [3]int{}) {
			t.Errorf("case %d gave %v, ok %t", i, got, r.OK())
		}
	}
}

// Through any history of edits, machines and skipped renders, a change is reported exactly when a story
// is seen to look other than it last did.
func TestOnlyAndEveryChangeOfLookIsReported(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 1))
		pick := func(options ...string) string { return options[random.IntN(len(options))] }
		var p project
		r, accepted := repo{}, map[string]string{}
		for step := range 25 {
			id := pick("a--x", "a--y", "b--x", "c--x")
			if r = r.with(id, story{code: pick("1", "2"), look: pick("red", "red", "blue", "error", "blank")}); random.IntN(8) == 0 {
				r = r.with(id, story{})
				delete(accepted, id)
			}
			rigour, machine := []design.Rigour{{}, {}, {None: true}, {Sample: 1}}[random.IntN(4)], pick("linux", "mac")
			d := p.sync(r, machine, rigour)
			for _, shot := range d.Shots {
				reported := slices.ContainsFunc(d.Changes, func(c design.Change) bool { return c.ID == shot.ID && c.Kind == design.Changed })
				seen, look := shot.Current() != nil, r[shot.ID].look
				if want := seen && accepted[shot.ID] != "" && accepted[shot.ID] != look; reported != want {
					t.Fatalf("seed %d, step %d: %s went from %q to %q, and reported is %t", seed, step, shot.ID, accepted[shot.ID], look, reported)
				}
				if seen {
					accepted[shot.ID] = look
				}
				if shot.Unverified && rigour == (design.Rigour{}) {
					t.Fatalf("seed %d, step %d: an ordinary sync left %s unverified", seed, step, shot.ID)
				}
			}
			m, data := p.stored()
			if parsed, err := design.ParseSidecar(data, m); err != nil || !bytes.Equal(parsed.Encode(m.Files), data) {
				t.Fatalf("seed %d, step %d: the sidecar does not read back: %v", seed, step, err)
			}
			if rigour == (design.Rigour{}) {
				plan, again := p.compare(r, "windows", rigour)
				if _, sampled := p.compare(r, "windows", design.Rigour{Sample: 9}); plan.Tier != design.Skip ||
					!reflect.DeepEqual(again.Shots, d.Shots) || !reflect.DeepEqual(sampled.Shots, d.Shots) {
					t.Fatalf("seed %d, step %d: the same repo on another machine is not the same sync", seed, step)
				}
			}
		}
	}
}

func TestAGradeHoldsOnAnotherMachineAndForNoOtherChange(t *testing.T) {
	var p project
	p.sync(start(), "linux", design.Rigour{})
	subject := func(look, machine string) design.Subject {
		_, d := p.compare(start().with("a--x", story{look: look}), machine, design.Rigour{})
		return d.Changes[0].Subject
	}
	if graded := subject("pink", "mac"); !graded.Same(subject("pink", "linux")) || graded.Same(subject("grey", "mac")) {
		t.Errorf("the subject is %+v", graded)
	}
	_, skipped := p.compare(start().with("a--x", story{look: "pink"}), "linux", design.Rigour{None: true})
	if !skipped.Unseen[0].Subject.Same(subject("pink", "mac")) || design.Judge(skipped, map[string]*design.Grade{"a--x": {}}, design.Waivers{}).OK() {
		t.Error("not rendering got past a rejection")
	}
}

func TestALostSidecarLetsNoChangeThrough(t *testing.T) {
	var p project
	p.sync(start(), "linux", design.Rigour{})
	m, good := p.stored()
	swapped := &artifact.Manifest{Files: slices.Clone(m.Files)}
	swapped.Files[1].Digest[0]++
	emptied := design.Sidecar{}.Encode(m.Files)
	for name, err := range map[string]error{
		"cut short": second(design.ParseSidecar(good[:40], m)), "empty": second(design.ParseSidecar([]byte("{}"), m)),
		"other files": second(design.ParseSidecar(good, swapped)), "no shots": second(design.ParseSidecar(emptied, m)),
		"other images": second(design.ParseSidecar(p.base.Encode(swapped.Files), swapped)),
	} {
		if err == nil {
			t.Errorf("a sidecar passed: %s", name)
		}
	}
	catalog, _ := json.Marshal(design.NewCatalog(&design.System{}, nil, p.base.Shots))
	for want, catalog := range map[string][]byte{"changed a--x, removed a--y": catalog, "changed a--x, broken b--x, removed a--y": nil} {
		p.base = design.Salvage(1, m, catalog, nil)
		plan, d := p.compare(start().with("a--x", story{look: "pink"}).with("a--y", story{}), "linux", design.Rigour{})
		if plan.Tier != design.Full || len(plan.Shots) != 3 || describe(d.Changes) != want {
			t.Errorf("tier %s, %d renders, changes %q", plan.Tier, len(plan.Shots), describe(d.Changes))
		}
	}
}

func TestALostScreenshotLetsNoChangeThrough(t *testing.T) {
	var first project
	first.sync(start(), "linux", design.Rigour{})
	m, sidecar := first.stored()
	catalog, _ := json.Marshal(design.NewCatalog(&design.System{}, nil, first.base.Shots))
	m.Files = slices.DeleteFunc(m.Files, func(f artifact.File) bool { return f.Path == design.ScreenshotPath("a--x") })
	pink := start().with("a--x", story{look: "pink"})
	for name, base := range map[string]design.Baseline{"catalog": design.Salvage(1, m, catalog, nil), "sidecar": design.Salvage(1, m, nil, sidecar)} {
		p := first
		p.base = base
		found := func(d design.Diff) (c design.Change) {
			if i := slices.IndexFunc(d.Changes, func(c design.Change) bool { return c.ID == "a--x" }); i >= 0 {
				c = d.Changes[i]
			}
			return c
		}
		if _, d := p.compare(start(), "linux", design.Rigour{}); found(d).Kind != "" {
			t.Errorf("%s: the same look gave %+v", name, found(d))
		}
		_, direct := p.compare(pink, "linux", design.Rigour{})
		_, unrendered := p.compare(pink, "linux", design.Rigour{None: true})
		p.base = design.Baseline{Version: 2, Sidecar: design.Sidecar{Shots: unrendered.Shots}}
		_, later := p.compare(pink, "linux", design.Rigour{})
		for _, c := range []design.Change{found(direct), found(later)} {
			if !c.NeedsGrade() || c.Before != nil || c.Subject.Before.Pixels.IsZero() {
				t.Errorf("%s: another look gave %+v", name, c)
			}
		}
	}
}

func second[T any](_ T, err error) error { return err }

func TestScreenshotPathsAreSafeAndDistinct(t *testing.T) {
	seen := map[string]bool{}
	for _, id := range []string{"a--b", "A--b", "a--b@dark", "../a", ".._a", "ボタン--基本", "ボタン--応用", strings.Repeat("x", 999), strings.Repeat("x", 998)} {
		path := strings.ToLower(design.ScreenshotPath(id))
		if seen[path] || artifact.CheckPath(path) != nil || strings.Count(path, "/") != 1 {
			t.Errorf("%q gave %q", id, path)
		}
		seen[path] = true
	}
}
