package backups

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/backup"
	"github.com/offprint-dev/offprint/internal/service"
	"github.com/offprint-dev/offprint/internal/store"
)

// A small pack's time is all waiting, for a disk's sync or a bucket's answer, so many wait together.
const (
	putsAtOnce = 64
	smallPack  = 512 << 10
)

func (h *handlers) restore(ctx context.Context, call service.Call, in api.RestoreInput) (done api.Restored, err error) {
	if err := h.Store.CheckEmpty(ctx); err != nil {
		return done, err
	}
	if in.Body == nil {
		return done, artifact.Errorf(artifact.CodeUsage, "no backup follows the request").WithHint("Send it as %s.", api.UploadType)
	}
	r, err := backup.NewReader(in.Body)
	if err != nil {
		return done, err
	}
	if err := store.CheckSchema(r.Header.Schema); err != nil || in.Probe {
		return done, err
	}
	if !h.restoring.TryLock() {
		return done, artifact.Errorf(artifact.CodeConflict, "another restore is under way").WithHint("Wait for it to end.")
	}
	defer h.restoring.Unlock()
	// A crash may have left the folder behind.
	if err := errors.Join(os.RemoveAll(h.scratch), os.Mkdir(h.scratch, 0o700)); err != nil {
		return done, err
	}
	defer os.RemoveAll(h.scratch)
	stage, err := store.NewStage(ctx, filepath.Join(h.scratch, "stage.db"), r.Header.Schema)
	if err != nil {
		return done, err
	}
	defer stage.Close()
	if err = h.load(ctx, r, stage); err != nil {
		_, _ = io.Copy(io.Discard, in.Body) // a client that is still writing would see a reset instead of the reason
	}
	// With all of the backup here, the rest goes ahead even if the caller leaves.
	ctx = context.WithoutCancel(ctx)
	if err == nil {
		done, err = h.Store.Restore(ctx, stage, call.Actor.User.ID)
		done.Taken = r.Header.Taken
		if err == nil || !artifact.Is(err, artifact.CodeInvalid) && h.Store.CheckEmpty(ctx) != nil {
			return done, err // a commit whose answer was lost needs its packs too
		}
	}
	return done, errors.Join(err, stage.Packs(ctx, func(name string) error { return h.Blobs.Discard(ctx, &store.Pack{Name: name}) }))
}

// load reads a backup to its end: the rows into the stage, and the packs into storage.
func (h *handlers) load(ctx context.Context, r *backup.Reader, stage *store.Stage) error {
	puts, ctx := errgroup.WithContext(ctx)
	puts.SetLimit(putsAtOnce)
	puts.Go(func() error { return h.readParts(ctx, r, stage, puts) })
	return puts.Wait()
}

func (h *handlers) readParts(ctx context.Context, r *backup.Reader, stage *store.Stage, puts *errgroup.Group) error {
	for ctx.Err() == nil {
		part, err := r.Next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
		case part.Kind == backup.KindRows:
			var rows store.EncodedRows
			if err = r.JSON(&rows); err == nil {
				err = stage.Add(ctx, part.Name, rows)
			}
		case part.Kind == backup.KindPack:
			// The old name may still be in this storage, and in use by the server that the backup is of.
			name := h.Blobs.NewName()
			if err = stage.AddPack(ctx, part.Name, name); err == nil {
				err = h.put(ctx, name, r, part.Size, puts)
			}
		default:
			err = backup.Damaged("it has a part of an unknown kind")
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

// put streams a large pack into storage, and leaves a small one to puts.
func (h *handlers) put(ctx context.Context, name string, r io.Reader, size int64, puts *errgroup.Group) error {
	if size > smallPack {
		return h.Blobs.PutWhole(ctx, name, r, size)
	}
	data := make([]byte, size)
	if _, err := io.ReadFull(r, data); err != nil {
		return err
	}
	puts.Go(func() error { return h.Blobs.PutWhole(ctx, name, bytes.NewReader(data), size) })
	return nil
}
