package blob

import (
	"os"

	"golang.org/x/sys/unix"
)

// startWriteback lets the disk work while more bytes arrive, so that the final sync has little left to do.
func startWriteback(f *os.File, offset, length int64) {
	_ = unix.SyncFileRange(int(f.Fd()), offset, length, unix.SYNC_FILE_RANGE_WRITE) // a hint; the sync reports failures
}
