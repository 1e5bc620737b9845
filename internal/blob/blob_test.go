package blob_test

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/offprint-dev/offprint/internal/blob"
)

func TestDisk(t *testing.T) {
	dir := t.TempDir()
	disk, err := blob.OpenDisk(dir)
	if err != nil {
		t.Fatal(err)
	}
	conform(t, disk)
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

// conform is what every Store must pass. It leaves the store empty.
func conform(t *testing.T, s blob.Store) {
	t.Helper()
	ctx := t.Context()
	data := make([]byte, 3<<20+17)
	_, _ = rand.NewChaCha8([32]byte{1}).Read(data)
	if err := s.Put(ctx, "whole", bytes.NewReader(data), int64(len(data))); err != nil {
		t.Fatal(err)
	}
	broken := errors.New("broken")
	if err := s.Put(ctx, "broken", io.MultiReader(strings.NewReader("abc"), iotest.ErrReader(broken)), 9); !errors.Is(err, broken) {
		t.Errorf("a failing reader gave %v", err)
	}
	if err := s.Put(ctx, "short", strings.NewReader("abc"), 9); err == nil {
		t.Error("a short reader was accepted")
	}
	r, err := s.Open(ctx, "whole", 1000, 2<<20)
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	if got, err := io.ReadAll(r); err != nil || !bytes.Equal(got, data[1000:1000+2<<20]) {
		t.Errorf("a range gave %d other bytes, %v", len(got), err)
	}
	var listed []blob.Object
	for object, err := range s.List(ctx) {
		if err != nil {
			t.Fatal(err)
		}
		listed = append(listed, object)
	}
	if len(listed) != 1 || listed[0].Name != "whole" || listed[0].Size != int64(len(data)) {
		t.Errorf("listed %+v", listed)
	}
	if err := errors.Join(s.Delete(ctx, "whole"), s.Delete(ctx, "whole")); err != nil {
		t.Error(err)
	}
	if _, err := s.Open(ctx, "whole", 0, 1); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a deleted object gave %v", err)
	}
}
