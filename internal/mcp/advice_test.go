package mcp_test

import (
	"testing"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/mcp"
)

func TestHintsNameTools(t *testing.T) {
	for hint, want := range map[string]string{
		"Run `publisher pull abc out` first.":                  "Call `pull` with url abc and dir out first.",
		"`publisher comments REF --json` gives ids.":           "`comments` gives ids.",
		"Wait, or run `publisher workflow stop wf_1`.":         "Wait, or call `workflow_status` with stop and run_id wf_1.",
		"Change it, and run `designsync sync`.":                "Change it, and call `design_sync`.",
		"Rename a--file.md, or leave it out with --exclude.":   "Rename a--file.md.",
		"`publisher list --deleted` shows them.":               "`publisher list --deleted` shows them. No tool runs that command, so tell the person.",
		"The person can start it as `publisher mcp --root D`.": "The person can start it as `publisher mcp --root D`.",
		"Run `npm install`.":                                   "Run `npm install`.",
	} {
		if got := mcp.Advised(artifact.Errorf(artifact.CodeFailed, "no").WithHint("%s", hint)).Hint; got != want {
			t.Errorf("%q became %q", hint, got)
		}
	}
}
