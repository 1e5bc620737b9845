// Package backups answers the operations that copy all of a server's data out, and back in.
package backups

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"sync"
	"time"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/backup"
	"github.com/offprint-dev/offprint/internal/service"
	"github.com/offprint-dev/offprint/internal/store"
)

type handlers struct {
	*service.Core
	// scratch is a folder for the one restore that holds restoring.
	scratch   string
	restoring sync.Mutex
}

// Register adds this area's operations to the core. A restore works in dataDir.
func Register(c *service.Core, dataDir string) {
	h := &handlers{Core: c, scratch: filepath.Join(dataDir, "restoring")}
	service.Handle(c, api.Backup, h.backup)
	service.Handle(c, api.Restore, h.restore)
}

func (h *handlers) backup(ctx context.Context, _ service.Call, _ api.None) (api.Download, error) {
	dump, err := h.Store.Dump(ctx)
	if err != nil {
		return api.Download{}, err
	}
	r, w := io.Pipe()
	go func() {
		out := bufio.NewWriterSize(w, 256<<10)
		err := cmp.Or(h.write(ctx, dump, out), out.Flush())
		dump.Close()
		w.CloseWithError(err)
	}()
	return api.Download{Body: r, Length: -1}, nil
}

func (h *handlers) write(ctx context.Context, dump *store.Dump, out io.Writer) error {
	w, err := backup.NewWriter(out, backup.Header{Schema: dump.Schema, Taken: time.Now().UTC()})
	if err != nil {
		return err
	}
	err = dump.Rows(ctx, func(rows store.Rows) error { return w.WriteJSON(backup.KindRows, rows.Table, rows) })
	if err == nil {
		err = dump.Packs(ctx, func(p store.Pack, asset bool) error { return h.writePack(ctx, w, p, asset) })
	}
	// What an uncoded error says stays in the server's log.
	if failure, coded := errors.AsType[*artifact.Error](err); coded || err == nil {
		return w.End(failure)
	}
	return err
}

func (h *handlers) writePack(ctx context.Context, w *backup.Writer, p store.Pack, asset bool) error {
	r, err := h.Blobs.OpenWhole(ctx, p.Name, p.Size)
	if errors.Is(err, fs.ErrNotExist) {
		// A deleted asset's bytes go at once. A restore leaves out an asset that has no pack.
		if held, err := h.Store.IsAssetPack(ctx, p.Name); asset && !held || err != nil {
			return err
		}
		return artifact.Errorf(artifact.CodeCorrupt, "the pack %s is missing from the server's storage", p.Name).
			WithHint("Nothing was written. If something was purged meanwhile, try again. Otherwise run `publisher admin check`.")
	}
	if err != nil {
		return err
	}
	defer r.Close()
	return w.Write(backup.Part{Kind: backup.KindPack, Name: p.Name, Size: p.Size}, r)
}
