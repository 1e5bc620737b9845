package designsync

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/design"
	"github.com/offprint-dev/offprint/design/pipeline"
	"github.com/offprint-dev/offprint/internal/cli"
	"github.com/offprint-dev/offprint/internal/cli/term"
)

const (
	// shownNames and shownWarnings keep a first sync of a large system to a screen. The verdict's file has them all.
	shownNames    = 8
	shownWarnings = 5
	// An error that comes up in more places than shownPlaces has one cause, and is printed once.
	shownPlaces = 3
)

// report tells a person a verdict: problems first, so that the outcome and its URL are the last lines.
type report struct {
	app  *cli.App
	out  *term.Writer
	repo *repo
	*design.Verdict
	// failure is printed afterwards, as any command's is.
	failure error
}

func (r report) print() {
	r.printWarnings()
	r.printProblems()
	if len(r.Components) == 0 && len(r.Removed) == 0 && !r.OK {
		return // it failed before there was anything to count
	}
	r.out.Linef("%s", r.headline())
	r.out.Field("Found", tally(r.Verdict))
	r.list("Added", r.withStatus(design.Added))
	r.printChanged()
	r.list("Removed", r.Removed)
	r.list("To grade", r.PendingGrades)
	r.list("Rejected", r.Rejected)
	r.repo.printNotes(r.out, r.Notes, r.Learnings)
	if r.URL != "" {
		r.out.Field("Audience", r.Audience.Describe())
		r.out.Field("URL", term.Cyan.Of(r.URL))
	}
	if r.ReviewURL != "" {
		r.out.Field("Review", term.Cyan.Of(r.ReviewURL))
	}
}

func (r report) headline() term.Span {
	sent := artifact.FormatSize(r.UploadedBytes) + " sent"
	switch outcome := api.Outcome(r.Outcome); {
	case outcome == api.Proposed && r.OK:
		return term.Green.Of(fmt.Sprintf("Ok, and left as proposal %d (%s)", r.Proposal, sent))
	case outcome == api.Proposed:
		return term.Yellow.Of(fmt.Sprintf("Not ok, and left as proposal %d (%s)", r.Proposal, sent))
	case r.failure != nil && !artifact.Is(r.failure, artifact.CodeNotOK):
		return term.Red.Of("Stopped")
	case !r.OK:
		return term.Yellow.Of("Not ok")
	case outcome == api.Unchanged:
		return term.Bold.Of(fmt.Sprintf("Unchanged at version %d", r.Version))
	case r.Version > 0:
		return term.Green.Of(fmt.Sprintf("Synced version %d (%s)", r.Version, sent))
	}
	return term.Green.Of("Ok")
}

func tally(v *design.Verdict) string {
	var previews, captured, unverified int
	for _, c := range v.Components {
		for _, p := range c.Previews {
			previews++
			if p.Captured {
				captured++
			}
			if p.Unverified {
				unverified++
			}
		}
	}
	text := fmt.Sprintf("%s, %s; %d captured", term.Count(len(v.Components), "component"), term.Count(previews, "preview"), captured)
	if v.Tier == design.Sample {
		text += " as a sample"
	}
	if unverified > 0 {
		text += fmt.Sprintf(", %d not verified", unverified)
	}
	return text
}

func (r *repo) printNotes(out *term.Writer, notes string, learnings []string) {
	if notes != "" {
		out.Field("Notes", r.Path(notes))
	}
	for _, file := range learnings {
		out.Field("Learning", r.Path(file))
	}
}

func (r report) withStatus(status design.ChangeKind) (names []string) {
	for _, c := range r.Components {
		if c.Status == status {
			names = append(names, c.Name)
		}
	}
	return names
}

// printChanged sets the components that look different apart from those that were only edited.
func (r report) printChanged() {
	repainted, touched := map[string]bool{}, map[string]bool{}
	for _, c := range r.Changes {
		repainted[c.Component], touched[c.Component] = repainted[c.Component] || c.Kind == design.Changed, true
	}
	var looks, previews, unseen, edited []string
	for _, c := range r.Components {
		switch {
		case c.Status != design.Changed:
		case repainted[c.Name]:
			looks = append(looks, c.Name)
		case touched[c.Name]:
			previews = append(previews, c.Name)
		case slices.ContainsFunc(c.Previews, func(p design.PreviewVerdict) bool { return p.Unverified }):
			unseen = append(unseen, c.Name)
		default:
			edited = append(edited, c.Name)
		}
	}
	list := func(label string, names []string, how string) {
		if len(names) > 0 {
			r.out.Field(label, joinNames(r.out, names)+" ("+how+")")
		}
	}
	list("Changed", looks, "different pixels")
	list("Changed", previews, "previews added, removed or broken")
	list("Edited", unseen, "not rendered")
	list("Edited", edited, "same pixels")
}

func (r report) list(label string, names []string) { printNames(r.out, label, names) }

func printNames(out *term.Writer, label string, names []string) {
	if len(names) > 0 {
		out.Field(label, joinNames(out, names))
	}
}

// joinNames puts a few names on one line. A pipe gets them all.
func joinNames(out *term.Writer, names []string) string {
	if more := len(names) - shownNames; out.IsTerminal && more > 1 {
		names = append(slices.Clip(names[:shownNames]), fmt.Sprintf("and %d more", more))
	}
	return strings.Join(names, ", ")
}

func (r report) printWarnings() {
	counts := map[string]int{}
	var cut []string
	for _, w := range r.Warnings {
		switch counts[w.Code]++; {
		case counts[w.Code] <= shownWarnings:
			r.app.PrintWarning(w)
		case counts[w.Code] == shownWarnings+1:
			cut = append(cut, w.Code)
		}
	}
	for _, code := range cut {
		r.app.PrintWarning(artifact.Warning{
			Message: fmt.Sprintf("%d more of the kind %s are in %s", counts[code]-shownWarnings, code, r.repo.Path(pipeline.VerdictPath)),
		})
	}
}

// printProblems prints everything that blocks. Previews that fail for one reason, as all of a file may, share a line.
func (r report) printProblems() {
	for _, p := range r.Errors {
		if r.failure == nil || p.Message != artifact.AsError(r.failure).Message {
			r.app.PrintProblem(p.File, p.Line, p.Message)
		}
	}
	var problems []design.Problem
	ids := map[design.Problem][]string{}
	for _, c := range r.Components {
		for _, p := range c.Previews {
			if p.Known || p.Status != design.Error && p.Status != design.Blank {
				continue
			}
			problem := *cmp.Or(p.Problem, &design.Problem{})
			if problem.Message == "" {
				problem.Message = "it renders nothing"
			}
			if ids[problem] == nil {
				problems = append(problems, problem)
			}
			ids[problem] = append(ids[problem], p.ID)
		}
	}
	places := map[string][]design.Problem{}
	for _, p := range problems {
		places[p.Message] = append(places[p.Message], p)
	}
	for _, p := range problems {
		who, more := ids[p][0], len(ids[p])-1
		if same := places[p.Message]; len(same) > shownPlaces {
			if p != same[0] {
				continue
			}
			for _, other := range same[1:] {
				more += len(ids[other])
			}
		}
		if more > 0 {
			who += fmt.Sprintf(" and %d more", more)
		}
		printBroken(r.app, who, &p)
	}
}

func printBroken(app *cli.App, who string, p *design.Problem) {
	p = cmp.Or(p, &design.Problem{Message: "it does not render"})
	app.PrintProblem(p.File, p.Line, who+": "+p.Message)
}
