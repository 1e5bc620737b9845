package artifact

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Locate returns the file that a frame shows when it navigates to a path.
// The generated index is the zero File.
func (m *Manifest) Locate(name string) (File, bool) {
	if f, ok := m.FindPath(name); ok {
		return f, true
	}
	if f, ok := m.FindPath(name + "/"); ok {
		return f, true
	}
	return m.FindRoute(name)
}

// FindPath returns the file that a path names: itself, or for a folder its page.
func (m *Manifest) FindPath(name string) (File, bool) {
	if name == "" {
		entry, _ := m.Find(m.Entry)
		return entry, true
	}
	if !strings.HasSuffix(name, "/") {
		return m.Find(name)
	}
	// The folder may spell its accents otherwise than the URL does.
	return m.Find(cmp.Or(FolderPage(m.Files, name), FolderPage(m.Files, norm.NFC.String(name)), FolderPage(m.Files, norm.NFD.String(name))))
}

// FindRoute returns the page for a path with no extension, as site generators
// and single-page apps link to: "about" is about.html, or else the only HTML page there is.
func (m *Manifest) FindRoute(name string) (File, bool) {
	if path.Ext(name) != "" {
		return File{}, false
	}
	for _, ext := range []string{".html", ".md"} {
		if f, ok := m.Find(name + ext); ok {
			return f, true
		}
	}
	entry, _ := m.Find(m.Entry)
	others := slices.ContainsFunc(m.Files, func(f File) bool { return f.Type == TypeHTML && f != entry })
	return entry, entry.Type == TypeHTML && !others
}
