// Package assets holds the rules for the files that are kept beside an
// artifact's versions, and moves one between a disk and a transport safely.
package assets

import (
	"github.com/offprint-dev/offprint/artifact"
)

// Path, under the root of any of an artifact's versions, is followed by an asset's id.
const Path = artifact.Reserved + "/assets/"

// The limits on one asset, and on all of an artifact's. A value exactly at a limit passes.
const (
	MaxSize  = 20 * artifact.MiB
	MaxBytes = 512 * artifact.MiB
	MaxCount = 10_000
)

// CheckSize refuses a file that is empty or too large.
func CheckSize(name string, size int64) error {
	switch {
	case size <= 0:
		return artifact.Errorf(artifact.CodeInvalid, "%q is empty", name).WithHint("An asset needs at least one byte.")
	case size > MaxSize:
		return artifact.Errorf(artifact.CodeLimit, "%q has %d bytes; the limit for an asset is %s (%d bytes)",
			name, size, artifact.FormatSize(MaxSize), MaxSize).WithHint("Compress the file, or split it.")
	}
	return nil
}

// CheckRoom refuses one more asset if the artifact's quota, of which count files and so many bytes are used, has no room for it.
func CheckRoom(count int, bytes, size int64) error {
	const hint = "Make room with `publisher asset delete`."
	switch {
	case count >= MaxCount:
		return artifact.Errorf(artifact.CodeLimit, "the artifact has %d assets, which is its quota", MaxCount).WithHint(hint)
	case bytes+size > MaxBytes:
		return artifact.Errorf(artifact.CodeLimit, "the artifact's quota for assets is %s, of which %d bytes are free, and this file has %d",
			artifact.FormatSize(MaxBytes), MaxBytes-bytes, size).WithHint(hint)
	}
	return nil
}
