package publish

import (
	"context"
	"os"
	"slices"
	"sync"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/artifact/render"
	"github.com/offprint-dev/offprint/artifact/scope"
	"github.com/offprint-dev/offprint/client"
)

// PullOptions says what to pull, and where.
type PullOptions struct {
	Artifact string
	Dir      string
	Version  int  // 0: the latest
	Dotfiles bool // also write paths with a part that starts with a dot
	// Scope confines an agent's pull. Files with denied names are skipped.
	Scope *scope.Scope
}

// Pulled is what a pull did. Its lists hold paths from Dir.
type Pulled struct {
	ID        string             `json:"id"`
	Version   int                `json:"version"`
	Dir       string             `json:"dir"`
	Written   []string           `json:"written"`
	Merged    []string           `json:"merged"`
	Removed   []string           `json:"removed"`
	Conflicts []string           `json:"conflicts"`
	Skipped   []string           `json:"skipped"`
	Warnings  []artifact.Warning `json:"warnings"`
}

// puller merges one version into one folder.
type puller struct {
	PullOptions
	client *client.Client
	about  api.Artifact
	remote api.Snapshot
	bytes  map[artifact.Digest][]byte // of the remote files that are needed
	disk   *disk
	link   *link // as it was before this pull; never nil
	base   api.Snapshot
	// originals are the base's files that a merge may need, fetched together when the first is.
	originals map[artifact.Digest][]byte
	foreseen  foresight

	writes    []write
	conflicts []conflict
	result    Pulled
}

// Pull merges a version into a folder, keeping every local edit, and makes it
// the base of the folder and of its page. If edits overlap, it returns both the
// result and an error with artifact.CodeConflict.
func Pull(ctx context.Context, c *client.Client, b *Bases, o PullOptions) (*Pulled, error) {
	var err error
	if o.Scope != nil {
		if o.Dir, err = o.Scope.Path(o.Dir); err != nil {
			return nil, err
		}
	}
	p := &puller{PullOptions: o, client: c}
	if err := p.fetchManifest(ctx, b); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(o.Dir, 0o777); err != nil {
		return nil, artifact.Errorf(artifact.CodeFailed, "cannot pull into %q: %w", o.Dir, err).WithHint("Give a folder, which need not exist yet.")
	}
	if p.disk, err = openDisk(o.Dir, o.Scope); err != nil {
		return nil, err
	}
	defer p.disk.root.Close()
	p.result = Pulled{
		ID: o.Artifact, Version: p.remote.Number, Dir: p.disk.path, Written: []string{}, Merged: []string{},
		Removed: []string{}, Conflicts: []string{}, Skipped: []string{}, Warnings: []artifact.Warning{},
	}
	if err := b.update(ctx, p.disk.path, func(state *folderState) error { return p.run(ctx, state) }); err != nil {
		return nil, err
	}
	return &p.result, conflictError(p.disk.path, p.conflicts)
}

func (p *puller) at(version int) api.VersionInput {
	return api.VersionInput{Target: api.Target{Artifact: p.Artifact}, Version: version}
}

func (p *puller) fetchManifest(ctx context.Context, b *Bases) (err error) {
	// Asking both at once saves a round trip, unless a version comes between the answers.
	var early sync.WaitGroup
	p.foresee(ctx, b, &early)
	early.Go(func() {
		if s, err := client.Call(ctx, p.client, api.GetVersion, p.at(p.Version)); err == nil {
			p.remote = s
		}
	})
	p.about, err = client.Call(ctx, p.client, api.GetArtifact, p.at(p.Version))
	if early.Wait(); err != nil {
		return err
	}
	p.remote, err = p.snapshot(ctx, p.about.Version)
	return err
}

// snapshot gets a version. The server has checked its paths, but it is not the server's disk.
func (p *puller) snapshot(ctx context.Context, version int) (s api.Snapshot, err error) {
	if s = p.remote; s.Number != version {
		s = p.foreseen.base
	}
	if s.Number != version {
		if s, err = client.Call(ctx, p.client, api.GetVersion, p.at(version)); err != nil {
			return s, err
		}
	}
	if s.Manifest == nil {
		return s, artifact.Errorf(artifact.CodeCorrupt, "the server gave version %d without its files", version)
	}
	return s, s.Manifest.Check(p.about.Kind)
}

