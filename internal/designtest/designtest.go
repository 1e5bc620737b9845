// Package designtest writes small React repos for tests.
package designtest

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/offprint-dev/offprint/internal/assert"
)

// Root is the folder of Offprint's own source.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(file, "..", "..", "..")
}

// Repo writes the files into a new folder and returns its real path. Unless
// the files say otherwise, it is the package "fixture", and every development
// dependency of Offprint is installed in it.
func Repo(t testing.TB, files map[string]string) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	assert.OK(t, err)
	Write(t, dir, map[string]string{"package.json": `{"name": "fixture", "type": "module"}`, ".gitignore": "node_modules\n"})
	Write(t, dir, files)

	installed := filepath.Join(Root(), "node_modules")
	packages, err := os.ReadDir(installed)
	if err != nil {
		t.Fatalf("run npm ci, or tools/test: %v", err)
	}
	assert.OK(t, os.MkdirAll(filepath.Join(dir, "node_modules"), 0o700))
	for _, p := range packages {
		if err := os.Symlink(filepath.Join(installed, p.Name()), filepath.Join(dir, "node_modules", p.Name())); !os.IsExist(err) {
			assert.OK(t, err)
		}
	}
	return dir
}

// Write adds or replaces files under dir, by slash-separated path.
func Write(t testing.TB, dir string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(dir, filepath.FromSlash(name))
		assert.OK(t, os.MkdirAll(filepath.Dir(path), 0o700))
		assert.OK(t, os.WriteFile(path, []byte(text), 0o600))
	}
}
