package design

import "github.com/offprint-dev/offprint/artifact"

// Tier says how much of a system a run renders.
type Tier string

// The tiers.
const (
	// Skip renders nothing.
	Skip Tier = "skip"
	// Sample renders a few canaries.
	Sample Tier = "sample"
	// Full renders every preview whose inputs changed.
	Full Tier = "full"
)

// Unchanged is the status of a component that a sync leaves as it is. Added and Changed are the others.
const Unchanged ChangeKind = "unchanged"

// Verdict is the outcome of a check or a sync. Its lists are never null.
type Verdict struct {
	OK         bool               `json:"ok"`
	Tier       Tier               `json:"tier"`
	Stages     []Stage            `json:"stages"`
	Components []ComponentVerdict `json:"components"`
	// Removed names the components that are gone, and by id, the previews that are gone from the others.
	Removed []string `json:"removed"`
	// PendingGrades names the components with a change or a removal that nobody has graded.
	PendingGrades []string `json:"pending_grades"`
	// Rejected names the components with a change that someone rejected.
	Rejected []string `json:"rejected"`
	// Errors holds what failed apart from single previews: the bundle, validation, a stage.
	Errors   []Problem          `json:"errors"`
	Warnings []artifact.Warning `json:"warnings"`
	// Notes is the path of NOTES.md, if there is one, and Learnings the files still to be folded into it.
	Notes     string   `json:"notes,omitempty"`
	Learnings []string `json:"learnings"`

	// Outcome is what the server did: created, updated, unchanged or proposed.
	Outcome       string `json:"outcome,omitempty"`
	ReviewURL     string `json:"review_url,omitempty"`
	Proposal      int    `json:"proposal,omitempty"`
	Project       string `json:"project,omitempty"`
	URL           string `json:"url,omitempty"`
	Version       int    `json:"version,omitempty"`
	UploadedBytes int64  `json:"uploaded_bytes"`
	// Audience is who can open the project.
	Audience artifact.Audience `json:"audience,omitempty"`
	// Changes are what a grade is given to. Their images are paths in the proposal.
	Changes []Change `json:"changes"`
}

// NewVerdict returns the verdict of a run that has done nothing yet.
func NewVerdict() *Verdict {
	return &Verdict{
		Tier: Skip, Stages: []Stage{}, Components: []ComponentVerdict{}, Removed: []string{}, PendingGrades: []string{},
		Rejected: []string{}, Errors: []Problem{}, Warnings: []artifact.Warning{}, Learnings: []string{}, Changes: []Change{},
	}
}

// Stage is one step of a run. Stages overlap, so their times do not add up.
type Stage struct {
	Name string `json:"name"`
	OK   bool   `json:"ok"`
	MS   int64  `json:"ms"`
}

// ComponentVerdict is how one component stands.
type ComponentVerdict struct {
	Name     string           `json:"name"`
	Status   ChangeKind       `json:"status"`
	Previews []PreviewVerdict `json:"previews"`
}

// PreviewVerdict is how one shot stands.
type PreviewVerdict struct {
	ID     string `json:"id"`
	Status Status `json:"status"`
	// Screenshot is a path from the synced folder, and SHA256 the digest of its pixels.
	Screenshot string `json:"screenshot"`
	SHA256     string `json:"sha256"`
	// Captured says that the browser rendered it in this run.
	Captured bool `json:"captured"`
	// Unverified says that nothing has rendered it as it is now, so Status is a presumption.
	Unverified bool `json:"unverified,omitempty"`
	// Known says that it is broken, and blocks nothing.
	Known bool `json:"known,omitempty"`
	// Problem says why it is not ok. Its fields stand beside the others in JSON.
	*Problem
}