func (p *puller) run(ctx context.Context, state *folderState) error {
	if err := state.checkConflicts(func(conflict) bool { return true }); err != nil {
		return err
	}
	if p.link = state.linkForPull(p.Artifact, p.remote.Manifest.Entry); p.link == nil {
		p.link = &link{}
	}
	if err := p.findBase(ctx); err != nil {
		return err
	}
	if err := p.decide(ctx); err != nil {
		return err
	}
	// If the writing stops half way, its markers are known and the base has not moved.
	state.Conflicts = p.conflicts
	if err := state.save(); err != nil {
		return err
	}
	if err := p.disk.apply(p.writes); err != nil {
		return err
	}
	state.adopt(p.newLink(state))
	return state.save()
}

// findBase settles the version that the local files were made from; its manifest is empty if there is none.
func (p *puller) findBase(ctx context.Context) error {
	p.base = api.Snapshot{Manifest: &artifact.Manifest{}}
	known := p.link.Base
	// A publish whose answer was lost is a later base than the remembered one.
	for n := min(p.about.Head, known.Version+len(p.link.Attempts)); n >= max(1, known.Version); n-- {
		s, err := p.snapshot(ctx, n)
		if outOfReach(err) {
			if n != known.Version || p.link.Files == nil {
				continue
			}
			s, err = api.Snapshot{Version: artifact.Version{Number: n, Digest: known.Digest}, Manifest: &artifact.Manifest{Files: p.link.Files}}, nil
		}
		if err != nil {
			return err
		}
		if s.Digest == known.Digest && n == known.Version || slices.Contains(p.link.Attempts, s.Digest) {
			// A folder that has lost every file was emptied to start again, not edited.
			if slices.ContainsFunc(s.Manifest.Files, func(f artifact.File) bool { return p.disk.exists(f.Path) }) {
				p.base = s
				return nil
			}
			break
		}
	}
	p.link = &link{Names: p.link.Names}
	return nil
}

// outOfReach reports whether an earlier version is closed to the caller, or has been removed.
func outOfReach(err error) bool {
	return artifact.Is(err, artifact.CodeForbidden) || artifact.Is(err, artifact.CodeNotFound)
}

// names lists what the version becomes the base of. A pull that only catches a
// path up leaves the folder, or the page, to any other artifact that it is published as.
func (p *puller) names(state *folderState) []string {
	names := slices.Clone(p.link.Names)
	for _, name := range []string{wholeFolder, p.remote.Manifest.Entry} {
		taken := len(p.link.Names) > 0 && state.Targets[name] != "" && state.Targets[name] != p.Artifact
		if name != "" && !taken && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// newLink describes the folder once the version is merged into it.
func (p *puller) newLink(state *folderState) *link {
	m := p.remote.Manifest
	l := &link{
		Names: p.names(state),
		Base:  artifact.Base{Artifact: p.Artifact, Version: p.remote.Number, Digest: p.remote.Digest},
		Slug:  p.about.Name, Held: p.link.Held.with(m.Files), Sources: map[string]origin{}, Vendored: p.link.Vendored,
		Pulled: &pulled{Stamp: artifact.NewID(), Vendor: p.link.Vendored},
		Design: m.Design, Project: p.about.Kind == artifact.KindDesign,
	}
	l.Files = m.Files

	refs, own := map[string][]render.Ref{}, ""
	for _, f := range m.Files {
		if artifact.MayRefer(f.Type) && !p.skips(f.Path) {
			info := inspect(f, p.bytes[f.Digest]).info
			if refs[f.Path] = info.Refs; f.Path == m.Entry {
				own = info.Title
			}
		}
	}
	if m.Title != defaultTitle(own, m.Entry, p.disk.path) {
		l.Pulled.Title = m.Title
	}
	if m.Entry != artifact.FolderPage(m.Files, "") {
		l.Pulled.Entry = m.Entry
	}
	found := embedded(m, refs)
	for _, f := range m.Files {
		if p.skips(f.Path) {
			l.Pulled.Skipped = append(l.Pulled.Skipped, f)
			continue
		}
		if file, ok := p.link.Sources[f.Path]; ok {
			l.Sources[f.Path] = file
		} else if isDotPath(f.Path) {
			file := absolute(p.disk.path, f.Path)
			l.Sources[f.Path] = origin{Path: file, Real: file}
		}
		if !found[f.Path] || l.Sources[f.Path].Real != "" || hiddenByName(f.Path, false) != "" || f.Path == m.Entry && l.Pulled.Entry != "" {
			l.Pulled.Kept = append(l.Pulled.Kept, f)
		}
	}
	return l
}
