package glob_test

import (
	"strings"
	"testing"

	"github.com/offprint-dev/offprint/design/discover/glob"
	"github.com/offprint-dev/offprint/internal/designtest"
)

func TestFind(t *testing.T) {
	dir, files := t.TempDir(), map[string]string{}
	for name := range strings.FieldsSeq("a.s.ts b.s.jsx x/c.s.tsx x/y/é.s.js x/skip.s.ts .hidden/d.s.ts node_modules/e.s.ts") {
		files[name] = ""
	}
	designtest.Write(t, dir, files)
	for pattern, want := range map[string]string{
		"**/*.s.@(ts|tsx)":     "a.s.ts x/c.s.tsx x/skip.s.ts",
		"*.s.[tj]s?(x)":        "a.s.ts b.s.jsx",
		"{x/y,.hidden}/*":      ".hidden/d.s.ts x/y/é.s.js",
		"x/**/!(skip).s.*":     "x/c.s.tsx x/y/é.s.js",
		"./x/y/**":             "x/y/é.s.js",
		"**/é.s.(js|{ts,tsx})": "x/y/é.s.js",
		"none/**/*":            "",
	} {
		if got, err := glob.Find(dir, pattern); err != nil || strings.Join(got, " ") != want {
			t.Errorf("%s: got %v, %v", pattern, got, err)
		}
	}
	if _, err := glob.Find(dir, "*.@(ts"); err == nil {
		t.Error("an open group was accepted")
	}
}
