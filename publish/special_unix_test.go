//go:build unix

package publish_test

import (
	"syscall"
	"testing"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/assert"
)

func TestFIFOsAreRefusedWithoutWaiting(t *testing.T) {
	d := newDesk(t, nil, files{"s/index.md": "![](pipe.md)", "s/through.md": "![](pipe.md/a.png)"})
	assert.OK(t, syscall.Mkfifo(d.path("s/pipe.md"), 0o600))
	for _, path := range []string{"s", "s/index.md", "s/pipe.md"} {
		_, err := d.tryPlan(opts{Path: path})
		refusal(t, err, artifact.CodeInvalid, "FIFO")
	}
	equal(t, paths(d.plan(opts{Path: "s/through.md"})), "through.md")
}
