// Package design tests design sync from outside: the built commands, git and a real browser.
package design

import (
	"encoding/json"
	"image"
	"image/png"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/design"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/designtest"
	"github.com/offprint-dev/offprint/internal/testbin"
)

var bins testbin.Binaries

func TestMain(m *testing.M) { testbin.Main(m, &bins) }

var dependOnSources = sync.OnceValue(func() error { return testbin.DependOn("../..") })

type files = map[string]string

const storybookMain = `export default { stories: ["../src/*.stories.tsx"], staticDirs: ["../public"] };`

// kit is a system of two components, each with two stories.
func kit() files {
	all := files{
		".storybook/main.ts": storybookMain, "public/robots.txt": "",
		"src/index.ts": `export * from "./Button"; export * from "./Tag";`,
	}
	for _, name := range []string{"Button", "Tag"} {
		maps.Copy(all, painted(name, "navy"))
		all["src/"+name+".stories.tsx"] = strings.ReplaceAll(`import { NAME } from "./NAME";
export default { title: "NAME", component: NAME };
export const Short = { args: { label: "NAME" } };
export const Long = { args: { label: "A longer NAME" } };`, "NAME", name)
	}
	return all
}

// painted is the source of one of the kit's components.
func painted(name, colour string) files {
	return files{"src/" + name + ".tsx": `export function ` + name + `({ label }: { label: string }) {
  return <b style={{ color: "` + colour + `" }}>{label}</b>;
}`}
}

// repo is a design system's folder, and the home that runs designsync in it.
type repo struct {
	*testbin.Home
	t *testing.T
}

func newRepo(t *testing.T, content files) repo {
	t.Helper()
	assert.OK(t, dependOnSources())
	t.Parallel()
	return repo{testbin.NewHome(t, bins).As("designsync", designtest.Repo(t, content)), t}
}

func (r repo) with(env ...string) repo { return repo{r.With(env...), r.t} }

func (r repo) publisher() *testbin.Home { return r.As("publisher", r.Work) }

func (r repo) write(content files) { designtest.Write(r.t, r.Work, content) }

func (r repo) git(args ...string) {
	r.t.Helper()
	cmd := exec.CommandContext(r.t.Context(), "git", append([]string{"-c", "user.name=Test", "-c", "user.email=test@example.com"}, args...)...)
	cmd.Dir, cmd.Env = r.Work, append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	if out, err := cmd.CombinedOutput(); err != nil {
		r.t.Fatalf("git %q: %v\n%s", args, err, out)
	}
}

func (r repo) commit(content files) {
	r.t.Helper()
	r.write(content)
	r.git("add", "-A")
	r.git("commit", "--allow-empty", "-m", "Change")
}

// start makes the repo's project and its first commit, and syncs that.
func (r repo) start() verdict {
	r.t.Helper()
	r.git("init", "-b", "main")
	r.OK("create", "Kit")
	r.commit(nil)
	return r.verdict(0, "sync")
}

// clone is a fresh clone of the repo, with its packages installed, in the same home.
func (r repo) clone() repo {
	r.t.Helper()
	dir := filepath.Join(r.t.TempDir(), "clone")
	r.git("clone", ".", dir)
	assert.OK(r.t, os.Symlink(filepath.Join(r.Work, "node_modules"), filepath.Join(dir, "node_modules")))
	return repo{r.As("designsync", dir), r.t}
}

// head describes a project as its server has it now.
func (r repo) head(url string) (a api.Artifact) {
	r.t.Helper()
	r.publisher().JSON(&a, "show", url)
	return a
}

type verdict struct {
	design.Verdict
	repo repo
}

// verdict runs a check or a sync, which must exit as given.
func (r repo) verdict(exit int, args ...string) verdict {
	r.t.Helper()
	return r.decode(exit, r.Run(append(args, "--json")...))
}

func (r repo) decode(exit int, result testbin.Result) verdict {
	r.t.Helper()
	v := verdict{repo: r}
	if err := json.Unmarshal([]byte(result.Stdout), &v.Verdict); err != nil || result.Exit != exit || exit != 3 && v.OK != (exit == 0) {
		r.t.Fatalf("want exit %d and its verdict, got %d (%v)\n%s\n%s", exit, result.Exit, err, result.Stderr, result.Stdout)
	}
	return v
}

func (v verdict) previews() map[string]design.PreviewVerdict {
	all := map[string]design.PreviewVerdict{}
	for _, c := range v.Components {
		for _, p := range c.Previews {
			all[p.ID] = p
		}
	}
	return all
}

// preview returns one that must have the status.
func (v verdict) preview(id string, status design.Status) design.PreviewVerdict {
	v.repo.t.Helper()
	p := v.previews()[id]
	if p.Status != status {
		v.repo.t.Fatalf("%s is %q (%v), want %s, among %q", id, p.Status, p.Problem, status, slices.Sorted(maps.Keys(v.previews())))
	}
	return p
}

func (v verdict) pixels(id string) string {
	v.repo.t.Helper()
	return v.preview(id, design.OK).SHA256
}

// captured lists, in order and with spaces between, the ids that the browser rendered.
func (v verdict) captured() string {
	all := v.previews()
	maps.DeleteFunc(all, func(_ string, p design.PreviewVerdict) bool { return !p.Captured })
	return strings.Join(slices.Sorted(maps.Keys(all)), " ")
}

func (v verdict) screenshot(id string) image.Image {
	v.repo.t.Helper()
	picture, err := png.Decode(strings.NewReader(v.repo.Read(v.preview(id, design.OK).Screenshot)))
	assert.OK(v.repo.t, err)
	return picture
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}
