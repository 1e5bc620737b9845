package publish_test

import (
	"os"
	"strings"
	"testing"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/testserver"
	"github.com/offprint-dev/offprint/publish"
)

func TestConflictOutsideTheFolderNamesTheWayOut(t *testing.T) {
	s := testserver.Start(t)
	const page = "![](../img/a.svg)"
	d := newDesk(t, s, files{"docs/p.md": page, "img/a.svg": "old"})
	id := d.publish(opts{Path: "docs/p.md"}, api.Created).ID
	s.Publish(t, id, "p.md", files{"p.md": page, "img/a.svg": "new"})
	_, err := d.tryPull(publish.PullOptions{Artifact: id, Dir: "docs"})
	side, source := d.path("docs/img/a.remote-v2.svg"), d.path("img/a.svg")
	refusal(t, err, artifact.CodeConflict, "never writes outside", "move", side, source)
	equal(t, strings.Contains(artifact.AsError(err).Hint, "markers"), false)
	assert.OK(t, os.Rename(side, source))
	d.publish(opts{Path: "docs/p.md"}, api.Unchanged)
}

func TestPullUpdatesOnlyTheDotfilesThatThePathNamed(t *testing.T) {
	s := testserver.Start(t)
	d := newDesk(t, s, files{"own/a.md": "x", "own/.conf": "1"})
	id := d.publish(opts{Path: "own", Files: []string{".conf"}}, api.Created).ID
	_, err := d.tryPull(publish.PullOptions{Artifact: id, Dir: "copy", Dotfiles: true})
	assert.OK(t, err)
	s.Publish(t, id, "a.md", files{"a.md": "x", ".conf": "2", ".other": "2"})
	r := d.pull(id, "own")
	d.has("own", files{"a.md": "x", ".conf": "2"})
	equal(t, r.Warnings[0].File, ".other")
	equal(t, strings.Contains(r.Warnings[0].Message, "--dotfiles"), true)
	_, err = d.tryPull(publish.PullOptions{Artifact: id, Dir: "copy"})
	refusal(t, err, artifact.CodeConflict)
	equal(t, d.tree("copy")[".conf"], "1")
}

func TestFolderSentByNameIsNotLeftOut(t *testing.T) {
	d := newDesk(t, nil, files{"a.md": "x", ".well-known/s.txt": "1"})
	o := opts{Path: ".", Files: []string{".well-known/s.txt"}}
	equal(t, leftOut(d.plan(o)), "")
	d.write(files{".well-known/more.txt": "1"})
	equal(t, leftOut(d.plan(o)), ".well-known/")
}

func TestFileList(t *testing.T) {
	d := newDesk(t, nil, files{"p.md": "x", "a.md": "a", "b.png": "b"})
	o := opts{Path: "p.md", Files: []string{"a.md,b.png"}}
	equal(t, paths(d.plan(o)), "a.md b.png p.md")
	refusal(t, d.try(opts{Path: "p.md", Files: []string{"a.md,"}}), artifact.CodeNotFound)
	d.write(files{"a.md,b.png": "c"})
	equal(t, paths(d.plan(o)), "a.md,b.png p.md")
}

func TestHomeIsNotPublished(t *testing.T) {
	d := newDesk(t, nil, files{"home/token": "secret"})
	t.Setenv("OFFPRINT_HOME", d.path("home"))
	_, err := d.tryPlan(opts{Path: "home"})
	refusal(t, err, artifact.CodeUnsafePath, "credentials")
}
