package override

import (
	"strings"
	"testing"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/designtest"
)

func TestCheck(t *testing.T) {
	for _, c := range []struct{ file, declared, want string }{
		{"README.md", "", ""},
		{"props.mjs", "props", ""},
		{"props.mjs", "", "not declared"},
		{"helper.mjs", "", "not declared"},
		{"README.md", "discover", "missing"},
		{"build.mjs", "build", "not a step"},
	} {
		dir := t.TempDir()
		designtest.Write(t, dir, map[string]string{folder + c.file: ""})
		err := Check(dir, strings.Fields(c.declared))
		if (err == nil) != (c.want == "") || err != nil && (!strings.Contains(err.Error(), c.want) || artifact.AsError(err).Hint == "") {
			t.Errorf("%+v: %v", c, err)
		}
	}
}

func TestRun(t *testing.T) {
	t.Setenv("OFFPRINT_TOKEN", "not for scripts")
	for script, want := range map[string]string{
		`import fs from "node:fs"; console.log(JSON.stringify({n: JSON.parse(fs.readFileSync(0)).n + 1, token: process.env.OFFPRINT_TOKEN}))`: "",
		`console.error("no luck"); process.exit(3)`: "no luck",
		`console.log("hello")`:                      "did not write",
		`console.log('{"m": 1}')`:                   `"m"`,
		`console.log("{} {}")`:                      "more follows",
		``:                                          "empty",
	} {
		dir := t.TempDir()
		designtest.Write(t, dir, map[string]string{Path(Props): script})
		var out struct{ N int }
		err := Run(t.Context(), dir, Props, map[string]int{"n": 1}, &out)
		if want == "" && (err != nil || out.N != 2) || want != "" && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%s: %+v, %v", script, out, err)
		}
	}

	t.Setenv("PATH", t.TempDir())
	if err := Run(t.Context(), t.TempDir(), Props, nil, nil); err == nil || !strings.Contains(artifact.AsError(err).Hint, "Install Node.js") {
		t.Errorf("with no Node: %v", err)
	}
}
