package publish_test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/testserver"
	"github.com/offprint-dev/offprint/publish"
)

// TestMain seeds the property tests; -rapid.seed picks another seed.
func TestMain(m *testing.M) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "40")); err != nil {
		panic(err)
	}
	m.Run()
}

func TestAnyTreePullsBack(t *testing.T) {
	s := testserver.Start(t)
	name := rapid.StringMatching(`[a-z%#?&'é世 -][a-z0-9%.é -]{0,6}`)
	ext := rapid.SampledFrom([]string{"", ".md", ".html", ".css", ".js", ".svg", ".png", ".txt"})
	rapid.Check(t, func(rt *rapid.T) {
		tree := files{}
		for i := range rapid.IntRange(1, 6).Draw(rt, "files") {
			path := ""
			for _, folder := range rapid.SliceOfN(name, 0, 2).Draw(rt, "folders") {
				path += folder + "D/"
			}
			path += fmt.Sprint(name.Draw(rt, "name"), i, ext.Draw(rt, "ext"))
			tree[path] = strings.TrimPrefix(string(rapid.SliceOfN(rapid.Byte(), 0, 200).Draw(rt, "bytes")), "-> ")
		}
		from, to := newDesk(t, s, tree), newDesk(t, s, nil)
		to.pull(from.publish(opts{Path: "."}, api.Created).ID, "copy")
		if got := to.tree("copy"); !maps.Equal(got, tree) {
			rt.Fatalf("pulled %q", got)
		}
		to.publish(opts{Path: "copy"}, api.Unchanged)
	})
}

func TestPullMerges(t *testing.T) {
	s := testserver.Start(t)
	base := files{"index.md": "a\n\nb\n", "theirs.txt": "1", "mine.txt": "1", "d/gone.txt": "1", "edited.txt": "1", "deleted.txt": "1", "f": "1", "g/h": "1"}
	d := newDesk(t, s, base)
	id := d.publish(opts{Path: "."}, api.Created).ID
	s.Publish(t, id, "index.md", files{"index.md": "A\n\nb\n", "theirs.txt": "2", "mine.txt": "1", "deleted.txt": "1", "new.txt": "2", "f/x.txt": "2", "g": "2"})
	d.write(files{"index.md": "a\n\nB\n", "mine.txt": "3", "edited.txt": "3", "own.txt": "3"})
	d.remove("deleted.txt")
	refusal(t, d.try(opts{Path: "."}), artifact.CodeStale)
	r := d.pull(id, ".")
	equal(t, fmt.Sprint(r.Written, r.Merged, r.Removed, len(r.Warnings)), "[f/x.txt g new.txt theirs.txt] [index.md] [d/gone.txt f g/h] 1")
	d.has(".", files{"index.md": "A\n\nB\n", "theirs.txt": "2", "mine.txt": "3", "edited.txt": "3", "own.txt": "3", "new.txt": "2", "f/x.txt": "2", "g": "2"})
	d.publish(opts{Path: "."}, api.Updated)
	d.publish(opts{Path: "index.md"}, api.Unchanged)
}

func TestPullWhenTheBaseIsGone(t *testing.T) {
	s := testserver.Start(t)
	d := newDesk(t, s, files{"index.md": "1", "mine.txt": "1", "gone.txt": "1"})
	id := d.publish(opts{Path: "."}, api.Created).ID
	s.Publish(t, id, "index.md", files{"index.md": "2", "mine.txt": "1"})
	_, err := client.Call(t.Context(), s.Client, api.PurgeVersion, api.VersionInput{Target: api.Target{Artifact: id}, Version: 1})
	assert.OK(t, err)
	d.write(files{"mine.txt": "3"})
	refusal(t, d.try(opts{Path: "."}), artifact.CodeStale)
	d.pull(id, ".")
	d.has(".", files{"index.md": "2", "mine.txt": "3"})
	d.publish(opts{Path: "."}, api.Updated)
}

