package publish

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/offprint-dev/offprint/artifact"
)

// Bases remembers, for one server, which artifact each local path belongs to
// and which version its files were made from. It keeps one file a local folder.
type Bases struct{ dir string }

// OpenBases returns the bases kept under dir for the server with that stable key.
func OpenBases(dir, server string) *Bases {
	return &Bases{filepath.Join(dir, artifact.DeriveID(server))}
}

func (b *Bases) file(folder string) string {
	return filepath.Join(b.dir, artifact.DeriveID(folder)+".json")
}

// Lookup returns the artifact that a path was last published to or pulled from. The path need not exist any more.
func (b *Bases) Lookup(path string) (artifactID string, ok bool) {
	target, err := realPath(path)
	if err != nil {
		parent, err := realPath(filepath.Dir(filepath.Clean(path)))
		if err != nil {
			return "", false
		}
		target = filepath.Join(parent, filepath.Base(path))
	}
	for _, at := range []place{{folder: target, name: wholeFolder}, {folder: filepath.Dir(target), name: filepath.Base(target)}} {
		if state, err := b.read(at.folder); err == nil && state.Targets[at.name] != "" {
			return state.Targets[at.name], true
		}
	}
	return "", false
}

// Forget drops all that is remembered about an artifact.
func (b *Bases) Forget(artifactID string) error {
	entries, err := os.ReadDir(b.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".json" {
			continue
		}
		state, err := readState(filepath.Join(b.dir, entry.Name()), "")
		if err != nil || !slices.ContainsFunc(state.Links, func(l *link) bool { return l.Base.Artifact == artifactID }) {
			continue
		}
		err = b.update(context.Background(), string(state.Folder), func(state *folderState) error {
			state.forget(artifactID)
			return state.save()
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// folderState is what is remembered about one folder and the pages directly in it.
type folderState struct {
	Folder []byte `json:"folder"` // bytes, as a path need not be UTF-8
	// Targets gives the artifact that publishing a name updates. A name is a page's, or wholeFolder.
	Targets   map[string]string    `json:"targets"`
	Creating  map[string]*creation `json:"creating"`
	Links     []*link              `json:"links"`
	Conflicts []conflict           `json:"conflicts,omitempty"`

	file string
}

func (b *Bases) read(folder string) (*folderState, error) { return readState(b.file(folder), folder) }

func readState(file, folder string) (*folderState, error) {
	state := &folderState{Folder: []byte(folder), Targets: map[string]string{}, Creating: map[string]*creation{}, file: file}
	data, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return state, nil
	}
	// With no fsync, a power cut can leave a new file empty. That is as if it had not been written.
	if err == nil && len(data) > 0 {
		err = json.Unmarshal(data, state)
	}
	if err != nil {
		return nil, artifact.Errorf(artifact.CodeCorrupt, "cannot read what is remembered about %q: %w", folder, err).
			WithHint("Delete %q, then pull the artifact into the folder again.", file)
	}
	return state, nil
}

// update runs change while no other command can publish from or pull into the folder.
func (b *Bases) update(ctx context.Context, folder string, change func(*folderState) error) error {
	if err := os.MkdirAll(b.dir, 0o700); err != nil {
		return err
	}
	lock := flock.New(b.file(folder) + ".lock")
	if _, err := lock.TryLockContext(ctx, 2*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()
	state, err := b.read(folder)
	if err != nil {
		return err
	}
	return change(state)
}

// save needs the folder's lock.
func (s *folderState) save() error {
	data, err := json.Marshal(s)
	if err == nil {
		err = os.WriteFile(s.file+".new", data, 0o600)
	}
	if err == nil {
		err = os.Rename(s.file+".new", s.file)
	}
	if err != nil {
		return artifact.Errorf(artifact.CodeFailed, "cannot remember the version of %q: %w", s.Folder, err)
	}
	return nil
}

func (s *folderState) forget(id string) {
	maps.DeleteFunc(s.Targets, func(_, target string) bool { return target == id })
	s.Links = slices.DeleteFunc(s.Links, func(l *link) bool { return l.Base.Artifact == id })
	s.Conflicts = slices.DeleteFunc(s.Conflicts, func(c conflict) bool { return c.Artifact == id })
}
