package publish

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/artifact/render"
)

// linkWarnings names the local files that pages link to but the version lacks.
func (c *collector) linkWarnings(m *artifact.Manifest) (warnings []artifact.Warning) {
	for _, s := range c.files {
		done := map[string]bool{}
		for _, ref := range s.info.Refs {
			published, escaped, ok := resolve(s.File, ref)
			if !ok || ref.Embeds() || ref.Kind == render.Form || s.pinned == nil || done[published] {
				continue
			}
			if done[published] = true; holds(m, published) {
				continue
			}
			w := artifact.Warning{Code: WarnBrokenLink, File: s.Path, Line: ref.Line, Message: fmt.Sprintf("the link to %q leads to nothing in this version", ref.URL)}
			if slices.ContainsFunc(c.places(s, ref, published, escaped), c.exists) {
				w.Code, w.Message = WarnLinkedOnly, fmt.Sprintf("%q is only linked to, so it was not sent; add it with --file", ref.URL)
			}
			warnings = append(warnings, w)
		}
	}
	return warnings
}

func (c *collector) exists(file string) bool {
	if c.options.admit(file) != nil {
		return false
	}
	_, err := os.Lstat(c.onDisk(file))
	_, root := c.set.Rel(file)
	return err == nil && root >= 0
}

// holds reports whether the path is a file or a folder of the version.
func holds(m *artifact.Manifest, published string) bool {
	folder := strings.TrimSuffix(published, "/") + "/"
	_, ok := m.Find(published)
	return ok || slices.ContainsFunc(m.Files, func(f artifact.File) bool { return strings.HasPrefix(f.Path, folder) })
}
