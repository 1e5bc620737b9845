//go:build unix

package checks_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/offprint-dev/offprint/internal/browser"
	"github.com/offprint-dev/offprint/internal/mcp/checks"
	"github.com/offprint-dev/offprint/internal/mcp/mcptest"
)

// countingBrowser notes how many of it are running, and then fails to start.
const countingBrowser = `#!/bin/sh
cd "$(dirname "$0")"
: > running.$$
sleep 0.3
set -- running.*
echo $# >> counts
rm running.$$
exit 1
`

func TestChecksTakeTurnsAtTheBrowser(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "browser"), []byte(countingBrowser), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv(browser.PathVariable, filepath.Join(dir, "browser"))
	a := mcptest.Start(t, nil, mcptest.Options{}, checks.Register)
	page := mcptest.Args{"file_path": a.Write("a.md", "a")}
	var calls sync.WaitGroup
	for range 4 {
		calls.Go(func() { a.Call("check", page) })
	}
	calls.Wait()
	text, err := os.ReadFile(filepath.Join(dir, "counts"))
	if counts := strings.Fields(string(text)); len(counts) != 4 || slices.Max(counts) > "2" {
		t.Errorf("the browsers saw %v running: %v", counts, err)
	}
}
