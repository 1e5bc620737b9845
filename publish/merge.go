package publish

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/artifact/pin"
	"github.com/offprint-dev/offprint/internal/textdiff"
)

// skips reports whether a published file has no local copy and gets none.
func (p *puller) skips(published string) bool {
	return isDotPath(published) && !p.Dotfiles && p.link.Sources[published].Real == "" || p.denies(published)
}

func (p *puller) denies(published string) bool {
	return p.Scope != nil && p.Scope.Name(cmp.Or(p.link.Sources[published].Real, absolute(p.disk.path, published))) != nil
}

// local returns the file that a published path was made from, and whether this pull may write to it.
func (p *puller) local(published string) (file string, writable bool) {
	source, ok := p.link.Sources[published]
	if !ok {
		return published, true
	}
	rel, inside := pin.Under(p.disk.path, source.Real)
	if !inside {
		return source.Real, false
	}
	return rel, artifact.CheckPath(rel) == nil && (p.Dotfiles || source.Named || !isDotPath(rel)) && (rel == published || !p.shared(published, rel))
}

// shared reports whether another published path has the same local file, and so could be changed along with it.
func (p *puller) shared(published, rel string) bool {
	for other, source := range p.link.Sources {
		if other != published && source.Real == p.link.Sources[published].Real {
			return true
		}
	}
	_, inRemote := p.remote.Manifest.Find(rel)
	return inRemote
}

// changes lists what the remote did to the files that the folder was given.
func (p *puller) changes() []artifact.Change {
	entry, unwritten := p.remote.Manifest.Entry, p.link.Pulled.value().Skipped
	given := slices.DeleteFunc(slices.Clone(p.base.Manifest.Files), func(f artifact.File) bool {
		// A version cannot do without its page, so deleting that is no edit.
		return f.Path == entry && !p.disk.exists(entry) || slices.Contains(unwritten, f)
	})
	p.base.Manifest = &artifact.Manifest{Files: given}
	return slices.DeleteFunc(artifact.Changes(given, p.remote.Manifest.Files), func(c artifact.Change) bool { return p.skips(c.Path) })
}

// decide works out every write, and makes none.
func (p *puller) decide(ctx context.Context) (err error) {
	changes := p.changes()
	var present []string
	var needed []artifact.File
	for _, f := range p.remote.Manifest.Files {
		if p.skips(f.Path) {
			p.result.Skipped = append(p.result.Skipped, f.Path)
			why := "a path that starts with a dot can configure your tools; add --dotfiles to write it"
			if p.denies(f.Path) {
				why = "it is " + reasonDenied
			}
			p.result.Warnings = append(p.result.Warnings, artifact.Warning{Code: WarnLeftOut, File: f.Path, Message: "not written, as " + why})
			continue
		}
		present = append(present, f.Path)
		if artifact.MayRefer(f.Type) || slices.ContainsFunc(changes, func(c artifact.Change) bool { return c.Path == f.Path }) {
			needed = append(needed, f)
		}
	}
	if err := p.disk.checkNames(present); err != nil {
		return err
	}
	arrived := p.foreseen.files(p.remote.Manifest)
	needed = slices.DeleteFunc(needed, func(f artifact.File) bool { return arrived[f.Digest] != nil })
	if p.bytes, err = Download(ctx, p.client, p.at(p.remote.Number), needed); err != nil {
		return err
	}
	maps.Copy(p.bytes, arrived)
	// Removals go first, as they may make room for a file or a folder.
	for _, c := range changes {
		if c.Status == artifact.Removed && err == nil {
			err = p.remove(c.Path)
		}
	}
	for _, c := range changes {
		if c.Status != artifact.Removed && err == nil {
			err = p.update(ctx, c.Path)
		}
	}
	return err
}

func (p *puller) remove(published string) error {
	file, writable := p.local(published)
	// A dot-path is often local settings, which outlive their place in a version.
	if !writable || isDotPath(file) && !p.Dotfiles {
		return nil
	}
	have, err := p.disk.look(file)
	if err != nil || have.info == nil {
		return err
	}
	if base, _ := p.base.Manifest.Find(published); have.is(base) {
		p.disk.doomed[file] = have.info
		p.result.Removed = append(p.result.Removed, file)
		return nil
	}
	p.result.Warnings = append(p.result.Warnings, artifact.Warning{
		Code: WarnKeptLocally, File: file,
		Message: fmt.Sprintf("version %d has no %q, but you edited it, so it stays; delete it if it should go", p.remote.Number, file),
	})
	return nil
}

