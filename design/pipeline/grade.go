package pipeline

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/design"
	"github.com/offprint-dev/offprint/design/config"
)

// subjectsPerCall is the server's limit.
const subjectsPerCall = 1000

// GradeOptions says which changes of the last verdict to grade.
type GradeOptions struct {
	Dir    string
	Remote *Remote
	// Name is a component's name, or a preview's id.
	Name   string
	Accept bool
	Note   string
}

// Graded is what Grade did.
type Graded struct {
	Name     string `json:"name"`
	Accepted bool   `json:"accepted"`
	// Previews holds the ids that were graded.
	Previews []string `json:"previews"`
	// PendingGrades names the components that still wait.
	PendingGrades []string `json:"pending_grades"`
}

// Grade accepts or rejects changes as the last check or sync in the folder saw them.
func Grade(ctx context.Context, o GradeOptions) (*Graded, error) {
	const again = "Run `designsync sync` or `designsync check`, and look at what changed."
	v, ok := load[design.Verdict](filepath.Join(o.Dir, VerdictPath))
	switch {
	case !ok:
		return nil, artifact.Errorf(artifact.CodeNotFound, "there is no verdict in %q to grade", o.Dir).WithHint(again)
	case o.Remote == nil || o.Remote.ProjectID() == "":
		return nil, artifact.Errorf(artifact.CodeNotFound, "grades are kept in a project, and this folder has none").WithHint("Run `designsync sync`.")
	case v.Project != "" && v.Project != o.Remote.ProjectID():
		return nil, artifact.Errorf(artifact.CodeStale, "the last verdict is about another project").WithHint(again)
	case v.Version != 0:
		return nil, artifact.Errorf(artifact.CodeNotFound, "nothing is waiting for a grade: the last sync is version %d", v.Version).WithHint(again)
	}
	changes, err := named(v.Changes, o.Name)
	if err != nil {
		return nil, err
	}
	target, graded := api.Target{Artifact: o.Remote.ProjectID()}, &Graded{Name: o.Name, Accepted: o.Accept}
	for batch := range slices.Chunk(changes, subjectsPerCall) {
		in := api.SetGradesInput{FindGradesInput: api.FindGradesInput{Target: target, Subjects: subjects(batch)}, Accept: o.Accept, Note: o.Note}
		if _, err := client.Call(ctx, o.Remote.Client, api.SetGrades, in); err != nil {
			return nil, err
		}
		for _, c := range batch {
			graded.Previews = append(graded.Previews, c.ID)
		}
	}
	ruling, err := rejudge(ctx, o.Remote.Client, target, &v)
	graded.PendingGrades = ruling.Pending
	return graded, err
}

// named picks the changes of a component, or of a preview in one or all of its variants.
func named(changes []design.Change, name string) (found []design.Change, err error) {
	var others []string
	for _, c := range changes {
		preview, _, _ := strings.Cut(c.ID, "@")
		switch {
		case c.Kind == design.Broken:
		case strings.EqualFold(c.Component, name) || c.ID == name || preview == name:
			found = append(found, c)
		case !slices.Contains(others, c.Component):
			others = append(others, c.Component)
		}
	}
	if len(found) > 0 {
		return found, nil
	}
	refusal := artifact.Errorf(artifact.CodeNotFound, "the last verdict has no change of %q to grade", name)
	if nearest := config.Nearest(name, others); nearest != "" {
		return nil, refusal.WithHint("Did you mean %q?", nearest)
	}
	if len(others) > 0 {
		return nil, refusal.WithHint("These changed: %s.", some(others))
	}
	return nil, refusal.WithHint("A preview that does not render takes a fix, or --skip-broken.")
}

func subjects(changes []design.Change) []design.Subject {
	all := make([]design.Subject, len(changes))
	for i, c := range changes {
		all[i] = c.Subject
	}
	return all
}

// findGrades returns grades by shot id. Without consent it names only shots that the project holds already.
func findGrades(ctx context.Context, c *client.Client, target api.Target, changes []design.Change, consented bool) (map[string]*design.Grade, error) {
	changes = slices.DeleteFunc(slices.Clone(changes), func(c design.Change) bool {
		return c.Kind == design.Broken || !consented && c.Kind != design.Removed && c.Subject.Before == design.Look{}
	})
	grades := map[string]*design.Grade{}
	for batch := range slices.Chunk(changes, subjectsPerCall) {
		found, err := client.Call(ctx, c, api.FindGrades, api.FindGradesInput{Target: target, Subjects: subjects(batch)})
		if err != nil {
			return nil, err
		}
		for i, grade := range found.Grades[:min(len(batch), len(found.Grades))] {
			grades[batch[i].ID] = grade
		}
	}
	return grades, nil
}

// rejudge applies the grades given since a verdict.
func rejudge(ctx context.Context, c *client.Client, target api.Target, v *design.Verdict) (design.Ruling, error) {
	grades, err := findGrades(ctx, c, target, v.Changes, v.Proposal != 0)
	return design.Judge(design.Diff{Changes: v.Changes}, grades, design.Waivers{}), err
}
