package pin

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"syscall"

	"github.com/offprint-dev/offprint/artifact"
)

// File is a file as it was when it was found.
type File struct {
	Path string // as it was asked for
	Real string // with symlinks followed
	Info fs.FileInfo

	dir *dir
}

// Read returns the whole file, in buf if that is large enough. It fails if the file is no longer the one that was pinned.
func (f *File) Read(buf []byte) ([]byte, error) {
	size := int(f.Info.Size())
	// Asking for one byte more notices a file that has grown, at no further call.
	data, err := f.read(slices.Grow(buf[:0], size+1)[:size+1], size)
	if err == nil && len(data) != size {
		return nil, f.changed("rewritten")
	}
	return data, err
}

// Head returns up to the first n bytes.
func (f *File) Head(n int) ([]byte, error) {
	n = int(min(int64(n), f.Info.Size()))
	return f.read(make([]byte, n), n)
}

// ReadExact is Read for a file whose digest has been approved: it returns those bytes or none.
func (f *File) ReadExact(buf []byte, digest artifact.Digest) ([]byte, error) {
	data, err := f.Read(buf)
	if err == nil && artifact.Sum(data) != digest {
		return nil, f.changed("rewritten")
	}
	return data, err
}

func (f *File) read(buf []byte, atLeast int) ([]byte, error) {
	// Without O_NONBLOCK, a FIFO put in the file's place would hang the open.
	file, err := f.dir.root.OpenFile(f.Info.Name(), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		if changed := f.verify(); changed != nil {
			return nil, changed
		}
		return nil, unreadable(f.Path, err)
	}
	defer file.Close()
	if err := f.compare(file.Stat()); err != nil {
		return nil, err
	}
	n, err := io.ReadAtLeast(file, buf, atLeast)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, f.changed("rewritten")
	} else if err != nil {
		return nil, unreadable(f.Path, err)
	}
	return buf[:n], nil
}

// Verify fails if any of the files has been moved, replaced or rewritten since it was pinned.
func Verify(files []*File) error {
	checked := map[*dir]bool{}
	for _, f := range files {
		if !checked[f.dir] {
			if now, err := os.Stat(f.dir.real); err != nil || !os.SameFile(now, f.dir.info) {
				return f.changed("moved")
			}
			checked[f.dir] = true
		}
		if err := f.verify(); err != nil {
			return err
		}
	}
	return nil
}

func (f *File) verify() error {
	if f.Path != f.Real {
		if err := f.compare(os.Stat(f.Path)); err != nil {
			return err
		}
	}
	return f.compare(f.dir.root.Lstat(f.Info.Name()))
}

func (f *File) compare(now fs.FileInfo, err error) error {
	switch {
	case err != nil:
		return f.changed("moved or deleted")
	case !os.SameFile(now, f.Info) || !now.Mode().IsRegular():
		return f.changed("replaced")
	case now.Size() != f.Info.Size() || !now.ModTime().Equal(f.Info.ModTime()) || changeTime(now) != changeTime(f.Info):
		return f.changed("rewritten")
	}
	return nil
}

func (f *File) changed(how string) error {
	return artifact.Errorf(artifact.CodeFileChanged, "%q was %s after it was checked", f.Path, how).
		WithHint("Nothing was published. Publish again once nothing is writing to it.")
}

// HardLinked reports whether the file has another name, which could be anywhere on its disk.
func (f *File) HardLinked() bool { return links(f) > 1 }
