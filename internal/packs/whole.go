package packs

import (
	"context"
	"io"

	"github.com/offprint-dev/offprint/artifact"
)

// NewName returns a name that no pack has.
func (p *Packs) NewName() string { return artifact.NewID() + p.suffix }

// OpenWhole reads a pack as it is stored, for a backup. A missing one gives fs.ErrNotExist.
func (p *Packs) OpenWhole(ctx context.Context, name string, size int64) (io.ReadCloser, error) {
	return p.blobs.Open(ctx, name, 0, size)
}

// PutWhole stores what OpenWhole read, under a name from NewName.
func (p *Packs) PutWhole(ctx context.Context, name string, r io.Reader, size int64) error {
	return p.blobs.Put(ctx, name, r, size)
}
