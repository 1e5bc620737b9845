package publish

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/artifact/pin"
)

// wholeFolder is the name of a place that is a folder and not one page in it.
const wholeFolder = "."

// place is what is being published. Its paths are absolute and free of symlinks.
type place struct {
	work   string
	folder string // the published folder, or the page's
	name   string // the page's, or wholeFolder
}

func (p place) isFolder() bool { return p.name == wholeFolder }

// own is where a published path lies unless something puts it elsewhere.
func (p place) own(published string) string { return filepath.Join(p.folder, published) }

func absolute(from, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(from, path)
}

func realPath(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

func locate(workDir, path string) (place, error) {
	work, err := realPath(workDir)
	if err != nil {
		return place{}, artifact.Errorf(artifact.CodeFailed, "cannot find the working folder: %w", err)
	}
	given := absolute(work, path)
	target, err := filepath.EvalSymlinks(given)
	var info fs.FileInfo
	if err == nil {
		info, err = os.Stat(target)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return place{}, artifact.Errorf(artifact.CodeNotFound, "there is no file or folder %q", path).
			WithHint("Give the path of an HTML file, a Markdown file or a folder.")
	case err != nil:
		return place{}, artifact.Errorf(artifact.CodeFailed, "cannot read %q: %w", path, err)
	case info.IsDir():
		return place{work, target, wholeFolder}, nil
	case target != given:
		// The page's own link is held to the same rule as any other.
		folder, err := filepath.EvalSymlinks(filepath.Dir(given))
		if err != nil {
			return place{}, err
		}
		set := pin.NewSet(folder)
		if _, inWork := pin.Under(work, folder); inWork {
			set = pin.NewSet(work)
		}
		defer set.Close()
		if _, err := set.Find(filepath.Join(folder, filepath.Base(given))); err != nil {
			return place{}, err
		}
	}
	return place{work, filepath.Dir(target), filepath.Base(target)}, nil
}
