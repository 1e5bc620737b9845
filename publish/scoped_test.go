package publish_test

import (
	"os"
	"testing"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/artifact/scope"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/testserver"
	"github.com/offprint-dev/offprint/publish"
)

func (d *desk) scope(deny ...string) *scope.Scope {
	return &scope.Scope{Roots: []string{d.dir}, Deny: deny}
}

func TestScopeLeavesOutWhatIsFoundAndRefusesWhatIsNamed(t *testing.T) {
	d := newDesk(t, nil, files{
		"s/index.html": `<img src="pay.csv"><img src="a.svg"><img src="prod.env"><img src="k.txt"><img src="alias.txt">`,
		"s/pay.csv":    "x", "s/a.svg": "<svg/>", "s/prod.env": "x", "s/k.txt": "# mine\n" + privateKey, "s/hr/a.md": "x",
	})
	assert.OK(t, os.Symlink("pay.csv", d.path("s/alias.txt")))
	within := d.scope("*.csv", "hr")
	for _, path := range []string{"s", "s/index.html"} {
		equal(t, paths(d.plan(opts{Path: path, Scope: within})), "a.svg index.html")
	}
	for _, file := range []string{"s/pay.csv", "a.txt=s/prod.env", "s/k.txt", "s/alias.txt", "s/hr", "../x", "a=//files.invalid/a"} {
		_, err := d.tryPlan(opts{Path: "s/index.html", Files: []string{file}, Scope: within})
		refusal(t, err, artifact.CodeUnsafePath)
	}
	_, err := d.tryPlan(opts{Path: "s/index.html", Root: "..", Scope: within})
	refusal(t, err, artifact.CodeUnsafePath, "outside")
}

func TestScopeReachesASecondRoot(t *testing.T) {
	d := newDesk(t, nil, files{"a/index.md": "![](../c/x.svg)", "b/data.csv": "1", "c/x.svg": "<svg/>"})
	within := &scope.Scope{Roots: []string{d.path("a"), d.path("b")}}
	equal(t, paths(d.plan(opts{Path: "index.md", Files: []string{d.path("b/data.csv")}, Scope: within})), "data.csv index.md")
}

func TestScopedPlanKeepsItsDestination(t *testing.T) {
	d := newDesk(t, testserver.Start(t), files{"a.md": "x"})
	plan := d.plan(opts{Path: "a.md", Scope: d.scope()})
	d.publish(opts{Path: "a.md"}, api.Created)
	_, err := d.send(plan)
	refusal(t, err, artifact.CodeFileChanged, "another artifact")
}

func TestScopedPull(t *testing.T) {
	s := testserver.Start(t)
	id := s.Publish(t, "", "index.md", files{"index.md": "theirs", "prod.env": "theirs", "pay.csv": "theirs"}).ID
	d := newDesk(t, s, files{"s/prod.env": "mine", "store": "mine"})
	within := d.scope("*.csv")
	_, err := d.tryPull(publish.PullOptions{Artifact: id, Dir: "s", Scope: within})
	assert.OK(t, err)
	d.has("s", files{"index.md": "theirs", "prod.env": "mine"})
	d.publish(opts{Path: "s", Scope: within}, api.Unchanged)

	assert.OK(t, os.Mkdir(d.path("linked"), 0o700))
	assert.OK(t, os.Link(d.path("store"), d.path("linked/index.md")))
	for _, dir := range []string{"linked", "../out", ".git/hooks"} {
		_, err = d.tryPull(publish.PullOptions{Artifact: id, Dir: dir, Scope: within})
		refusal(t, err, artifact.CodeUnsafePath)
	}
	d.has("linked", files{"index.md": "mine"})
}
