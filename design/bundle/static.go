package bundle

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/design"
)

// staticFiles reads the static folders, by the path at which a story asks for each file.
func (b *builder) staticFiles() (design.Files, error) {
	files, size := design.Files{}, int64(0)
	var add func(file, url string, above []string) error
	add = func(file, url string, above []string) error {
		err := b.disk.admit(file)
		if target := b.disk.real(file); err == nil && b.disk.isDir(file) {
			if slices.Contains(above, target) {
				return nil
			}
			for _, name := range slices.Sorted(maps.Keys(b.disk.list(file))) {
				child := filepath.Join(file, name)
				// A dotfile is left out quietly, unless it is one that a warning should mention.
				if name == "node_modules" || strings.HasPrefix(name, ".") && b.disk.admit(child) == nil {
					continue
				}
				if err := add(child, path.Join(url, name), append(above, target)); err != nil {
					return err
				}
			}
			return nil
		}
		var data []byte
		if err == nil {
			data, err = b.content(file)
		}
		if errors.Is(err, errRefused) {
			b.warn("left_out", b.disk.name(file), err.Error())
		} else if err != nil {
			b.warn("static_missing", b.disk.name(file), fmt.Sprintf("a static file is left out: %v", err))
		} else {
			files[norm.NFC.String(strings.TrimPrefix(url, "/"))] = data
			size += int64(len(data))
		}
		if limits := artifact.KindDesign.Limits(); len(files) > limits.Files || size > limits.Total {
			return artifact.Errorf(artifact.CodeLimit, "the static folders hold more than a project can, at %s", b.disk.name(file)).
				WithHint("Narrow staticDirs to what the stories load.")
		}
		return nil
	}
	for _, dir := range b.sys.Static {
		from, to := b.disk.abs(dir.From), path.Clean("/"+dir.To)
		if to == "/" && b.disk.isFile(from) {
			to += filepath.Base(from)
		}
		if err := add(from, to, nil); err != nil {
			return nil, err
		}
	}
	return files, nil
}
