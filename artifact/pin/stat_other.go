//go:build !linux && !darwin

package pin

import "io/fs"

// changeTime is not known here; the digest alone catches a writer who sets the time back.
func changeTime(fs.FileInfo) int64 { return 0 }
