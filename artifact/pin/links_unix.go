//go:build unix

package pin

import "syscall"

func links(f *File) int { return int(f.Info.Sys().(*syscall.Stat_t).Nlink) }
