package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/testbin"
)

func TestLimits(t *testing.T) {
	t.Parallel()
	const mib = artifact.MiB
	text, binary := func(n int) string { return strings.Repeat("a", n) }, func(n int) string { return strings.Repeat("\x00", n) }
	// Each case writes a site that is over its limit by 0 or 1.
	for _, c := range []struct {
		name  string
		write func(h *testbin.Home, over int)
		says  []string
	}{
		{"page", func(h *testbin.Home, over int) { h.Write("index.html", text(16*mib+over)) }, []string{"index.html", "16 MiB", "16777217"}},
		{"text file", func(h *testbin.Home, over int) { h.Write("a.txt", text(16*mib+over)) }, []string{"a.txt", "16 MiB", "16777217"}},
		{"binary file", func(h *testbin.Home, over int) { h.Write("a.bin", binary(15*mib+over)) }, []string{"a.bin", "15 MiB", "15728641"}},
		{"count", func(h *testbin.Home, over int) {
			for i := range 255 + over {
				h.Write(fmt.Sprintf("many/%d.txt", i), fmt.Sprint(i))
			}
		}, []string{"many/", "255", "256"}},
		{"total", func(h *testbin.Home, over int) {
			for i := range 7 {
				h.Write(fmt.Sprintf("big/%d.bin", i), binary(8*mib))
			}
			h.Write("last.bin", binary(8*mib+over))
		}, []string{"big/", "64 MiB", "67108865"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := newHome(t)
			h.Write("index.html", "<p>page</p>")
			c.write(h, 0)
			h.Publish(".")

			c.write(h, 1)
			e := h.Fails(5, "publish", ".")
			for _, want := range c.says {
				if e.Code != artifact.CodeLimit || !strings.Contains(e.Message, want) {
					t.Errorf("want a limit error with %q, got %+v", want, e)
				}
			}
		})
	}
}
