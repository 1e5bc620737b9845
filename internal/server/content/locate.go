package content

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/offprint-dev/offprint/artifact"
)

// Locate returns the file that a frame shows when it navigates to a path.
// The generated index is the zero File.
func Locate(m *artifact.Manifest, name string) (artifact.File, bool) {
	if f, ok := find(m, name); ok {
		return f, true
	}
	if f, ok := find(m, name+"/"); ok {
		return f, true
	}
	return findRoute(m, name)
}

// find returns the file that a path names: itself, or for a folder its page.
func find(m *artifact.Manifest, name string) (artifact.File, bool) {
	if name == "" {
		entry, _ := m.Find(m.Entry)
		return entry, true
	}
	if !strings.HasSuffix(name, "/") {
		return m.Find(name)
	}
	// The folder may spell its accents otherwise than the URL does.
	return m.Find(cmp.Or(artifact.FolderPage(m.Files, name), artifact.FolderPage(m.Files, norm.NFC.String(name)), artifact.FolderPage(m.Files, norm.NFD.String(name))))
}

// findRoute returns the page for a path with no extension, as site generators
// and single-page apps link to: "about" is about.html, or else the only HTML page there is.
func findRoute(m *artifact.Manifest, name string) (artifact.File, bool) {
	if path.Ext(name) != "" {
		return artifact.File{}, false
	}
	for _, ext := range []string{".html", ".md"} {
		if f, ok := m.Find(name + ext); ok {
			return f, true
		}
	}
	entry, _ := m.Find(m.Entry)
	others := slices.ContainsFunc(m.Files, func(f artifact.File) bool { return f.Type == artifact.TypeHTML && f != entry })
	return entry, entry.Type == artifact.TypeHTML && !others
}
