package capture_test

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/png"
	"io/fs"
	"testing"
	"time"

	"github.com/offprint-dev/offprint/design"
	"github.com/offprint-dev/offprint/design/capture"
)

func start(t *testing.T, timeout time.Duration) *capture.Browser {
	t.Helper()
	b, err := capture.Start(t.Context(), capture.Options{Timeout: timeout})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(b.Close)
	return b
}

// page is a story with that markup, which is done when the script, an async function's body, returns.
func page(markup, script string) string {
	return fmt.Sprintf(`<!doctype html><meta charset="utf-8"><script>
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const check = (ok, what) => { if (!ok) throw new Error(what) };
window.__offprintStory = new Promise((resolve) => addEventListener("load", resolve)).then(async () => { %s })
  .then(() => ({ status: "ok" }), (e) => ({ status: "error", message: e.message, stack: e.stack }));
</script><body style="margin:0">%s`, script, markup)
}

func source(files map[string]string) capture.Source {
	return func(_ context.Context, path string) ([]byte, error) {
		body, ok := files[path]
		if !ok {
			return nil, fs.ErrNotExist
		}
		return []byte(body), nil
	}
}

func job(files capture.Source, name string) capture.Job {
	return capture.Job{URL: "previews/" + name + ".html?id=" + name, Variant: design.Variant{Width: 400, Height: 300}, Files: files}
}

func run(t *testing.T, b *capture.Browser, jobs ...capture.Job) []capture.Result {
	t.Helper()
	results := make([]capture.Result, len(jobs))
	if err := b.Capture(t.Context(), jobs, func(i int, r capture.Result) { results[i] = r }); err != nil {
		t.Fatal(err)
	}
	return results
}

func picture(t *testing.T, r capture.Result) image.Image {
	t.Helper()
	img, err := png.Decode(bytes.NewReader(r.PNG))
	if err != nil {
		t.Fatalf("%s %s: %v", r.Status, r.Message, err)
	}
	return img
}
