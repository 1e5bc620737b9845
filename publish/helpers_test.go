package publish_test

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/testserver"
	"github.com/offprint-dev/offprint/publish"
)

type (
	files = map[string]string
	opts  = publish.Options
)

// desk is a working folder with its remembered bases.
type desk struct {
	t      testing.TB
	dir    string
	bases  *publish.Bases
	client *client.Client
}

func newDesk(t testing.TB, s *testserver.Server, content files) *desk {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	assert.OK(t, err)
	d := &desk{t: t, dir: dir, bases: publish.OpenBases(t.TempDir(), "test")}
	if s != nil {
		d.client = s.Client
	}
	d.write(content)
	return d
}

func equal[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func refusal(t testing.TB, err error, code artifact.Code, words ...string) {
	t.Helper()
	if !artifact.Is(err, code) {
		t.Fatalf("got %v, want the code %s", err, code)
	}
	for _, word := range words {
		if e := artifact.AsError(err); !strings.Contains(e.Message+e.Hint, word) {
			t.Fatalf("%q (%q) does not say %q", e.Message, e.Hint, word)
		}
	}
}

func (d *desk) path(name string) string { return filepath.Join(d.dir, name) }

// write makes files; content that starts with "-> " makes a symlink.
func (d *desk) write(content files) {
	d.t.Helper()
	for name, text := range content {
		assert.OK(d.t, os.MkdirAll(filepath.Dir(d.path(name)), 0o755))
		if target, ok := strings.CutPrefix(text, "-> "); ok {
			assert.OK(d.t, os.Symlink(target, d.path(name)))
		} else {
			assert.OK(d.t, os.WriteFile(d.path(name), []byte(text), 0o644))
		}
	}
}

func (d *desk) remove(name string) { assert.OK(d.t, os.RemoveAll(d.path(name))) }

func (d *desk) tree(folder string) files {
	all := files{}
	root := os.DirFS(d.path(folder))
	assert.OK(d.t, fs.WalkDir(root, ".", func(name string, e fs.DirEntry, err error) error {
		if err == nil && e.Type().IsRegular() {
			var data []byte
			data, err = fs.ReadFile(root, name)
			all[name] = string(data)
		}
		return err
	}))
	return all
}

func (d *desk) has(folder string, want files) {
	d.t.Helper()
	if got := d.tree(folder); !maps.Equal(got, want) {
		d.t.Fatalf("%s holds %q, want %q", folder, got, want)
	}
}

func (d *desk) tryPlan(o opts) (*publish.Plan, error) {
	o.WorkDir, o.Bases = d.dir, d.bases
	p, err := publish.NewPlan(d.t.Context(), o)
	if err == nil {
		d.t.Cleanup(func() { _ = p.Close() })
	}
	return p, err
}

func (d *desk) plan(o opts) *publish.Plan {
	d.t.Helper()
	p, err := d.tryPlan(o)
	assert.OK(d.t, err)
	return p
}

func (d *desk) send(p *publish.Plan) (*publish.Result, error) {
	return publish.Send(d.t.Context(), d.client, d.bases, p, publish.SendOptions{})
}

func (d *desk) try(o opts) error {
	p, err := d.tryPlan(o)
	if err == nil {
		_, err = d.send(p)
	}
	return err
}

func (d *desk) publish(o opts, want api.Outcome) *publish.Result {
	d.t.Helper()
	r, err := d.send(d.plan(o))
	assert.OK(d.t, err)
	if r.Status != want {
		d.t.Fatalf("%s is %s (%v), want %s", o.Path, r.Status, r.Changes, want)
	}
	return r
}

func (d *desk) tryPull(o publish.PullOptions) (*publish.Pulled, error) {
	o.Dir = d.path(o.Dir)
	return publish.Pull(d.t.Context(), d.client, d.bases, o)
}

func (d *desk) pull(id, folder string) *publish.Pulled {
	d.t.Helper()
	pulled, err := d.tryPull(publish.PullOptions{Artifact: id, Dir: folder})
	assert.OK(d.t, err)
	return pulled
}

func join[T any](items []T, word func(T) string) string {
	words := make([]string, len(items))
	for i, item := range items {
		words[i] = word(item)
	}
	slices.Sort(words)
	return strings.Join(words, " ")
}

func paths(p *publish.Plan) string {
	return join(p.Manifest.Files, func(f artifact.File) string { return f.Path })
}

func leftOut(p *publish.Plan) string {
	return join(p.LeftOut, func(l publish.LeftOut) string { return l.Path })
}
