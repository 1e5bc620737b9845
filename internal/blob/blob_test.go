package blob_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/sync/errgroup"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/assert"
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
	listsPastOnePage(t, disk)
}

// conform is what every Store must pass. It leaves the store empty.
func conform(t *testing.T, s blob.Store) {
	t.Helper()
	ctx := t.Context()
	data := make([]byte, 5<<20+17)
	_, _ = rand.NewChaCha8([32]byte{1}).Read(data)
	if err := s.Put(ctx, "whole", iotest.HalfReader(bytes.NewReader(data)), int64(len(data))); err != nil {
		t.Fatal(err)
	}
	refusesBadReaders(t, s, data)
	size := int64(len(data))
	ranges := [][2]int64{{0, size}, {0, 0}, {7, 0}, {size - 1, 1}, {size - 5, 100}, {size, 1}, {size + 9, 9}}
	for random := rand.New(rand.NewPCG(1, 2)); len(ranges) < 15; {
		ranges = append(ranges, [2]int64{random.Int64N(size), random.Int64N(1 << 20)})
	}
	for _, r := range ranges {
		if got, err := read(t, s, "whole", r[0], r[1]); err != nil || !bytes.Equal(got, data[min(r[0], size):min(r[0]+r[1], size)]) {
			t.Errorf("the range %v gave %d other bytes, %v", r, len(got), err)
		}
	}
	var listed []blob.Object
	for object, err := range s.List(ctx) {
		if err != nil {
			t.Fatal(err)
		}
		listed = append(listed, object)
	}
	if len(listed) != 1 || listed[0].Name != "whole" || listed[0].Size != size || listed[0].Modified.IsZero() {
		t.Errorf("listed %+v", listed)
	}
	if err := errors.Join(s.Delete(ctx, "whole"), s.Delete(ctx, "whole")); err != nil {
		t.Error(err)
	}
	if _, err := s.Open(ctx, "whole", 0, 1); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a deleted object gave %v", err)
	}
	if err := s.Put(ctx, "empty", strings.NewReader(""), 0); err != nil {
		t.Error(err)
	}
	if got, err := read(t, s, "empty", 0, 0); len(got) > 0 || errors.Join(err, s.Delete(ctx, "empty")) != nil {
		t.Errorf("an empty object gave %q, %v", got, err)
	}
}

func refusesBadReaders(t *testing.T, s blob.Store, data []byte) {
	t.Helper()
	broken := artifact.Errorf(artifact.CodeFileChanged, "broken")
	for _, size := range []int{0, 3, len(data)} {
		failing := io.MultiReader(bytes.NewReader(data[:size]), iotest.ErrReader(broken))
		if err := s.Put(t.Context(), "broken", failing, int64(size)+1); err == nil || artifact.AsError(err) != broken {
			t.Errorf("a reader that fails after %d bytes gave %v", size, err)
		}
		if err := s.Put(t.Context(), "short", bytes.NewReader(data[:size]), int64(size)+1); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("a reader that ends after %d bytes gave %v", size, err)
		}
	}
}

func listsPastOnePage(t *testing.T, s blob.Store) {
	t.Helper()
	var want, got []string
	for i := range 1003 {
		want = append(want, fmt.Sprintf("%04d.pack", i))
	}
	var group errgroup.Group
	group.SetLimit(8)
	for _, name := range want {
		group.Go(func() error { return s.Put(t.Context(), name, strings.NewReader(""), 0) })
	}
	assert.OK(t, group.Wait())
	for object, err := range s.List(t.Context()) {
		if err != nil {
			t.Fatal(err)
		}
		got = append(got, object.Name)
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		t.Errorf("listed %d objects of %d", len(got), len(want))
	}
}

func read(t *testing.T, s blob.Store, name string, offset, length int64) ([]byte, error) {
	t.Helper()
	r, err := s.Open(t.Context(), name, offset, length)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return io.ReadAll(r)
}
