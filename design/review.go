package design

import (
	"time"

	"github.com/offprint-dev/offprint/artifact"
)

// Review is what a proposal changes, against the version that it was compared with.
type Review struct {
	// Base is that version, or 0 if there was none.
	Base    int      `json:"base"`
	Changes []Change `json:"changes"`
}

// ChangeKind says what happened to a shot.
type ChangeKind string

// The kinds of change. Changed and Removed wait for a grade.
const (
	Added   ChangeKind = "added"
	Changed ChangeKind = "changed"
	Removed ChangeKind = "removed"
	Broken  ChangeKind = "broken"
)

// Change is one shot that a sync would alter. In a proposal, both images are among its own files.
type Change struct {
	ID        string     `json:"id"`
	Component string     `json:"component"`
	Name      string     `json:"name"`
	Kind      ChangeKind `json:"kind"`
	Before    *Image     `json:"before,omitempty"`
	After     *Image     `json:"after,omitempty"`
	Problem   *Problem   `json:"problem,omitempty"`
	// Subject is what a grade of this change is tied to.
	Subject Subject `json:"subject"`
	// Accepted says that the sync's own flags accepted it.
	Accepted bool `json:"accepted,omitempty"`
}

// NeedsGrade reports whether someone must accept the change before it can become the head.
func (c Change) NeedsGrade() bool { return (c.Kind == Changed || c.Kind == Removed) && !c.Accepted }

// Subject is what a grader saw: one shot going from one look to another, or with a zero After, going away.
// It names no commit, so a grade outlives a rebase or a squash.
type Subject struct {
	ID     string `json:"id"`
	Before Look   `json:"before"`
	After  Look   `json:"after"`
}

// Same reports whether a grade of one subject holds for the other.
func (s Subject) Same(other Subject) bool {
	return s.ID == other.ID && s.Before.Same(other.Before) && s.After.Same(other.After)
}

// Grade is someone's answer to a change.
type Grade struct {
	Subject  Subject        `json:"subject"`
	Accepted bool           `json:"accepted"`
	Note     string         `json:"note,omitempty"`
	Actor    artifact.Actor `json:"actor"`
	Created  time.Time      `json:"created_at"`
}
