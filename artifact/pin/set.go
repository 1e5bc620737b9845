// Package pin finds files without leaving the folders that it is given, notes
// the identity of each, and proves that the bytes read later are those of that file.
package pin

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/offprint-dev/offprint/artifact"
)

// ErrOutside is the cause when a path, as written, is under none of a Set's roots.
var ErrOutside = errors.New("is outside the working folder and the published one")

// Set is the files pinned under some roots. Finding files is not safe for concurrent use; reading them is.
type Set struct {
	roots []string
	dirs  map[string]*dir // by the path asked for
}

// dir is an open folder, so that a file in it is reached in one step.
type dir struct {
	root  *os.Root
	real  string
	info  fs.FileInfo
	inUse bool
}

// NewSet returns a Set confined to the roots, which are absolute and free of
// symlinks. A symlink has to stay within the first root that it lies in, or one before.
func NewSet(roots ...string) *Set { return &Set{roots: roots, dirs: map[string]*dir{}} }

// Close releases the open folders.
func (s *Set) Close() error {
	var err error
	for _, d := range s.dirs {
		err = errors.Join(err, d.root.Close())
	}
	return err
}

// Under returns the slash-separated path from folder to path, both clean and absolute, if path is folder or is inside it.
func Under(folder, path string) (rel string, ok bool) {
	if path == folder {
		return ".", true
	}
	rel, ok = strings.CutPrefix(path, strings.TrimSuffix(folder, string(filepath.Separator))+string(filepath.Separator))
	return filepath.ToSlash(rel), ok
}

// Rel returns the path from the first root that holds path, and that root's index; or -1.
func (s *Set) Rel(path string) (rel string, root int) {
	for i, root := range s.roots {
		if rel, ok := Under(root, path); ok {
			return rel, i
		}
	}
	return "", -1
}

// resolve follows the symlinks in path, and refuses one that leaves its root.
func (s *Set) resolve(path string) (string, error) {
	_, from := s.Rel(path)
	if from < 0 {
		return "", artifact.Errorf(artifact.CodeUnsafePath, "%q %w", path, ErrOutside).
			WithHint("Copy it into the published folder, or run the command from a folder that holds it.")
	}
	if path == s.roots[from] {
		return path, nil
	}
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		if !errors.Is(err, fs.ErrPermission) {
			err = fs.ErrNotExist // also a loop of links, or a file where a folder should be
		}
		return "", &fs.PathError{Op: "open", Path: path, Err: err}
	}
	if _, to := s.Rel(target); to < 0 || to > from {
		return "", artifact.Errorf(artifact.CodeUnsafePath, "%q is a symlink that leaves %q: it leads to %q", path, s.roots[from], target).
			WithHint("Replace the link with a copy, or leave it out with --exclude.")
	}
	return target, nil
}

func (s *Set) dir(path string) (*dir, error) {
	if d, ok := s.dirs[path]; ok {
		return d, nil
	}
	target, err := s.resolve(path)
	if err != nil {
		return nil, err
	}
	rel, i := s.Rel(target)
	d := &dir{real: target}
	if path == s.roots[i] {
		d.inUse = true
		d.root, err = os.OpenRoot(path)
	} else {
		var top *dir
		if top, err = s.dir(s.roots[i]); err == nil {
			// The final "/." fails on anything but a folder, where opening a FIFO would wait.
			d.root, err = top.root.OpenRoot(rel + "/.")
		}
	}
	if errors.Is(err, syscall.ENOTDIR) {
		err = fs.ErrNotExist
	}
	if err != nil {
		return nil, unreadable(path, err)
	}
	if d.info, err = d.root.Stat("."); err != nil {
		return nil, errors.Join(err, d.root.Close())
	}
	s.dirs[path] = d
	return d, nil
}

// Entry is a name in a folder, not yet followed or opened.
type Entry struct {
	fs.FileInfo
	Path string
	dir  *dir
}

// List calls each for the entries of a folder, in no order, until it fails.
func (s *Set) List(path string, each func(Entry) error) error {
	d, err := s.dir(path)
	if err != nil {
		return err
	}
	defer func() {
		if !d.inUse { // a tree of empty folders must not use up the descriptors
			delete(s.dirs, path)
			_ = d.root.Close()
		}
	}()
	f, err := d.root.Open(".")
	if err != nil {
		return unreadable(path, err)
	}
	defer f.Close()
	prefix := strings.TrimSuffix(path, string(filepath.Separator)) + string(filepath.Separator)
	for {
		infos, err := f.Readdir(512)
		for _, info := range infos {
			if err := each(Entry{info, prefix + info.Name(), d}); err != nil {
				return err
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return unreadable(path, err)
		}
	}
}

// Find pins what is at path, following symlinks within the root.
func (s *Set) Find(path string) (*File, error) {
	if _, root := s.Rel(filepath.Dir(path)); root < 0 {
		if _, err := s.resolve(path); err != nil {
			return nil, err
		}
		return s.find(path, ".", path)
	}
	return s.find(filepath.Dir(path), filepath.Base(path), path)
}

func (s *Set) find(folder, name, path string) (*File, error) {
	d, err := s.dir(folder)
	if err != nil {
		return nil, err
	}
	info, err := d.root.Lstat(name)
	if errors.Is(err, syscall.ENAMETOOLONG) || errors.Is(err, syscall.EINVAL) {
		err = fs.ErrNotExist
	}
	if err != nil {
		return nil, unreadable(path, err)
	}
	return s.Pin(Entry{info, path, d})
}

// Pin notes the identity of an entry, or of what it links to. That may be a
// folder, but not a device, socket or FIFO.
func (s *Set) Pin(e Entry) (*File, error) {
	switch mode := e.Mode(); {
	case mode&fs.ModeSymlink != 0:
		target, err := s.resolve(e.Path)
		if err != nil {
			return nil, err
		}
		f, err := s.Find(target)
		if err == nil {
			f.Path = e.Path
		}
		return f, err
	case !mode.IsRegular() && !mode.IsDir():
		return nil, artifact.Errorf(artifact.CodeInvalid, "%q is %s, not a regular file", e.Path, describe(mode)).
			WithHint("Remove it, or leave it out with --exclude.")
	}
	e.dir.inUse = e.dir.inUse || !e.IsDir()
	return &File{Path: e.Path, Real: filepath.Join(e.dir.real, e.Name()), Info: e.FileInfo, dir: e.dir}, nil
}

func describe(mode fs.FileMode) string {
	switch {
	case mode&fs.ModeNamedPipe != 0:
		return "a FIFO"
	case mode&fs.ModeSocket != 0:
		return "a socket"
	}
	return "a device"
}

func unreadable(path string, err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	}
	return artifact.Errorf(artifact.CodeFailed, "cannot read %q: %w", path, err).
		WithHint("Check the path and its permissions.")
}
