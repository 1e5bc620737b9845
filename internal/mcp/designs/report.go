package designs

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/design"
	"github.com/offprint-dev/offprint/design/pipeline"
	"github.com/offprint-dev/offprint/internal/clip"
	"github.com/offprint-dev/offprint/internal/mcp"
)

// report is how a run stands.
type report struct {
	RunID string `json:"run_id"`
	// Status is running, stopped or done.
	Status   string   `json:"status"`
	Progress string   `json:"progress,omitempty"`
	OK       *bool    `json:"ok,omitempty"`
	URL      string   `json:"url,omitempty"`
	Verdict  *verdict `json:"verdict,omitempty"`
}

// verdict is the part of a design.Verdict that an agent acts on. File has all of it.
type verdict struct {
	mcp.Untrusted
	Outcome   string `json:"outcome,omitempty"`
	Version   int    `json:"version,omitempty"`
	ReviewURL string `json:"review_url,omitempty"`
	Hint      string `json:"hint,omitempty"`

	Components    int       `json:"components"`
	Errors        []problem `json:"errors,omitempty"`
	PendingGrades []string  `json:"pending_grades,omitempty"`
	Rejected      []string  `json:"rejected,omitempty"`
	Removed       []string  `json:"removed,omitempty"`
	// Previews are those of the added and changed components.
	Previews  []preview `json:"previews,omitempty"`
	Warnings  []problem `json:"warnings,omitempty"`
	Notes     string    `json:"notes,omitempty"`
	Learnings []string  `json:"learnings,omitempty"`
	// Omitted counts the entries that did not fit.
	Omitted int    `json:"omitted,omitempty"`
	File    string `json:"file"`
}

type problem struct {
	design.Problem
	Preview string `json:"preview,omitempty"`
}

type preview struct {
	ID         string            `json:"id"`
	Change     design.ChangeKind `json:"change"`
	Screenshot string            `json:"screenshot"`
}

func (r *run) running() report {
	r.mu.Lock()
	defer r.mu.Unlock()
	progress := cmp.Or(r.progress.Stage, "starting")
	if r.progress.Total > 0 {
		progress += fmt.Sprintf(" %d/%d", r.progress.Done, r.progress.Total)
	}
	return report{RunID: r.id, Status: "running", Progress: progress}
}

// conclude gives a verdict that is not ok as a result. Only a run that could not reach one is a failure.
func (r *run) conclude(v *design.Verdict, err error) (report, error) {
	if artifact.Is(err, artifact.CodeStale) && strings.Contains(artifact.AsError(err).Hint, "--force") {
		return report{}, artifact.Errorf(artifact.CodeStale, "%s", artifact.AsError(err).Message).
			WithHint("Pull the default branch, with its history, and sync again. An agent cannot force a sync.")
	}
	if v == nil || err != nil && !artifact.Is(err, artifact.CodeNotOK) {
		return report{}, err
	}
	return report{RunID: r.id, Status: "done", OK: &v.OK, URL: v.URL, Verdict: condense(r.dir, v)}, nil
}

func condense(dir string, v *design.Verdict) *verdict {
	out := &verdict{
		Outcome: v.Outcome, Version: v.Version, ReviewURL: v.ReviewURL, Hint: hint(v),
		Components: len(v.Components), File: filepath.Join(dir, pipeline.VerdictPath),
	}
	if v.Notes != "" {
		out.Notes = filepath.Join(dir, v.Notes)
	}
	var errors, warnings []problem
	for _, p := range v.Errors {
		errors = append(errors, brief(p, ""))
	}
	for _, w := range v.Warnings {
		warnings = append(warnings, brief(design.Problem{Message: w.Message, File: w.File, Line: w.Line}, ""))
	}
	kinds := map[string]design.ChangeKind{}
	for _, c := range v.Changes {
		kinds[c.ID] = c.Kind
	}
	var changed, added []preview
	for _, c := range v.Components {
		for _, p := range c.Previews {
			shot := preview{p.ID, cmp.Or(kinds[p.ID], c.Status), filepath.Join(dir, p.Screenshot)}
			switch {
			case !p.Known && (p.Status == design.Error || p.Status == design.Blank):
				errors = append(errors, brief(*cmp.Or(p.Problem, &design.Problem{}), p.ID))
			case p.Screenshot == "":
			case shot.Change == design.Added:
				added = append(added, shot)
			case kinds[p.ID] != "":
				changed = append(changed, shot)
			}
		}
	}
	// The shares add up to less than the whole, so that no list crowds out another.
	out.Errors = keep(errors, mcp.Budget/3, &out.Omitted)
	out.Previews = keep(append(changed, added...), mcp.Budget/4, &out.Omitted)
	out.Warnings = keep(warnings, mcp.Budget/8, &out.Omitted)
	out.PendingGrades = keep(v.PendingGrades, mcp.Budget/20, &out.Omitted)
	out.Rejected = keep(v.Rejected, mcp.Budget/20, &out.Omitted)
	out.Removed = keep(v.Removed, mcp.Budget/20, &out.Omitted)
	out.Learnings = keep(v.Learnings, mcp.Budget/20, &out.Omitted)
	if len(errors)+len(v.PendingGrades)+len(v.Rejected)+len(v.Removed) > 0 {
		out.Untrusted = mcp.Mark("errors", "pending_grades", "rejected", "removed")
	}
	return out
}

func brief(p design.Problem, preview string) problem {
	p.Message = clip.Text(cmp.Or(p.Message, "it renders nothing"), 600)
	return problem{p, preview}
}

func hint(v *design.Verdict) string {
	switch {
	case v.OK:
		return ""
	case len(v.Rejected) > 0:
		return "Rework what a reviewer rejected."
	case len(v.PendingGrades) > 0:
		return "Fix any errors. A person grades the changes at a sync's review_url; design_sync with accept_changes or accept_removals asks them instead."
	}
	return "Fix the errors. design_sync with skip_broken asks the person to go on without the previews that do not render."
}

// keep returns the first items that fit in limit bytes of JSON, and counts the others.
func keep[T any](items []T, limit int, omitted *int) []T {
	for i, item := range items {
		text, _ := json.Marshal(item) //nolint:errchkjson // these are strings and numbers
		if limit -= len(text) + 1; limit < 0 {
			*omitted += len(items) - i
			return items[:i]
		}
	}
	return items
}
