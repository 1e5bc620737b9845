package bundle_test

import (
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/offprint-dev/offprint/design"
	"github.com/offprint-dev/offprint/design/bundle"
	"github.com/offprint-dev/offprint/internal/designtest"
)

type files = map[string]string

// repo is a fixture whose entry is src/index.ts, and whose builds share a cache.
type repo struct {
	t     *testing.T
	sys   *design.System
	cache string
}

func newRepo(t *testing.T, tree files) *repo {
	t.Helper()
	t.Parallel()
	return serialRepo(t, tree)
}

func serialRepo(t *testing.T, tree files) *repo {
	t.Helper()
	// Nothing here renders, and compiling React DOM would be most of every test's time.
	tree["node_modules/react-dom/index.js"], tree["node_modules/react-dom/client.js"] = "", ""
	sys := &design.System{Name: "fixture", Workspace: designtest.Repo(t, tree), Dir: "."}
	for _, name := range slices.Sorted(maps.Keys(tree)) {
		if name == "src/index.ts" {
			sys.Entries = []string{name}
		} else if strings.Contains(name, ".stories.") {
			sys.Files = append(sys.Files, design.StoryFile{Path: name})
		}
	}
	return &repo{t: t, sys: sys, cache: filepath.Join(t.TempDir(), "cache")}
}

func (r *repo) write(tree files) { designtest.Write(r.t, r.sys.Workspace, tree) }

// try builds, and leaves problems to the caller.
func (r *repo) try() *bundle.Output {
	r.t.Helper()
	out, err := bundle.Build(r.t.Context(), bundle.Options{System: r.sys, CacheDir: r.cache})
	if err != nil {
		r.t.Fatal(err)
	}
	return out
}

func (r *repo) build() *bundle.Output {
	r.t.Helper()
	out := r.try()
	if out.Problem != nil {
		r.t.Fatal(out.Problem)
	}
	for _, page := range out.Pages {
		if page.Problem != nil {
			r.t.Fatal(page.Problem)
		}
	}
	return out
}

func (r *repo) css() string {
	r.t.Helper()
	return string(r.build().Files[design.BundleCSS])
}

// evaluate imports the bundle in Node, and returns an expression of its namespace m as JSON.
func (r *repo) evaluate(expression string) string {
	t := r.t
	t.Helper()
	out := r.build()
	tree := files{"package.json": `{"type": "module"}`, "run.js": `import * as m from "./bundle/index.js"; console.log(JSON.stringify(` + expression + `)); process.exit()`}
	for name, data := range out.Files {
		tree[name] = string(data)
	}
	dir := t.TempDir()
	designtest.Write(t, dir, tree)
	text, err := exec.CommandContext(t.Context(), "node", filepath.Join(dir, "run.js")).CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %.2000s", err, text[max(0, len(text)-2000):])
	}
	return strings.TrimSpace(string(text))
}

func (r *repo) expect(expression, want string) {
	r.t.Helper()
	if got := r.evaluate(expression); got != want {
		r.t.Errorf("%s = %s, want %s", expression, got, want)
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in %.1500s", part, text)
		}
	}
}

func problemAt(t *testing.T, p *design.Problem, file string, line int, words string) {
	t.Helper()
	if p == nil || p.File != file || p.Line != line || !strings.Contains(p.Message, words) {
		t.Errorf("problem = %v, want %q at %s:%d", p, words, file, line)
	}
}
