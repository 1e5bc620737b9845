package content

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/design"
	"github.com/offprint-dev/offprint/internal/store"
)

// findStatic finds what a design project's stories ask for outside its static folder.
func (x *exchange) findStatic(m *artifact.Manifest) (artifact.File, bool) {
	if a, err := x.core.Store.Artifact(x.core.Store.Cached(x.r.Context()), x.id); err != nil || a.Kind != artifact.KindDesign {
		return artifact.File{}, false
	}
	return m.Find(design.StaticPath(x.path))
}

// pinned finds a file of a pinned bundle. The page's viewers need no role on
// the project, so this is the whole of what they can reach in it.
func (h *Handler) pinned(ctx context.Context, pin artifact.Pin, name string) (artifact.File, error) {
	if _, err := h.core.Store.Artifact(h.core.Store.Cached(ctx), pin.Artifact); errors.Is(err, store.ErrNotFound) {
		return artifact.File{}, artifact.Errorf(artifact.CodeNotFound, "this page pins no design project, or one that has been deleted").
			WithHint("Publish it with --design.")
	} else if err != nil {
		return artifact.File{}, err
	}
	project, err := h.core.Store.Version(ctx, pin.Artifact, pin.Version)
	if err != nil {
		return artifact.File{}, err
	}
	f, ok := project.Manifest.Find(design.BundleDir + name)
	if !ok {
		return f, artifact.Errorf(artifact.CodeNotFound, "the design project's bundle has no file %q", name)
	}
	return f, nil
}

func (x *exchange) servePinned(pin artifact.Pin, name string) error {
	f, err := x.pinned(x.r.Context(), pin, name)
	if err != nil {
		return err
	}
	h := x.w.Header()
	h["Vary"], h["Cache-Control"] = byEncoding, revalidate
	return x.send(bodyKey{artifact: pin.Artifact, file: f}, nil)
}

// pinTags is the import map and the style sheet of a pinned bundle. A page outlives its project, without them.
func (h *Handler) pinTags(ctx context.Context, m mount, pin artifact.Pin) (string, error) {
	f, err := h.pinned(ctx, pin, strings.TrimPrefix(design.BundleImports, design.BundleDir))
	if artifact.Is(err, artifact.CodeNotFound) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	data, err := h.core.Blobs.Read(ctx, pin.Artifact, f)
	if err != nil {
		return "", err
	}
	var imports map[string]string
	if err := json.Unmarshal(data, &imports); err != nil {
		return "", artifact.Errorf(artifact.CodeInvalid, "the pinned project's %s is not valid: %w", f.Path, err)
	}
	root := m.root + designPath
	for specifier, file := range imports {
		imports[specifier] = root + escapePath(file)
	}
	// Marshal escapes "<", so no name can end the script.
	importMap, err := json.Marshal(map[string]any{"imports": imports})
	return fmt.Sprintf(`<script type="importmap">%s</script><link rel="stylesheet" href="%s">`,
		importMap, root+strings.TrimPrefix(design.BundleCSS, design.BundleDir)), err
}
