package pipeline

import (
	"bytes"
	"os"
	"path/filepath"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/design/config"
)

// uninstalled returns the one error that explains a failure in a folder with no packages, or nil if it has some.
func uninstalled(dir string, code artifact.Code) error {
	for at := dir; ; at = filepath.Dir(at) {
		for _, name := range []string{"node_modules", ".pnp.cjs"} {
			if _, err := os.Stat(filepath.Join(at, name)); err == nil {
				return nil
			}
		}
		if at == filepath.Dir(at) {
			return artifact.Errorf(code, "the repo's packages are not installed: there is no node_modules in %s or above it", dir).
				WithHint("Run `npm install`, or the same with pnpm or Yarn, and try again.")
		}
	}
}

func usesReact(dir string) bool {
	manifest, _ := config.ReadText(filepath.Join(dir, "package.json")) // with none, it does not
	return bytes.Contains(manifest, []byte(`"react"`))
}

// failed reports whether the bundle or any story file did not build.
func (b *built) failed() bool {
	for _, page := range b.Pages {
		if page.Problem != nil {
			return true
		}
	}
	return b.Problem != nil
}
