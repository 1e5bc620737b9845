package backup

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/assets"
)

// Saved describes a backup's file.
type Saved struct {
	Path   string          `json:"path"`
	Size   int64           `json:"size"`
	Digest artifact.Digest `json:"sha256"`
	Taken  time.Time       `json:"taken_at"`
}

// Save writes the backup that fetch gives to a new file, which only its owner
// can read. The file appears once the backup is known to be whole, or not at all.
func Save(path string, fetch func() (io.ReadCloser, error)) (saved Saved, err error) {
	if saved.Path, err = filepath.Abs(path); err != nil {
		return saved, err
	}
	if _, err := os.Lstat(path); err == nil {
		return saved, unwritable(path, fs.ErrExist)
	}
	root, err := os.OpenRoot(filepath.Dir(saved.Path))
	if err != nil {
		return saved, unwritable(path, err)
	}
	defer root.Close()
	partial := ".offprint-" + artifact.NewID() + ".part"
	file, err := root.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return saved, unwritable(path, err)
	}
	defer func() { _ = root.Remove(partial) }() // it may have been renamed
	defer file.Close()
	body, err := fetch()
	if err != nil {
		return saved, err
	}
	defer body.Close()
	sum := sha256.New()
	header, err := verify(io.TeeReader(body, io.MultiWriter(file, sum)))
	if _, local := errors.AsType[*fs.PathError](err); local {
		return saved, unwritable(path, err)
	} else if artifact.Is(err, artifact.CodeInvalid) {
		return saved, artifact.Errorf(artifact.CodeFailed, "what the server sent is not whole: %w", err).
			WithHint("Nothing was written. Try again. If it keeps failing, the server's log has the cause.")
	} else if err != nil {
		return saved, err
	}
	saved.Taken, saved.Digest = header.Taken, artifact.Digest(sum.Sum(nil))
	saved.Size, err = file.Seek(0, io.SeekCurrent)
	if err = cmp.Or(err, file.Sync(), file.Close()); err == nil {
		err = assets.Claim(root, partial, filepath.Base(saved.Path))
	}
	if err != nil {
		return saved, unwritable(path, err)
	}
	if folder, err := root.Open("."); err == nil {
		_ = cmp.Or(folder.Sync(), folder.Close()) // not every system can sync a folder
	}
	return saved, nil
}

func verify(in io.Reader) (Header, error) {
	r, err := NewReader(in)
	for err == nil {
		if _, err = r.Next(); errors.Is(err, io.EOF) {
			return r.Header, nil
		}
	}
	return Header{}, err
}

func unwritable(path string, err error) error {
	if errors.Is(err, fs.ErrExist) {
		return artifact.Errorf(artifact.CodeInvalid, "%q already exists", path).WithHint("A backup replaces nothing. Give a new name.")
	}
	return artifact.Errorf(artifact.CodeFailed, "cannot write %q: %w", path, err).
		WithHint("Give a file in a folder that you can write to, and that has room.")
}