func (p *puller) update(ctx context.Context, published string) error {
	remote, _ := p.remote.Manifest.Find(published)
	base, inBase := p.base.Manifest.Find(published)
	inBase = inBase && base.Path == published
	file, writable := p.local(published)
	if !writable {
		if p.has(absolute(p.disk.path, file), remote) || p.follows(file, remote) {
			return nil
		}
		return p.saveBeside(file, remote)
	}
	have, err := p.disk.look(file)
	theirs := p.bytes[remote.Digest]
	switch {
	case err != nil:
		return err
	case have.is(remote):
		return nil
	case have.info == nil && !inBase, inBase && have.is(base):
		p.writes = append(p.writes, write{file, theirs, have.info})
		p.result.Written = append(p.result.Written, file)
		return nil
	case !inBase && remote.Size == 0:
		// This would merge without a word, and the next publish would send a file that was never part of the version.
		return p.saveBeside(file, remote)
	case have.data == nil || !mergeable(remote, have.data) || !mergeable(remote, theirs):
		return p.saveBeside(file, remote)
	}
	var original []byte
	if inBase {
		original, err = p.original(ctx, base)
		if outOfReach(err) { // there is nothing to merge from
			return p.saveBeside(file, remote)
		}
		if err != nil {
			return err
		}
	}
	merged, overlaps := textdiff.Merge(original, have.data, theirs, localLabel, remoteLabel(p.remote.Number))
	p.writes = append(p.writes, write{file, merged, have.info})
	if overlaps > 0 {
		p.addConflict(file, "")
	} else {
		p.result.Merged = append(p.result.Merged, file)
	}
	return nil
}

// original returns a file of the base. One request brings all the text that the remote changed, where one a file would be a round trip each.
func (p *puller) original(ctx context.Context, f artifact.File) (_ []byte, err error) {
	if p.originals[f.Digest] == nil {
		changed := slices.DeleteFunc(slices.Clone(p.base.Manifest.Files), func(old artifact.File) bool {
			now, kept := p.remote.Manifest.Find(old.Path)
			return old != f && (!kept || now.Digest == old.Digest || !artifact.IsText(now.Type))
		})
		p.originals, err = Download(ctx, p.client, p.at(p.base.Number), changed)
	}
	return p.originals[f.Digest], err
}

// has reports whether a file that this pull may not write is the remote one already.
func (p *puller) has(file string, remote artifact.File) bool {
	if p.Scope.Check(file) != nil {
		return false
	}
	data, ok := readRegular(file)
	return ok && artifact.Sum(data) == remote.Digest
}

// follows reports whether the local file is itself published with the same content, as a symlink's target is.
func (p *puller) follows(file string, remote artifact.File) bool {
	target, ok := p.remote.Manifest.Find(file)
	return ok && target.Path != remote.Path && target.Digest == remote.Digest
}

func mergeable(f artifact.File, data []byte) bool {
	return artifact.IsText(f.Type) && textdiff.IsText(data)
}

// saveBeside leaves the local file alone, and puts the remote one under a free name.
func (p *puller) saveBeside(file string, remote artifact.File) error {
	for nth := 1; ; nth++ {
		side := sideName(remote.Path, p.remote.Number, nth)
		have, err := p.disk.look(side)
		if err != nil {
			return err
		}
		if have.info == nil && !holds(p.remote.Manifest, side) && !slices.ContainsFunc(p.writes, func(w write) bool { return w.file == side }) {
			p.writes = append(p.writes, write{side, p.bytes[remote.Digest], nil})
			p.addConflict(file, side)
			return nil
		}
	}
}

func (p *puller) addConflict(file, side string) {
	p.conflicts = append(p.conflicts, conflict{p.Artifact, p.remote.Number, file, side})
	p.result.Conflicts = append(p.result.Conflicts, file)
}