func TestConflictsBlockUntilResolved(t *testing.T) {
	s := testserver.Start(t)
	d := newDesk(t, s, files{"index.md": "a\n", "i.png": "\x001", "gone.txt": "1"})
	id := d.publish(opts{Path: "."}, api.Created).ID
	s.Publish(t, id, "index.md", files{"index.md": "theirs\n", "i.png": "\x002", "gone.txt": "2", "both.txt": "2\n"})
	d.write(files{"index.md": "mine\n", "i.png": "\x003", "both.txt": "3\n"})
	d.remove("gone.txt")
	r, err := d.tryPull(publish.PullOptions{Artifact: id, Dir: "."})
	refusal(t, err, artifact.CodeConflict)
	equal(t, fmt.Sprint(r.Conflicts), "[both.txt gone.txt i.png index.md]")
	d.has(".", files{
		"index.md": "<<<<<<< local\nmine\n=======\ntheirs\n>>>>>>> version 2\n", "both.txt": "<<<<<<< local\n3\n=======\n2\n>>>>>>> version 2\n",
		"i.png": "\x003", "i.remote-v2.png": "\x002", "gone.remote-v2.txt": "2",
	})
	_, err = d.tryPull(publish.PullOptions{Artifact: id, Dir: "."})
	refusal(t, err, artifact.CodeConflict)
	refusal(t, d.try(opts{Path: "index.md", New: true}), artifact.CodeConflict, "index.md")
	d.write(files{"index.md": "```\n<<<<<<< HEAD\n```\n", "both.txt": "23"})
	d.remove("gone.remote-v2.txt")
	refusal(t, d.try(opts{Path: "index.md", Force: true}), artifact.CodeConflict, "i.remote-v2.png")
	d.remove("i.remote-v2.png")
	d.publish(opts{Path: "."}, api.Updated)
}

func TestPulledCopyMakesTheSameVersion(t *testing.T) {
	s := testserver.Start(t)
	d := newDesk(t, s, files{
		"docs/r.md": "# H\n![](../img/a.png) ![](b.png)", "img/a.png": "a", "docs/b.png": "b", "docs/unrelated.txt": "x",
		"data.csv": "1", ".conf": "theirs", "tls.key": "k",
	})
	id := d.publish(opts{Path: "docs/r.md", Title: "Given", Files: []string{"d/x.csv=data.csv", ".conf", "tls.key"}}, api.Created).ID

	d.write(files{"copy/.conf": "my secret"})
	equal(t, fmt.Sprint(d.pull(id, "copy").Skipped), "[.conf]")
	d.publish(opts{Path: "copy"}, api.Unchanged)
	d.write(files{"copy/tls.key": "my key"})
	d.publish(opts{Path: "copy/r.md"}, api.Unchanged)

	d.write(files{"copy/r.md": "# H\n![](../img/a.png)"})
	r := d.publish(opts{Path: "copy/r.md"}, api.Updated)
	equal(t, fmt.Sprint(r.Title, r.Changes), "Given[{b.png removed} {r.md modified}]")
	d.remove("copy/b.png")
	d.publish(opts{Path: "copy"}, api.Unchanged)

	// Back where it came from, nothing is duplicated, and the options need not be repeated.
	d.pull(id, "docs")
	d.has("docs", files{"r.md": "# H\n![](../img/a.png)", "unrelated.txt": "x"})
	d.publish(opts{Path: "docs/r.md"}, api.Unchanged)

	// A source outside the folder is not written to, and its new content is not lost.
	d.write(files{"copy/d/x.csv": "2"})
	d.publish(opts{Path: "copy"}, api.Updated)
	_, err := d.tryPull(publish.PullOptions{Artifact: id, Dir: "docs"})
	refusal(t, err, artifact.CodeConflict, "data.csv", "d/x.remote-v3.csv")
	equal(t, d.tree(".")["data.csv"], "1")

	_, err = d.tryPull(publish.PullOptions{Artifact: id, Dir: "dots", Dotfiles: true})
	assert.OK(t, err)
	equal(t, d.tree("dots")[".conf"], "theirs")
	d.publish(opts{Path: "dots"}, api.Unchanged)
}

func TestPullMergesIntoARenamedSource(t *testing.T) {
	s := testserver.Start(t)
	d := newDesk(t, s, files{"a.md": "x", "build/out.txt": "1"})
	o := opts{Path: "a.md", Files: []string{"data.txt=build/out.txt"}}
	id := d.publish(o, api.Created).ID
	s.Publish(t, id, "a.md", files{"a.md": "x", "data.txt": "2"})
	d.pull(id, ".")
	d.has(".", files{"a.md": "x", "build/out.txt": "2"})
	d.publish(o, api.Unchanged)
}

