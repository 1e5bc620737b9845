//go:build unix

package pin_test

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/artifact/pin"
)

// pinned makes d/a in the working folder, and pins it through a link.
func pinned(t *testing.T) *pin.File {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	t.Chdir(root)
	err = errors.Join(err, os.Mkdir("d", 0o755), os.WriteFile("d/a", []byte("one"), 0o644), os.WriteFile("b", []byte("one"), 0o644), os.Symlink("d/a", "link"))
	set := pin.NewSet(root)
	t.Cleanup(func() { _ = set.Close() })
	f, findErr := set.Find(filepath.Join(root, "link"))
	if err = errors.Join(err, findErr); err != nil {
		t.Fatal(err)
	}
	return f
}

func TestChangesAreNoticed(t *testing.T) {
	for name, c := range map[string]struct {
		change     func() error
		stillReads bool // the pinned file itself is intact
	}{
		"moved":        {func() error { return os.Rename("d/a", "c") }, false},
		"replaced":     {func() error { return os.Rename("b", "d/a") }, false},
		"grown":        {func() error { return os.WriteFile("d/a", []byte("one more"), 0o644) }, false},
		"made a FIFO":  {func() error { return errors.Join(os.Remove("d/a"), syscall.Mkfifo("d/a", 0o600)) }, false},
		"folder moved": {func() error { return os.Rename("d", "e") }, true},
		"link turned":  {func() error { return errors.Join(os.Remove("link"), os.Symlink("b", "link")) }, true},
	} {
		t.Run(name, func(t *testing.T) {
			f := pinned(t)
			if err := errors.Join(pin.Verify([]*pin.File{f}), c.change()); err != nil {
				t.Fatal(err)
			}
			if err := pin.Verify([]*pin.File{f}); !artifact.Is(err, artifact.CodeFileChanged) {
				t.Errorf("Verify: %v", err)
			}
			if _, err := f.Read(nil); artifact.Is(err, artifact.CodeFileChanged) == c.stillReads {
				t.Errorf("Read: %v", err)
			}
		})
	}
}

func TestReadExactGivesOnlyTheApprovedBytes(t *testing.T) {
	f := pinned(t)
	if data, err := f.ReadExact(nil, artifact.Sum([]byte("one"))); string(data) != "one" {
		t.Errorf("got %q, %v", data, err)
	}
	if data, err := f.ReadExact(nil, artifact.Sum([]byte("two"))); data != nil || !artifact.Is(err, artifact.CodeFileChanged) {
		t.Errorf("got %q, %v", data, err)
	}
}
