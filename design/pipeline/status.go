package pipeline

import (
	"context"
	"os"
	"path/filepath"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/design"
	"github.com/offprint-dev/offprint/design/config"
)

// Status is where a checkout stands, without building it.
type Status struct {
	// Project, URL, Title and Version are empty with no project, or no server at hand.
	Project string `json:"project"`
	URL     string `json:"url"`
	Title   string `json:"title"`
	Version int    `json:"version"`
	// LastSync is the latest one that made or confirmed a version.
	LastSync *api.Sync `json:"last_sync"`
	// HeadSynced says that this version is the head, which a rollback ends.
	HeadSynced    bool   `json:"head_synced"`
	Branch        string `json:"branch"`
	DefaultBranch string `json:"default_branch"`
	Commit        string `json:"commit"`
	// Verdict is the last one in this folder, or nil.
	Verdict *design.Verdict `json:"verdict"`
	// PendingGrades and Rejected are the verdict's, with the grades given since.
	PendingGrades []string `json:"pending_grades"`
	Rejected      []string `json:"rejected"`
	Notes         string   `json:"notes,omitempty"`
	Learnings     []string `json:"learnings"`
}

// ReadStatus uses the options' Dir, Remote, Branch and Getenv. It writes nothing.
func ReadStatus(ctx context.Context, o Options) (*Status, error) {
	dir, err := realFolder(o.Dir)
	if err != nil {
		return nil, err
	}
	c, err := config.Load(dir)
	if err != nil {
		return nil, err
	}
	git, err := readCheckout(ctx, dir)
	if err != nil {
		return nil, err
	}
	a := &anchor{}
	if o.Remote != nil {
		if a, err = locate(ctx, o.Remote); err != nil {
			return nil, err
		}
	}
	if o.Getenv == nil {
		o.Getenv = os.Getenv
	}
	s := &Status{
		Project: a.project.ID, URL: a.project.URL, Title: a.project.Title, Version: a.project.Head,
		Commit: git.commit, PendingGrades: []string{}, Rejected: []string{},
	}
	if git.commit != "" {
		s.DefaultBranch = git.defaultBranch(c.DefaultBranch, a.mainline().Branch, o.Getenv)
		s.Branch = git.source(o.Branch, s.DefaultBranch, o.Getenv).Branch
	}
	if len(a.syncs) > 0 {
		s.LastSync, s.HeadSynced = &a.syncs[0], a.syncs[0].Version == a.project.Head
	}
	s.Notes, s.Learnings = notes(dir)
	v, ok := load[design.Verdict](filepath.Join(dir, VerdictPath))
	if !ok {
		return s, nil
	}
	s.Verdict, s.PendingGrades, s.Rejected = &v, v.PendingGrades, v.Rejected
	if a.project.ID == "" || v.Project != a.project.ID || v.Version != 0 {
		return s, nil
	}
	ruling, err := rejudge(ctx, o.Remote.Client, a.target(), &v)
	s.PendingGrades, s.Rejected = ruling.Pending, ruling.Rejected
	return s, err
}
