package artifact

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// MiB is the unit that limits are stated in.
const MiB = 1 << 20

// Limits bounds one version. A value exactly at a limit passes.
type Limits struct {
	Page       int64 // the rendered page, data URIs included
	TextFile   int64
	BinaryFile int64
	Files      int   // supporting files: all but the page
	Total      int64 // their sizes together
}

var kindLimits = map[Kind]Limits{
	KindPage:   {Page: 16 * MiB, TextFile: 16 * MiB, BinaryFile: 15 * MiB, Files: 255, Total: 64 * MiB},
	KindDesign: {Page: 16 * MiB, TextFile: 64 * MiB, BinaryFile: 64 * MiB, Files: 20_000, Total: 2048 * MiB},
}

// Limits returns the limits that client and server enforce for the kind.
func (k Kind) Limits() Limits { return kindLimits[k] }

// CheckPage refuses a rendered page of the given size if it is too large.
func (l Limits) CheckPage(path string, rendered int64) error {
	if rendered <= l.Page {
		return nil
	}
	return Errorf(CodeLimit, "the page %q is %s when rendered; the limit is %s", path, exact(rendered), exact(l.Page)).
		WithHint("Move data URIs, inline scripts or data into files beside the page.")
}

// CheckFile refuses a file that is too large for its type.
func (l Limits) CheckFile(f File) error {
	limit, class := l.BinaryFile, "binary"
	if IsText(f.Type) {
		limit, class = l.TextFile, "text"
	}
	if f.Size <= limit {
		return nil
	}
	return Errorf(CodeLimit, "%q is %s; the limit for a %s file is %s", f.Path, exact(f.Size), class, exact(limit)).
		WithHint("Make the file smaller, or leave it out with --exclude.")
}

// Check refuses files that are over a limit, alone or together. It needs no
// digests, so it can run before a byte is read.
func (l Limits) Check(entry string, files []File) error {
	var count int
	var total int64
	for _, f := range files {
		if f.Path == entry {
			if f.Size > l.TextFile {
				return Errorf(CodeLimit, "the page %q is %s; the limit is %s", f.Path, exact(f.Size), exact(l.TextFile)).
					WithHint("Move data URIs, inline scripts or data into files beside the page.")
			}
			continue
		}
		if err := l.CheckFile(f); err != nil {
			return err
		}
		count++
		total += f.Size
	}
	const hint = "Leave some out with --exclude, or publish a smaller folder."
	if count > l.Files {
		where := fullest(entry, files, func(File) int64 { return 1 }, func(n int64) string { return strconv.FormatInt(n, 10) })
		return Errorf(CodeLimit, "the version has %d supporting files; the limit is %d (most are in %s)", count, l.Files, where).
			WithHint(hint)
	}
	if total > l.Total {
		where := fullest(entry, files, func(f File) int64 { return f.Size }, FormatSize)
		return Errorf(CodeLimit, "the supporting files come to %s; the limit is %s (most is in %s)", exact(total), exact(l.Total), where).
			WithHint(hint)
	}
	return nil
}

// fullest names the three top-level folders that weigh most.
func fullest(entry string, files []File, weigh func(File) int64, format func(int64) string) string {
	weights := map[string]int64{}
	for _, f := range files {
		if f.Path == entry {
			continue
		}
		folder, _, nested := strings.Cut(f.Path, "/")
		if !nested {
			folder = "."
		}
		weights[folder] += weigh(f)
	}
	folders := slices.SortedFunc(maps.Keys(weights), func(a, b string) int {
		return cmp.Or(cmp.Compare(weights[b], weights[a]), strings.Compare(a, b))
	})
	folders = folders[:min(3, len(folders))]
	for i, folder := range folders {
		folders[i] = fmt.Sprintf("%q: %s", folder+"/", format(weights[folder]))
	}
	return strings.Join(folders, ", ")
}

// FormatSize writes a number of bytes for people.
func FormatSize(n int64) string {
	size, units := float64(n), []string{"B", "KiB", "MiB", "GiB", "TiB"}
	for size >= 1024 && len(units) > 1 {
		size, units = size/1024, units[1:]
	}
	return strings.TrimSuffix(strconv.FormatFloat(size, 'f', 1, 64), ".0") + " " + units[0]
}

// exact adds the count of bytes, without which one byte over would look equal to the limit.
func exact(n int64) string { return fmt.Sprintf("%s (%d bytes)", FormatSize(n), n) }
