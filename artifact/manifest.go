package artifact

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// RuntimeVersion is the version of the protocol between a page and the viewer.
const RuntimeVersion = 1

// File is one entry of a manifest.
type File struct {
	Path   string `json:"path"`
	Size   int64  `json:"size"`
	Type   string `json:"type" doc:"Media type, without parameters."`
	Digest Digest `json:"sha256"`
}

// Pin names the version of a design project whose bundle a page imports.
type Pin struct {
	Artifact string `json:"artifact"`
	Version  int    `json:"version"`
}

// Manifest is the whole content of a version. Its digest is taken over its
// JSON, so a new field must be left out when it is empty.
type Manifest struct {
	Entry        string       `json:"entry" doc:"The page, a top-level file. Empty: an index is generated."`
	Title        string       `json:"title"`
	Capabilities Capabilities `json:"capabilities,omitzero"`
	Design       Pin          `json:"design,omitzero"`
	Files        []File       `json:"files" doc:"Sorted by path, bytewise."`
}

// Sort puts the files in the order that Check requires.
func (m *Manifest) Sort() {
	slices.SortFunc(m.Files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
}

// Encode returns the canonical JSON of the manifest, and its digest.
func (m *Manifest) Encode() ([]byte, Digest) {
	b, _ := json.Marshal(m) // nothing in a manifest can fail to encode
	return b, Sum(b)
}

// Digest identifies the manifest.
func (m *Manifest) Digest() Digest {
	_, d := m.Encode()
	return d
}

// Size is the sum of the files' sizes.
func (m *Manifest) Size() (n int64) {
	for _, f := range m.Files {
		n += f.Size
	}
	return n
}

// Find returns the file at path, whether either spells its accents composed or decomposed.
func (m *Manifest) Find(path string) (File, bool) {
	i, ok := slices.BinarySearchFunc(m.Files, path, func(f File, p string) int { return strings.Compare(f.Path, p) })
	if !ok {
		if !strings.ContainsFunc(path, func(r rune) bool { return r > unicode.MaxASCII }) {
			return File{}, false
		}
		want := norm.NFC.String(path)
		if i = slices.IndexFunc(m.Files, func(f File) bool { return norm.NFC.String(f.Path) == want }); i < 0 {
			return File{}, false
		}
	}
	return m.Files[i], true
}

// FolderPage returns the path of a folder's page, or "" if it has none. The folder is "" or ends in a slash.
func FolderPage(files []File, folder string) (page string) {
	for _, want := range []string{"index.html", "index.md", "README.md", "index.htm"} {
		for _, f := range files {
			switch name, inside := strings.CutPrefix(f.Path, folder); {
			case inside && name == want:
				return f.Path
			case inside && strings.EqualFold(name, want) && (page == "" || f.Path < page):
				page = f.Path
			}
		}
		if page != "" {
			break
		}
	}
	return page
}

// Check refuses a manifest that is malformed, unsafe to write to a disk, or over its kind's limits.
func (m *Manifest) Check(kind Kind) error {
	limits, ok := kindLimits[kind]
	if !ok {
		return Errorf(CodeInvalid, "unknown kind of artifact %q", kind)
	}
	if len(m.Files) == 0 {
		return Errorf(CodeInvalid, "there is nothing to publish: the version has no files")
	}
	if err := limits.Check(m.Entry, m.Files); err != nil {
		return err
	}
	if err := checkTitle(m.Title); err != nil {
		return err
	}
	if err := m.Capabilities.Check(); err != nil {
		return err
	}
	if err := CheckPaths(m.Files); err != nil {
		return err
	}
	sizes := make(map[Digest]int64, len(m.Files))
	for i, f := range m.Files {
		if i > 0 && m.Files[i-1].Path >= f.Path {
			return Errorf(CodeInvalid, "the manifest's files are not sorted by path at %q", f.Path)
		}
		if size, seen := sizes[f.Digest]; f.Size < 0 || seen && size != f.Size {
			return Errorf(CodeInvalid, "%q cannot have the size %d", f.Path, f.Size)
		}
		sizes[f.Digest] = f.Size
		if err := checkType(f); err != nil {
			return err
		}
	}
	return m.checkEntry()
}

func (m *Manifest) checkEntry() error {
	if m.Entry == "" {
		return nil
	}
	page, ok := m.Find(m.Entry)
	switch {
	case !ok || page.Path != m.Entry || strings.Contains(m.Entry, "/"):
		return Errorf(CodeInvalid, "the page %q is not a top-level file of the version", m.Entry)
	case !IsPage(page.Type):
		return Errorf(CodeInvalid, "%q is neither HTML nor Markdown", m.Entry).
			WithHint("Publish an .html or .md file, or the folder that holds this file.")
	case page.Size == 0:
		return Errorf(CodeInvalid, "the page %q is empty", m.Entry)
	}
	return nil
}

// MaxTitleLength bounds a title, in characters.
const MaxTitleLength = 300

func checkTitle(title string) error {
	if n := utf8.RuneCountInString(title); n > MaxTitleLength {
		return Errorf(CodeLimit, "the title has %d characters; the limit is %d", n, MaxTitleLength)
	}
	if title == "" || !utf8.ValidString(title) || strings.ContainsFunc(title, unicode.IsControl) {
		return Errorf(CodeInvalid, "the title %q is empty or holds control characters", title)
	}
	return nil
}

// CleanTitle makes any text a valid title: one line, within the length limit. It may come out empty.
func CleanTitle(text string) string {
	words := strings.FieldsFunc(strings.ToValidUTF8(text, "\ufffd"), func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r)
	})
	title := []rune(strings.Join(words, " "))
	if len(title) > MaxTitleLength {
		title = append(title[:MaxTitleLength-1], '…')
	}
	return string(title)
}
