//go:build unix

package pipeline_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/design"
	"github.com/offprint-dev/offprint/design/pipeline"
	"github.com/offprint-dev/offprint/internal/designtest"
	"github.com/offprint-dev/offprint/internal/testserver"
)

// clone is a checkout of a small design system, and its way to a server.
type clone struct {
	*testing.T
	dir    string
	remote *pipeline.Remote
	env    map[string]string
}

func box(title, colour string, more ...string) string {
	return fmt.Sprintf("export default { title: %q };\nexport const Plain = () => <div style={{ width: 40, height: 40, background: %q }} />;\n%s",
		title, colour, strings.Join(more, "\n"))
}

func newClone(t *testing.T, s *testserver.Server) *clone {
	t.Helper()
	dir := designtest.Repo(t, map[string]string{
		".storybook/main.js":    `export default { stories: ["../src/*.stories.jsx"] };`,
		"src/index.js":          "export const size = 40;",
		"src/Alert.stories.jsx": box("Alert", "red"),
		"src/Badge.stories.jsx": box("Badge", "blue"),
	})
	return &clone{T: t, dir: dir, remote: &pipeline.Remote{Client: s.Client, Memory: filepath.Join(t.TempDir(), "memory.json")}}
}

// another is a second checkout for the same project, with no cache.
func (c *clone) another(s *testserver.Server) *clone {
	other := newClone(c.T, s)
	other.remote.Project = c.remote.ProjectID()
	return other
}

func (c *clone) write(path, text string) {
	designtest.Write(c.T, c.dir, map[string]string{path: text})
}

func (c *clone) git(args ...string) string {
	c.Helper()
	cmd := exec.CommandContext(c.Context(), "git", append([]string{"-c", "user.name=t", "-c", "user.email=t@example.test"}, args...)...)
	cmd.Dir, cmd.Env = c.dir, append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
	out, err := cmd.CombinedOutput()
	if err != nil {
		c.Fatalf("git %v: %v: %s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (c *clone) commit() string {
	c.git("add", ".")
	c.git("commit", "-q", "--allow-empty", "-m", artifact.NewID())
	return c.git("rev-parse", "HEAD")
}

func (c *clone) options(o pipeline.Options) pipeline.Options {
	o.Dir, o.Remote, o.Getenv = c.dir, c.remote, func(name string) string { return c.env[name] }
	return o
}

// sync and check expect an error code, or none, and then a summary of the verdict.
func (c *clone) sync(o pipeline.Options, code artifact.Code, want string) *design.Verdict {
	c.Helper()
	v, err := pipeline.Sync(c.Context(), c.options(o))
	return c.expect(v, err, code, want)
}

func (c *clone) check(code artifact.Code, want string) *design.Verdict {
	c.Helper()
	v, err := pipeline.Check(c.Context(), c.options(pipeline.Options{}))
	return c.expect(v, err, code, want)
}

func (c *clone) expect(v *design.Verdict, err error, code artifact.Code, want string) *design.Verdict {
	c.Helper()
	if v == nil || (err == nil) != (code == "") || err != nil && !artifact.Is(err, code) || v.OK != (err == nil) {
		c.Fatalf("wanted the code %q, and got %v", code, err)
	}
	if got := summary(v); want != "" && got != want {
		c.Fatalf("the verdict is\n%s, not\n%s\n%v %v", got, want, v.Errors, v.Warnings)
	}
	text, _ := os.ReadFile(filepath.Join(c.dir, pipeline.VerdictPath))
	var saved design.Verdict
	if json.Unmarshal(text, &saved) != nil || summary(&saved) != summary(v) || strings.Contains(string(text), ": null") {
		c.Fatalf("the verdict's file holds %s", text)
	}
	for _, component := range v.Components {
		for _, p := range component.Previews {
			if _, err := os.Stat(filepath.Join(c.dir, p.Screenshot)); p.Status == design.OK && !p.Unverified && (err != nil || p.Screenshot == "") {
				c.Fatalf("%s has no screenshot at %q", p.ID, p.Screenshot)
			}
		}
	}
	return v
}

func summary(v *design.Verdict) string {
	var captured []string
	for _, c := range v.Components {
		for _, p := range c.Previews {
			if p.Captured {
				captured = append(captured, p.ID)
			}
		}
	}
	words := []string{string(v.Tier), fmt.Sprint(captured)}
	for i, names := range [][]string{v.PendingGrades, v.Rejected, v.Removed} {
		if len(names) > 0 {
			words = append(words, fmt.Sprint([]string{"pending", "rejected", "removed"}[i], names))
		}
	}
	if v.Outcome != "" {
		words = append(words, v.Outcome)
	}
	if v.Version != 0 {
		words = append(words, fmt.Sprint("v", v.Version))
	}
	return strings.Join(words, " ")
}

func (c *clone) warned(v *design.Verdict, code string) {
	c.Helper()
	if !slices.ContainsFunc(v.Warnings, func(w artifact.Warning) bool { return w.Code == code }) {
		c.Errorf("no warning %s in %+v", code, v.Warnings)
	}
}

func (c *clone) grade(name string, accept bool) {
	c.Helper()
	if _, err := pipeline.Grade(c.Context(), pipeline.GradeOptions{Dir: c.dir, Remote: c.remote, Name: name, Accept: accept}); err != nil {
		c.Fatal(err)
	}
}

// export returns the files of the project's head, or of a proposal.
func (c *clone) export(proposal int) map[string]string {
	c.Helper()
	dir, files := c.TempDir(), map[string]string{}
	_, err := pipeline.Export(c.Context(), c.remote, api.VersionInput{Target: api.Target{Artifact: c.remote.ProjectID()}, Proposal: proposal}, dir)
	if err == nil {
		err = filepath.WalkDir(dir, func(path string, entry os.DirEntry, err error) error {
			if data, err := os.ReadFile(path); err == nil {
				files[strings.TrimPrefix(path, dir+"/")] = string(data)
			}
			return err
		})
	}
	if err != nil {
		c.Fatal(err)
	}
	return files
}

// replace makes the files the project's head, as no sync would.
func (c *clone) replace(files map[string]string) {
	c.Helper()
	in := testserver.Input(design.ReadmePath, files)
	in.Artifact, in.Kind, in.Force = c.remote.ProjectID(), artifact.KindDesign, true
	if _, err := client.Call(c.Context(), c.remote.Client, api.Publish, in); err != nil {
		c.Fatal(err)
	}
}