func TestPullIntoAFolderPublishedWithASymlink(t *testing.T) {
	s := testserver.Start(t)
	d := newDesk(t, s, files{"index.md": "x", "real.txt": "1", "link.txt": "-> real.txt"})
	id := d.publish(opts{Path: "."}, api.Created).ID
	s.Publish(t, id, "index.md", files{"index.md": "x", "real.txt": "2", "link.txt": "2"})
	d.pull(id, ".")
	d.has(".", files{"index.md": "x", "real.txt": "2"})
	d.publish(opts{Path: "."}, api.Unchanged)
	d.remove("link.txt")
	equal(t, fmt.Sprint(d.publish(opts{Path: "."}, api.Updated).Changes), "[{link.txt removed}]")
}

func TestPullOfAnOldVersionOrIntoAnEmptiedFolder(t *testing.T) {
	s := testserver.Start(t)
	id := s.Publish(t, "", "a.md", files{"a.md": "one", "b.txt": "b"}).ID
	s.Publish(t, id, "a.md", files{"a.md": "two", "b.txt": "b"})
	d := newDesk(t, s, nil)
	d.pull(id, "c")
	_, err := d.tryPull(publish.PullOptions{Artifact: id, Dir: "c", Version: 1})
	assert.OK(t, err)
	d.has("c", files{"a.md": "one", "b.txt": "b"})
	refusal(t, d.try(opts{Path: "c"}), artifact.CodeStale)
	d.remove("c")
	d.pull(id, "c")
	d.has("c", files{"a.md": "two", "b.txt": "b"})
}

func TestPullFollowsNoSymlink(t *testing.T) {
	s := testserver.Start(t)
	id := s.Publish(t, "", "a.md", files{"a.md": "x", "d/b.txt": "x"}).ID
	for link, target := range map[string]string{"c/d": "../else", "c/d/b.txt": "../own.txt"} {
		d := newDesk(t, s, files{link: "-> " + target, "else/e": "", "c/own.txt": "mine"})
		_, err := d.tryPull(publish.PullOptions{Artifact: id, Dir: "c"})
		refusal(t, err, artifact.CodeUnsafePath, "symlink")
		d.has(".", files{"else/e": "", "c/own.txt": "mine"})
	}
}

func TestPullChecksWhatTheServerSays(t *testing.T) {
	s := testserver.Start(t)
	id := s.Publish(t, "", "a.md", files{"a.md": "x", "bbbb/b.txt": "true"}).ID
	for _, c := range []struct {
		from, to string
		code     artifact.Code
	}{
		{"bbbb/b", "../b/b", artifact.CodeUnsafePath},
		{"bbbb/b", "/bbb/b", artifact.CodeUnsafePath},
		{"bbbb/b", ".GiT/b", artifact.CodeUnsafePath},
		{"bbbb/b", "a.md/b", artifact.CodeUnsafePath},
		{"xtrue", "xlies", artifact.CodeCorrupt},
	} {
		d := newDesk(t, s, nil)
		d.client = through(t, s, func(r *http.Response) error {
			body, err := io.ReadAll(r.Body)
			r.Body = io.NopCloser(bytes.NewReader(bytes.ReplaceAll(body, []byte(c.from), []byte(c.to))))
			return err
		})
		_, err := d.tryPull(publish.PullOptions{Artifact: id, Dir: "c", Dotfiles: true})
		refusal(t, err, c.code)
		d.has(".", files{})
	}
}

func TestPathsThatDifferInCase(t *testing.T) {
	s := testserver.Start(t)
	tree := files{"a.md": "x", "B.txt": "1", "b.txt": "2"}
	d := newDesk(t, s, files{"probe/A": "", "probe/a": ""})
	_, err := d.tryPull(publish.PullOptions{Artifact: s.Publish(t, "", "a.md", tree).ID, Dir: "c"})
	if len(d.tree("probe")) == 1 {
		refusal(t, err, artifact.CodeUnsafePath, "B.txt", "b.txt")
		tree = files{}
	}
	d.has("c", tree)
}
