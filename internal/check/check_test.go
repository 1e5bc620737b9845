package check_test

import (
	"bytes"
	"fmt"
	"image/png"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/browser"
	"github.com/offprint-dev/offprint/internal/check"
	"github.com/offprint-dev/offprint/internal/cli"
	"github.com/offprint-dev/offprint/publish"
)

// checkFolder also proves that the user's home stays empty.
func checkFolder(t *testing.T, o check.Options, files map[string]string) *check.Report {
	t.Helper()
	dir, home := t.TempDir(), t.TempDir()
	for name, text := range files {
		assert.OK(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	app := &cli.App{Getenv: func(name string) string { return map[string]string{"OFFPRINT_HOME": home}[name] }}
	checker, err := check.Start(t.Context(), o)
	assert.OK(t, err)
	defer checker.Close()
	r, err := checker.Files(t.Context(), app, publish.Options{Path: dir})
	assert.OK(t, err)
	if left, _ := os.ReadDir(home); len(left) > 0 {
		t.Errorf("the check left %v in the home", left)
	}
	return r
}

// expect wants exactly one error that starts with each "FILE:LINE CODE words", and no other.
func expect(t *testing.T, r *check.Report, want ...string) {
	t.Helper()
	var got []string
	for _, e := range r.Errors {
		got = append(got, fmt.Sprintf("%s:%d %s %s", e.File, e.Line, e.Code, e.Message))
	}
	for _, start := range want {
		if i := slices.IndexFunc(got, func(line string) bool { return strings.HasPrefix(line, start) }); i >= 0 {
			got = slices.Delete(got, i, i+1)
		} else {
			t.Errorf("no error starts with %q", start)
		}
	}
	if len(got) > 0 || r.OK != (len(want) == 0) {
		t.Errorf("ok is %v, with other errors:\n%s", r.OK, strings.Join(got, "\n"))
	}
}

func TestAWideListingIsOneFault(t *testing.T) {
	t.Parallel()
	line := func(id string, n int) string { return "<span id=" + id + ">" + strings.Repeat("x", n) + "</span>\n" }
	r := checkFolder(t, check.Options{}, map[string]string{
		"index.html": "<!doctype html><pre>" + line("a", 90) + line("b", 200) + line("c", 100) + "</pre><pre>" + line("d", 90) + "</pre>",
	})
	expect(t, r, "index.html:0 overflow span#b", "index.html:0 overflow span#d")
}

func TestFaultsArePlacedInTheirSources(t *testing.T) {
	t.Parallel()
	var reached atomic.Bool
	neighbour := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Store(true) }))
	defer neighbour.Close()
	r := checkFolder(t, check.Options{Screenshot: true}, map[string]string{
		"index.html": "<!doctype html>\r\n<h1>Hello</h1>\r\n<script>\r\nalert(1); console.error('one', 2);\r\nPromise.reject(new Error('no'));\r\n</script>\r\n" +
			"<script src=app.js></script>\r\n<img src=gone.png>\r\n<img src=" + neighbour.URL + "/a.png?v=1>\r\n" +
			"<div style='overflow:auto'><p style='width:900px'>scrolls</p></div><p id=wide style='width:700px'>wide</p>",
		"app.js":     "\n\nsetTimeout(() => lost(), 100);\nfetch('data.json');",
		"blank.html": "<!doctype html><div id=root></div><p hidden>unseen</p><link rel=stylesheet href=gone.css>",
		"notes.md":   "---\ntitle: Notes\n---\n\n# Notes\n\n\n\n```html\n<script>\nboom()\n```\n\n```mermaid\ngraph TD\nA -->> [[\n```\n\n<script>\n\nboom()\n</script>\n",
	})
	expect(t, r,
		"index.html:4 console_error one 2",
		"index.html:5 uncaught_exception Uncaught (in promise) Error: no",
		"index.html:8 missing_resource gone.png",
		"index.html:9 blocked_resource "+neighbour.URL+"/a.png",
		"index.html:0 overflow p#wide",
		"app.js:3 uncaught_exception Uncaught ReferenceError: lost",
		"app.js:4 missing_resource data.json",
		"blank.html:0 blank_page",
		"blank.html:1 missing_resource gone.css",
		"notes.md:14 diagram_failed",
		"notes.md:21 uncaught_exception Uncaught ReferenceError: boom")
	if reached.Load() {
		t.Error("the page reached another port")
	}
	if !slices.ContainsFunc(r.Warnings, func(w artifact.Warning) bool { return w.File == "index.html" && w.Line == 9 }) {
		t.Errorf("publish's warning is not among %v", r.Warnings)
	}
	if warnings, errs := r.Distinct(); len(warnings) != 0 || len(errs) != len(r.Errors) || !strings.Contains(fmt.Sprint(errs), "a.png?v=1 was blocked; publish with --vendor") {
		t.Errorf("told once each, the faults are %v and %v", warnings, errs)
	}
	if shot, err := png.DecodeConfig(bytes.NewReader(r.Screenshot)); err != nil || shot.Width != 1280 {
		t.Errorf("the screenshot is %+v: %v", shot, err)
	}
}

func TestAFloodEndsTheCheck(t *testing.T) {
	t.Parallel()
	r := checkFolder(t, check.Options{Timeout: time.Minute}, map[string]string{"index.html": "<p>a<script>for (;;) console.log(1)</script>", "b.md": "b"})
	expect(t, r, "index.html:0 console_flood")
	if len(r.Warnings) != 1 || r.Warnings[0].Code != check.WarnNotChecked {
		t.Errorf("the page that was left out has the warnings %v", r.Warnings)
	}
}

func TestAHangEndsTheCheck(t *testing.T) {
	t.Parallel()
	r := checkFolder(t, check.Options{Timeout: time.Second, Screenshot: true}, map[string]string{"index.html": "<p>a<script>for (;;);</script>"})
	expect(t, r, "index.html:0 page_hangs")
	if !strings.Contains(fmt.Sprint(r.Warnings), "no screenshot") {
		t.Errorf("the lack of a screenshot is not among %v", r.Warnings)
	}
}

func TestNoBrowserNamesTheFix(t *testing.T) {
	t.Setenv(browser.PathVariable, filepath.Join(t.TempDir(), "none"))
	if _, err := check.Start(t.Context(), check.Options{}); err == nil || !strings.Contains(artifact.AsError(err).Hint, "Chromium") {
		t.Errorf("got %v", err)
	}
}
