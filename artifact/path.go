package artifact

import (
	"io/fs"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Reserved is the top-level folder that the server keeps for itself on every content origin.
const Reserved = "_offprint"

// Bounds on a published path, in bytes.
const (
	MaxPathLength    = 1024
	MaxSegmentLength = 255
)

// CheckPath refuses a published path that could not be served, or safely written to a disk.
func CheckPath(path string) error {
	refuse := func(why string) error {
		return Errorf(CodeUnsafePath, "the path %q %s", path, why).
			WithHint("Rename the file, or leave it out with --exclude.")
	}
	switch {
	case len(path) > MaxPathLength:
		return Errorf(CodeLimit, "the path %.80q… has %d bytes; the limit is %d", path, len(path), MaxPathLength)
	case path == "." || !fs.ValidPath(path):
		return refuse("is not a relative UTF-8 path that stays inside its folder")
	case strings.ContainsFunc(path, func(r rune) bool { return r == '\\' || unicode.IsControl(r) }):
		return refuse("holds a backslash or a control character")
	}
	if first, _, _ := strings.Cut(path, "/"); strings.EqualFold(first, Reserved) {
		return refuse("is under the reserved folder " + Reserved)
	}
	for segment := range strings.SplitSeq(path, "/") {
		if len(segment) > MaxSegmentLength {
			return refuse("has a name longer than a file system allows")
		}
		if isGitFolder(segment) {
			return refuse("is inside .git")
		}
	}
	return nil
}

// isGitFolder reports whether any common file system would take the name for
// ".git": HFS+ ignores format characters, and NTFS ignores trailing dots,
// spaces and a stream name, and knows the short name GIT~1.
func isGitFolder(name string) bool {
	name = strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII && unicode.Is(unicode.Cf, r) {
			return -1
		}
		return r
	}, name)
	name, _, _ = strings.Cut(name, ":")
	name = strings.TrimRight(name, ". ")
	return strings.EqualFold(name, ".git") || strings.EqualFold(name, "git~1")
}

// CheckPaths checks each path, and that no two could be taken for one another.
func CheckPaths(files []File) error {
	byKey := make(map[string]string, len(files))
	for _, f := range files {
		if err := CheckPath(f.Path); err != nil {
			return err
		}
		key := norm.NFC.String(f.Path)
		if other, taken := byKey[key]; taken {
			if other == f.Path {
				return Errorf(CodeUnsafePath, "the path %q is listed twice", f.Path)
			}
			return Errorf(CodeUnsafePath, "the paths %q (%+q) and %q (%+q) differ only in how their accents are encoded",
				other, other, f.Path, f.Path).WithHint("Rename or remove one of them.")
		}
		byKey[key] = f.Path
	}
	for _, f := range files {
		key := norm.NFC.String(f.Path)
		for i := range len(key) {
			if key[i] != '/' {
				continue
			}
			if file, taken := byKey[key[:i]]; taken {
				return Errorf(CodeUnsafePath, "%q is both a file and the folder of %q", file, f.Path)
			}
		}
	}
	return nil
}
