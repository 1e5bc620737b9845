package packs

import (
	"cmp"
	"context"
	"io"
	"maps"
	"slices"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/store"
)

const (
	// aheadSize bounds the bytes that are read before they are wanted.
	aheadSize = 8 * artifact.MiB
	// Reading past this many unwanted bytes costs less than another request to S3.
	runGap = 128 << 10
)

// readAhead reads the first n of the files, with one Open for each run of neighbours in a pack.
// What it leaves out of read, being alone or unreadable, is for ReadOrMark to read or explain.
func (p *Packs) readAhead(ctx context.Context, files []artifact.File, locations map[artifact.Digest]store.Location) (read map[artifact.Digest][]byte, n int) {
	wanted := map[artifact.Digest]store.Location{}
	for size := int64(0); n < len(files); n++ {
		if size += files[n].Size; size > aheadSize && n > 0 {
			break
		}
		if at, ok := locations[files[n].Digest]; ok && at.Size == files[n].Size {
			wanted[at.Digest] = at
		}
	}
	rest := slices.SortedFunc(maps.Values(wanted), func(a, b store.Location) int {
		return cmp.Or(cmp.Compare(a.Pack, b.Pack), cmp.Compare(a.Offset, b.Offset))
	})
	read = map[artifact.Digest][]byte{}
	for len(rest) > 0 {
		i := 1
		for i < len(rest) && rest[i].Pack == rest[0].Pack && rest[i].Offset-end(rest[i-1]) <= runGap {
			i++
		}
		if i > 1 && p.readRun(ctx, rest[:i], read) != nil {
			break
		}
		rest = rest[i:]
	}
	return read, n
}

func (p *Packs) readRun(ctx context.Context, run []store.Location, read map[artifact.Digest][]byte) error {
	position := run[0].Offset
	r, err := p.blobs.Open(ctx, run[0].Pack, position, end(run[len(run)-1])-position)
	if err != nil {
		return err
	}
	defer r.Close()
	for _, at := range run {
		if _, err := io.CopyN(io.Discard, r, at.Offset-position); err != nil {
			return err
		}
		data := make([]byte, at.Size)
		if _, err := io.ReadFull(r, data); err != nil {
			return err
		}
		if position = end(at); artifact.Sum(data) == at.Digest {
			read[at.Digest] = data
		}
	}
	return nil
}

func end(at store.Location) int64 { return at.Offset + at.Size }
