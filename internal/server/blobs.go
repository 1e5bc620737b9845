package server

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/blob"
	"github.com/offprint-dev/offprint/internal/store"
)

// inHome is where SQLite's packs are on disk. It names no path, since the two move together.
const inHome = "the home's data folder"

// openBlobs opens the blob store, and says where it is.
func openBlobs(ctx context.Context, config Config) (blobs blob.Store, where string, err error) {
	if config.Blobs != "" {
		bucket, err := blob.OpenS3(ctx, config.Blobs, config.DataDir, config.storagePatience())
		if err != nil {
			return nil, "", err
		}
		return bucket, bucket.String(), nil
	}
	dir, err := filepath.Abs(filepath.Join(config.DataDir, "packs"))
	if err != nil {
		return nil, "", err
	}
	if where = inHome; config.Database != "" {
		where = dir
	}
	blobs, err = blob.OpenDisk(dir)
	return blobs, where, err
}

// bindBlobs lets a database change its blob store only for one that has its packs.
func bindBlobs(ctx context.Context, db *store.Store, blobs blob.Store, where string) error {
	last, err := db.BlobStore(ctx)
	if err != nil || last == where {
		return err
	}
	needed, err := db.NeededPacks(ctx)
	if err != nil {
		return err
	}
	if len(needed) == 0 {
		return db.SetBlobStore(ctx, where)
	}
	found := 0
	for object, err := range blobs.List(ctx) {
		if err != nil {
			return err
		}
		if size, ok := needed[object.Name]; ok && size == object.Size {
			found++
		}
	}
	// With no record, some of the packs show that this is the place, and the rest are damage.
	if found == len(needed) || last == "" && found > 0 {
		return db.SetBlobStore(ctx, where)
	}
	return artifact.Errorf(artifact.CodeUsage, "this database keeps its files in %s, and %s lacks %d of its %d packs",
		cmp.Or(last, "another place"), where, len(needed)-found, len(needed)).
		WithHint("Run `publisher serve` with the --blobs, $AWS_ENDPOINT_URL and home that it had before. To move, stop the server and copy every pack over first.")
}
