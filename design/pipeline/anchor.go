package pipeline

import (
	"context"
	"fmt"
	"slices"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/design"
)

// anchor is where a run stands in its project: what it is compared with, and whether it may move the head.
type anchor struct {
	// project is at its head. It has no ID before a first sync, or when the server was not reached.
	project api.Artifact
	// syncs go back from the latest at least as far as one of the default branch, if there is any.
	syncs  []api.Sync
	cursor string

	source    api.Source
	movesHead bool
	base      design.Baseline
	// stored is the version that base describes, or nil if the server was not reached.
	stored   *stored
	warnings []artifact.Warning
}

func (a *anchor) target() api.Target { return api.Target{Artifact: a.project.ID} }

func (a *anchor) warn(code, format string, args ...any) {
	a.warnings = append(a.warnings, artifact.Warning{Code: code, Message: fmt.Sprintf(format, args...)})
}

// latest is the latest sync, or the zero one.
func (a *anchor) latest() (s api.Sync) {
	if len(a.syncs) > 0 {
		s = a.syncs[0]
	}
	return s
}

// mainline is the latest sync of the default branch, or the zero one.
func (a *anchor) mainline() (s api.Sync) {
	if i := slices.IndexFunc(a.syncs, func(s api.Sync) bool { return s.Default }); i >= 0 {
		s = a.syncs[i]
	}
	return s
}

// locate reads the project's head and latest syncs. The head comes first: if it
// moves between the two, the compare-and-swap fails, where the reverse would pass.
func locate(ctx context.Context, remote *Remote) (*anchor, error) {
	a, id := &anchor{}, remote.ProjectID()
	if id == "" {
		return a, nil
	}
	var err error
	a.project, err = describe(ctx, remote.Client, api.VersionInput{Target: api.Target{Artifact: id}})
	switch {
	case artifact.Is(err, artifact.CodeNotFound) && remote.Project == "":
		a.warn(WarnRecreated, "the project %s, which this folder was synced to, is gone; a sync makes a new one, with a new URL", id)
		return a, nil
	case artifact.Is(err, artifact.CodeNotFound):
		return nil, artifact.Errorf(artifact.CodeNotFound, "%s has no project %s that you can open", remote.Client.URL(), id).
			WithHint("Ask its owner for access, or run `designsync create NAME` or `designsync import REF` to use another.")
	case err != nil:
		return nil, err
	}
	for first := true; err == nil && (first || a.cursor != "" && !a.mainline().Default); first = false {
		err = a.moreSyncs(ctx, remote.Client)
	}
	return a, err
}

func (a *anchor) moreSyncs(ctx context.Context, c *client.Client) error {
	in := api.ListVersionsInput{Target: a.target(), Paging: api.Paging{Cursor: a.cursor, Limit: min(1000, 20+4*len(a.syncs))}}
	page, err := client.Call(ctx, c, api.ListSyncs, in)
	a.syncs, a.cursor = append(a.syncs, page.Items...), page.NextCursor
	return err
}

// anchor finds the run's place on the server.
func (r *run) anchor(ctx context.Context) (*anchor, error) {
	a, err := locate(ctx, r.Remote)
	if err != nil {
		return nil, err
	}
	git, err := readCheckout(ctx, r.Dir)
	if err != nil {
		return nil, err
	}
	mainline := a.mainline()
	a.source = git.source(r.Branch, git.defaultBranch(r.config.DefaultBranch, mainline.Branch, r.Getenv), r.Getenv)
	a.movesHead = a.source.Default || a.source == (api.Source{}) || !mainline.Default
	if a.project.ID == "" {
		return a, nil
	}

	if a.source.Default && !r.Force && git.commit != "" && mainline.Commit != "" && !git.descends(ctx, mainline.Commit) {
		if r.uploads {
			return nil, behind(git, mainline)
		}
		a.movesHead = false
	}
	version := a.project.Head
	if !a.movesHead && git.commit != "" {
		if version, err = a.nearestAncestor(ctx, r.Remote.Client, git); err != nil {
			return nil, err
		}
	}
	return a, a.readBaseline(ctx, r.Remote.Client, version)
}

const deepen = "Fetch the history with `git fetch --unshallow` (in GitHub Actions, `fetch-depth: 0`)"

func behind(git checkout, head api.Sync) error {
	if git.shallow {
		return artifact.Errorf(artifact.CodeStale, "this clone is shallow, and does not show that %.12s descends from %.12s, which version %d was synced from",
			git.commit, head.Commit, head.Version).WithHint("%s, or deepen it with `git fetch --deepen=N`, and sync again. --force moves the head without that proof.", deepen)
	}
	return artifact.Errorf(artifact.CodeStale, "the commit %.12s does not descend from %.12s, which version %d was synced from", git.commit, head.Commit, head.Version).
		WithHint("Pull %s and sync again. If its history was rewritten, add --force; version %d stays in the project's history.", head.Branch, head.Version)
}

// nearestAncestor is the version of the latest sync in the checkout's history, or failing that, the head.
func (a *anchor) nearestAncestor(ctx context.Context, c *client.Client, git checkout) (int, error) {
	if git.descends(ctx, a.latest().Commit) {
		return a.latest().Version, nil
	}
	ancestors, err := git.ancestors(ctx)
	for searched := 0; err == nil; err = a.moreSyncs(ctx, c) {
		for ; searched < len(a.syncs); searched++ {
			if s := a.syncs[searched]; ancestors[s.Commit] {
				return s.Version, nil
			}
		}
		if a.cursor == "" {
			break
		}
	}
	if git.shallow {
		a.warn(WarnShallow, "this shallow clone holds no synced commit, so it is compared with the head and may show others' changes. %s.", deepen)
	}
	return a.project.Head, err
}

func (a *anchor) readBaseline(ctx context.Context, c *client.Client, version int) (err error) {
	if a.stored, err = openStored(ctx, c, api.VersionInput{Target: a.target(), Version: version}); err != nil {
		return err
	}
	data, err := a.stored.read(ctx, design.SidecarPath)
	if unusable(err) {
		return err
	}
	why := "is missing or damaged"
	if err == nil {
		sidecar, err := design.ParseSidecar(data, a.stored.manifest)
		if err == nil {
			a.base = design.Baseline{Sidecar: sidecar, Version: version}
			return nil
		}
		why = err.Error()
	}
	catalog, err := a.stored.read(ctx, design.CatalogPath)
	if unusable(err) {
		return err
	}
	if len(a.syncs) > 0 || len(a.stored.manifest.Files) > 1 {
		a.base = design.Salvage(version, a.stored.manifest, catalog, data)
		a.warn(WarnBadSidecar, "%s of version %d %s, so every preview is compared with that version's screenshots", design.SidecarPath, version, why)
	}
	return nil
}

// moved reports whether another sync has come between the anchor and now.
func (a *anchor) moved(ctx context.Context, remote *Remote) (bool, error) {
	if a.project.ID == "" {
		return false, nil
	}
	now, err := locate(ctx, remote)
	return err == nil && (now.project.Head != a.project.Head || now.latest().Number != a.latest().Number), err
}
