package content

import (
	"context"
	"fmt"
	"html"
	"strings"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/artifact/render"
	"github.com/offprint-dev/offprint/internal/store"
	"github.com/offprint-dev/offprint/web"
)

// serveFile answers with one of the version's files, or with its generated index.
func (x *exchange) serveFile(s *store.Snapshot) error {
	m, navigating := s.Manifest, x.navigating()
	f, found := m.FindPath(x.path)
	if !found {
		f, found = x.findStatic(m)
	}
	if !found && navigating {
		if _, isFolder := m.FindPath(x.path + "/"); isFolder {
			// The slash is what the page's relative URLs are resolved by.
			x.redirect(strings.TrimSuffix(x.root+escapePath(x.path)+"/?"+x.r.URL.RawQuery, "?"))
			return nil
		}
		f, found = m.FindRoute(x.path)
	}
	if !found {
		return artifact.Errorf(artifact.CodeNotFound, "version %d has no file %q", s.Number, x.path).
			WithHint("A page that is published alone brings what it embeds, but not what it only links to. Publish its folder, or add the file with --file.")
	}

	key := bodyKey{artifact: x.id, file: f}
	switch use := x.header("Sec-Fetch-Dest"); {
	case x.path == "" || navigating && artifact.IsPage(f.Type):
		key.form, key.mount, key.manifest, key.draft = rendered, x.mount, s.Digest, x.draft()
	case navigating && strings.HasPrefix(f.Type, "text/"):
		// A browser would try to save a CSV file, and the sandbox would stop it without a word.
		key.file.Type = artifact.TypeText
	case (x.key != "" && use != "empty" || use == "script" || use == "style") && (f.Type == artifact.TypeCSS || f.Type == artifact.TypeJavaScript):
		// Its root-absolute URLs may need the frame's path, and its CDN imports our copies.
		key.form, key.mount = rebased, x.mount
	}

	h := x.w.Header()
	h["Vary"], h["Cache-Control"] = byUse, revalidate
	// A document names the server's runtime and carries its policy, and an upgrade or a setting changes those.
	if x.version != 0 && !navigating {
		h["Cache-Control"] = immutable
	}
	return x.send(key, m)
}

// renderPage renders the file of a key, or the generated index if it has none.
func (h *Handler) renderPage(ctx context.Context, key bodyKey, m *artifact.Manifest) ([]byte, error) {
	head, err := runtimeTag(key.mount, m.Capabilities)
	if err != nil {
		return nil, err
	}
	if m.Design != (artifact.Pin{}) {
		tags, err := h.pinTags(ctx, key.mount, m.Design)
		if err != nil {
			return nil, err
		}
		head += tags
	}
	f := key.file
	options := render.Options{Path: f.Path, Root: key.root, Head: head, Versions: map[string]string{}}
	for _, name := range []string{render.Stylesheet, render.Loader} {
		asset, err := web.Get("page/" + name)
		if err != nil {
			return nil, err
		}
		options.Versions[name] = asset.Version()
	}
	if f.Path == m.Entry {
		options.Title = m.Title
	}
	if f.Path == "" {
		return render.Index(m, options), nil
	}
	source, err := h.pageSource(ctx, key)
	if err != nil {
		return nil, err
	}
	if f.Type != artifact.TypeMarkdown {
		return render.Page(f.Type, source, options)
	}
	parsed, err := h.core.Pages.Markdown(ctx, key.artifact, f.Path, source)
	if err != nil {
		return nil, err
	}
	return parsed.Page(options), nil
}

func runtimeTag(m mount, capabilities artifact.Capabilities) (string, error) {
	runtime, err := web.Get("page/runtime.js")
	if err != nil {
		return "", err
	}
	declared := ""
	if !capabilities.IsZero() {
		declared = ` data-capabilities="` + strings.Join(capabilities.Names(), " ") + `"`
	}
	return fmt.Sprintf(`<script src="%sruntime.js?v=%s" data-viewer="%s"%s></script>`,
		m.root+ownPath, runtime.Version(), html.EscapeString(m.viewer), declared), nil
}
