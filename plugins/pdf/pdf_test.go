package pdf_test

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/browser"
	"github.com/offprint-dev/offprint/internal/browsertest"
	"github.com/offprint-dev/offprint/internal/plugintesting"
	"github.com/offprint-dev/offprint/internal/testserver"
	"github.com/offprint-dev/offprint/plugins/pdf"
)

func start(t *testing.T, source string) (*testserver.Server, api.Published, api.ProduceOutputInput) {
	s, m := testserver.Start(t), pdf.Manifest()
	m.ID = "printer" // the built-in one would run this test's binary
	plugintesting.Enable(t, s, m, pdf.New())
	p := s.Publish(t, "", "a.md", map[string]string{"a.md": source})
	return s, p, api.ProduceOutputInput{Target: api.Target{Artifact: p.ID}, Output: "pdf"}
}

func TestAnEarlierVersionIsPrintedWhole(t *testing.T) {
	t.Parallel()
	s, p, in := start(t, "# Café plan\n\n```mermaid\ngraph LR\nDraft --> Review\n```\n\n```go\nfunc main() { "+strings.Repeat("step(); ", 40)+"farRight() }\n```\n\n"+
		strings.Repeat("A paragraph.\n\n", 60)+"The last words.\n")
	s.Publish(t, p.ID, "a.md", map[string]string{"a.md": "Later"})
	in.Version, in.Params = 1, map[string]string{"paper": "Letter", "landscape": "true"}
	receipt, err := client.Call(t.Context(), s.Client, api.ProduceOutput, in)
	assert.OK(t, err)
	download, err := client.Call(t.Context(), s.Client, api.ReadAsset, api.AssetInput{Target: in.Target, Asset: receipt.Asset})
	assert.OK(t, err)
	defer download.Body.Close()
	data, err := io.ReadAll(download.Body)
	assert.OK(t, err)
	file := filepath.Join(t.TempDir(), "a.pdf")
	assert.OK(t, os.WriteFile(file, data, 0o600))
	out, err := exec.CommandContext(t.Context(), "pdftotext", file, "-").Output()
	assert.OK(t, err)
	text := string(out)
	for _, want := range []string{"Café plan", "Review", "farRight", "The last words."} {
		if !strings.Contains(text, want) {
			t.Errorf("%q is missing from %s", want, text)
		}
	}
	if strings.Contains(text, "graph LR") || strings.Count(text, "\f") < 3 || !strings.Contains(string(data), "/MediaBox [0 0 792 612]") {
		t.Errorf("the diagram is not drawn, or the sheets are wrong: %s", text)
	}
}

func TestTheMenuExports(t *testing.T) {
	t.Parallel()
	_, p, _ := start(t, "text")
	tab := browsertest.Open(t, p.OpenURL)
	tab.Eval(`HTMLAnchorElement.prototype.click = function () { window.saved = fetch(this.href).then((r) => r.text()) }; 0`)
	tab.Click(`[aria-label="More actions"]`)
	tab.Wait(`[...document.querySelectorAll("[role=menuitem]")].find((item) => item.textContent === "Export as PDF").click() ?? true`)
	tab.Wait(`window.saved.then((text) => text.startsWith("%PDF-"))`)
}

func TestWrongParametersAreRefused(t *testing.T) {
	t.Parallel()
	s, _, in := start(t, "text")
	for _, in.Params = range []map[string]string{{"paper": "a9"}, {"landscape": "sideways"}, {"colour": "red"}} {
		if _, err := client.Call(t.Context(), s.Client, api.ProduceOutput, in); !artifact.Is(err, artifact.CodeInvalid) {
			t.Errorf("%v gave %v", in.Params, err)
		}
	}
}

func TestASharedServerPrintsOnlyInASandbox(t *testing.T) {
	t.Parallel()
	s, _, in := start(t, "text")
	s.User(t, "ann")
	sandboxed, err := browser.Sandboxed(t.Context())
	assert.OK(t, err)
	if _, err := client.Call(t.Context(), s.Client, api.ProduceOutput, in); sandboxed != (err == nil) || err != nil && !strings.Contains(err.Error(), "sandbox") {
		t.Errorf("with sandboxed %v: %v", sandboxed, err)
	}
}
