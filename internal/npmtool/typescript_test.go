package npmtool

import (
	"encoding/json"
	"os"
	"testing"
)

// The compiler's API client in node_modules documents the protocol, so the two must move together.
func TestTypeScriptIsTheLockedOne(t *testing.T) {
	text, err := os.ReadFile("../../package-lock.json")
	if err != nil {
		t.Fatal(err)
	}
	var lock struct {
		Packages map[string]struct{ Version, Integrity string }
	}
	if err := json.Unmarshal(text, &lock); err != nil {
		t.Fatal(err)
	}
	tool := TypeScript()
	if locked := lock.Packages["node_modules/"+tool.Package]; locked.Version != tool.Version || locked.Integrity != tool.Integrity {
		t.Errorf("pinned %+v, locked %+v", tool, locked)
	}
}
