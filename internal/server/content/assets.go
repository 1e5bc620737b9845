package content

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/artifact/render"
	"github.com/offprint-dev/offprint/internal/npmtool"
	"github.com/offprint-dev/offprint/web"
)

// serveAsset answers with one of our own scripts or styles. They hold nothing
// private, and error pages use them, so they need no sign-in.
func (x *exchange) serveAsset() error {
	asset, err := web.Get("page/" + strings.TrimPrefix(x.path, ownPath))
	if errors.Is(err, fs.ErrNotExist) {
		return artifact.Errorf(artifact.CodeNotFound, "there is no file %q", x.path)
	}
	if err != nil {
		return err
	}
	asset.ServeHTTP(x.w, x.r)
	return nil
}

// serveLibrary answers with a file of a built-in library, named as "mermaid/dist/mermaid.js".
func (x *exchange) serveLibrary(name string) error {
	h := x.w.Header()
	// The URL does not name the library's version, which an upgrade may change.
	h["Vary"], h["Cache-Control"] = byEncoding, revalidate
	file := artifact.File{Path: name, Type: cmp.Or(artifact.TypeByName(name), artifact.TypeBinary)}
	return x.send(bodyKey{form: library, file: file}, nil)
}

func readLibrary(ctx context.Context, name string) ([]byte, error) {
	if name == render.NoLayouts {
		return []byte("export default [];\n"), nil
	}
	missing := artifact.Errorf(artifact.CodeNotFound, "no built-in library has the file %q", name)
	tools := npmtool.ForPages()
	toolName, file, _ := strings.Cut(name, "/")
	i := slices.IndexFunc(tools, func(t npmtool.Tool) bool { return t.Name == toolName })
	if i < 0 || !fs.ValidPath(file) {
		return nil, missing
	}
	dir, err := tools[i].Dir(ctx)
	if err != nil {
		return nil, err
	}
	files := os.DirFS(dir)
	if info, err := fs.Stat(files, file); err != nil || info.IsDir() {
		return nil, missing
	}
	return fs.ReadFile(files, file)
}
