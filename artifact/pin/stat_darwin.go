package pin

import (
	"io/fs"
	"syscall"
)

// changeTime is the one time that a writer cannot set back.
func changeTime(info fs.FileInfo) int64 { return info.Sys().(*syscall.Stat_t).Ctimespec.Nano() }
