//go:build unix

package scope_test

import (
	"path/filepath"
	"syscall"
	"testing"

	"github.com/offprint-dev/offprint/internal/assert"
)

func TestSpecialFiles(t *testing.T) {
	s, _ := tree(t, map[string]string{"work/link.md": "-> pipe.md"})
	assert.OK(t, syscall.Mkfifo(filepath.Join(s.Roots[0], "pipe.md"), 0o600))
	refuses(t, s, "not a regular file", "pipe.md", "link.md")
}
