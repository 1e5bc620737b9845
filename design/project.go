package design

import (
	"strings"

	"github.com/offprint-dev/offprint/artifact"
)

// The files of a project.
const (
	// SidecarPath holds a Sidecar.
	SidecarPath = "_ds_sync.json"
	// ReviewPath holds a Review, in a proposal only.
	ReviewPath = "_ds_review.json"
	// CatalogPath holds a Catalog.
	CatalogPath = "catalog.json"
	// TokensPath holds a list of Token.
	TokensPath = "tokens.json"
	// ReadmePath is the project's page: the team's conventions, and how to import it.
	ReadmePath = "README.md"

	// BundleDir is all of a project that a page which pins it may load.
	BundleDir = "bundle/"
	BundleJS  = BundleDir + "index.js"
	BundleCSS = BundleDir + "index.css"
	// BundleImports maps what a page may import (the system, React) to files, as {"react": "react.js"}.
	BundleImports = BundleDir + "imports.json"

	PreviewsDir    = "previews/"
	StaticFilesDir = "static/"
	ScreenshotsDir = "screenshots/"
)

// ComponentPath is one of a component's files: ext is ".d.ts", ".md" (its usage sheet) or ".json" (its Doc).
func ComponentPath(name, ext string) string { return "components/" + name + "/" + name + ext }

// StaticPath is where to look for a path that a project lacks. Stories ask for
// static files from the root, or from beside their own page.
func StaticPath(path string) string { return StaticFilesDir + strings.TrimPrefix(path, PreviewsDir) }

// Files is the content of a project, or part of it, by path.
type Files map[string][]byte

// Page is the built form of one story file.
type Page struct {
	// Path is an HTML file directly in PreviewsDir. It renders the story that its query
	// names: ?id=ID&export=EXPORT&name=NAME&title=TITLE, and optionally &globals=JSON.
	Path string `json:"path"`
	// Key digests all that a browser gets for the page, and no absolute path.
	Key artifact.Digest `json:"key"`
	// Problem says why it did not build. Path is then empty.
	Problem *Problem `json:"problem,omitempty"`
}

// Variant is one way of capturing a preview.
type Variant struct {
	// Name is empty for the first variant, and otherwise joins viewport and theme, like "phone-dark".
	Name   string `json:"name"`
	Width  int    `json:"width"`
	Height int    `json:"height"`
	// Dark sets prefers-color-scheme.
	Dark    bool           `json:"dark,omitempty"`
	Globals map[string]any `json:"globals,omitempty"`
}

// Status is how a preview rendered.
type Status string

// The ways in which a preview can render.
const (
	OK           Status = "ok"
	Error        Status = "error"
	Blank        Status = "blank"
	NeedsPreview Status = "needs_preview"
)

// Catalog is what the gallery shows.
type Catalog struct {
	Name       string  `json:"name"`
	Components []Entry `json:"components"`
}

// Entry is a component in the catalog.
type Entry struct {
	Name        string `json:"name"`
	Title       string `json:"title"`
	Description string `json:"description,omitempty"`
	// Source is the component's module in the repo, if that is known.
	Source string `json:"source,omitempty"`
	Shots  []Shot `json:"shots"`
}

// Shot is one preview in one variant.
type Shot struct {
	// ID is the preview's, followed for any variant but the first by "@" and its name.
	ID      string   `json:"id"`
	Name    string   `json:"name"`
	Variant string   `json:"variant,omitempty"`
	Status  Status   `json:"status"`
	Problem *Problem `json:"problem,omitempty"`
	// Source is its story file in the repo, unless it was generated.
	Source string `json:"source,omitempty"`
	// Live is the path and query that render it, if it built.
	Live string `json:"live,omitempty"`
	// Width and Dark are the variant's, so that the live preview matches the screenshot.
	Width int    `json:"width,omitempty"`
	Dark  bool   `json:"dark,omitempty"`
	Image *Image `json:"image,omitempty"`
}

// Image is a screenshot.
type Image struct {
	Path   string `json:"path"`
	Width  int    `json:"width"`
	Height int    `json:"height"`
	Look
}

// Look identifies how a preview appeared. Pixels differ between machines and
// keys between builds, so either being equal means that it looks the same.
type Look struct {
	Pixels artifact.Digest `json:"pixels,omitzero"`
	Key    artifact.Digest `json:"key,omitzero"`
}

// Same reports whether two looks are known to be alike. The zero Look is like only itself.
func (l Look) Same(other Look) bool {
	return l == other || !l.Pixels.IsZero() && l.Pixels == other.Pixels || !l.Key.IsZero() && l.Key == other.Key
}
