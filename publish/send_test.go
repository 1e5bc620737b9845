package publish_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/testserver"
	"github.com/offprint-dev/offprint/publish"
)

// through returns a client whose answers pass through edit; if that fails, the answer is lost.
func through(t *testing.T, s *testserver.Server, edit func(*http.Response) error) *client.Client {
	target, err := url.Parse(s.URL)
	assert.OK(t, err)
	proxy := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(target) }, ModifyResponse: edit,
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	})
	t.Cleanup(proxy.Close)
	c, err := client.New(proxy.URL, s.Token)
	assert.OK(t, err)
	return c
}

func TestPathsAndArtifacts(t *testing.T) {
	s := testserver.Start(t)
	big := strings.Repeat("x", 100_000)
	d := newDesk(t, s, files{"s/index.md": "one", "s/a.txt": big, "s/copy.txt": big, "alias": "-> s"})
	first := d.publish(opts{Path: "s"}, api.Created)
	equal(t, first.UploadedBytes, 100_003)
	equal(t, d.publish(opts{Path: "alias/"}, api.Unchanged).UploadedBytes, 0)

	d.write(files{"s/index.md": "two", "s/new.txt": big + "y"})
	dry, err := publish.Send(t.Context(), d.client, d.bases, d.plan(opts{Path: "s"}), publish.SendOptions{DryRun: true})
	assert.OK(t, err)
	equal(t, dry.PendingBytes, 100_004)
	second := d.publish(opts{Path: "s"}, api.Updated)
	equal(t, fmt.Sprint(second.ID == first.ID, second.Version, second.UploadedBytes, second.Added), "true 2 100004 [new.txt]")

	d.publish(opts{Path: "s/index.md"}, api.Created)
	third := d.publish(opts{Path: "s", New: true}, api.Created)
	id, _ := d.bases.Lookup(d.path("alias"))
	equal(t, id, third.ID)

	_, err = client.Call(t.Context(), s.Client, api.DeleteArtifact, api.Target{Artifact: third.ID})
	assert.OK(t, err)
	refusal(t, d.try(opts{Path: "s", Artifact: third.ID}), artifact.CodeNotFound)
	again := d.publish(opts{Path: "s"}, api.Created)
	equal(t, again.Warnings[0].Code, publish.WarnRecreated)

	assert.OK(t, d.bases.Forget(again.ID))
	_, ok := d.bases.Lookup(d.path("s"))
	equal(t, ok, false)
}

func TestStaleGuard(t *testing.T) {
	d := newDesk(t, testserver.Start(t), files{"my docs/a.md": "one", "my docs/b.md": "two"})
	id := d.publish(opts{Path: "my docs/a.md"}, api.Created).ID
	refusal(t, d.try(opts{Path: "my docs/b.md", Artifact: id}), artifact.CodeUnread, "publisher pull", id, "'my docs'")
	refusal(t, d.try(opts{Path: "my docs/b.md", Artifact: id, Base: 7}), artifact.CodeStale)
	refusal(t, d.try(opts{Path: "my docs/b.md", Base: 1}), artifact.CodeUsage)
	d.publish(opts{Path: "my docs/b.md", Artifact: id, Base: 1}, api.Updated)
	refusal(t, d.try(opts{Path: "my docs/a.md"}), artifact.CodeStale, "owner", "b.md", "--force")
	equal(t, d.publish(opts{Path: "my docs/a.md", Force: true}, api.Updated).Version, 3)
}

func TestNames(t *testing.T) {
	s := testserver.Start(t)
	one, two := newDesk(t, s, files{"a.md": "1\n\nx\n"}), newDesk(t, s, files{"a.md": "2\n\nx\n"})
	named := opts{Path: "a.md", Name: "nightly"}
	id := one.publish(named, api.Created).ID
	two.publish(named, api.Updated)
	one.publish(named, api.Updated)

	token, err := client.Call(t.Context(), s.Client, api.CreateToken, api.CreateTokenInput{})
	assert.OK(t, err)
	two.client, err = client.New(s.URL, token.Token)
	assert.OK(t, err)
	two.write(files{"a.md": "2\n\ny\n"})
	refusal(t, two.try(named), artifact.CodeStale)
	two.pull(id, ".")
	two.publish(named, api.Updated)
	two.has(".", files{"a.md": "1\n\ny\n"})
}

func TestLostAnswers(t *testing.T) {
	s := testserver.Start(t)
	d := newDesk(t, s, nil)
	lossy := through(t, s, func(*http.Response) error { return os.ErrDeadlineExceeded })
	lose := func(name, text string) {
		d.write(files{name: text})
		d.client = lossy
		refusal(t, d.try(opts{Path: name}), artifact.CodeUnreachable)
		d.client = s.Client
	}
	lose("a.md", "one")
	d.write(files{"a.md": "two"})
	equal(t, d.publish(opts{Path: "a.md"}, api.Updated).Version, 2)
	lose("a.md", "three")
	lose("a.md", "four")
	d.write(files{"a.md": "five"})
	equal(t, d.publish(opts{Path: "a.md"}, api.Updated).Version, 5)
	lose("a.md", "six")
	d.publish(opts{Path: "a.md"}, api.Unchanged)

	// A lost create that someone has built on is the base of the pull that follows.
	lose("b.md", "a\n\nb\n")
	list, err := client.Call(t.Context(), s.Client, api.ListArtifacts, api.ListArtifactsInput{Query: "b.md"})
	assert.OK(t, err)
	s.Publish(t, list.Items[0].ID, "b.md", files{"b.md": "A\n\nb\n"})
	d.write(files{"b.md": "a\n\nB\n"})
	refusal(t, d.try(opts{Path: "b.md"}), artifact.CodeUnread)
	d.pull(list.Items[0].ID, ".")
	equal(t, d.tree(".")["b.md"], "A\n\nB\n")
}

func TestFilesMayNotChangeAfterThePlan(t *testing.T) {
	s := testserver.Start(t)
	d := newDesk(t, s, files{"s/index.md": "x", "s/a.txt": "old"})
	id := d.publish(opts{Path: "s"}, api.Created).ID

	p := d.plan(opts{Path: "s"})
	d.write(files{"s/a.txt": "not even uploaded"})
	_, err := d.send(p)
	refusal(t, err, artifact.CodeFileChanged, "a.txt")

	// Between the request that asks what is missing and the one that sends it.
	d.write(files{"s/a.txt": strings.Repeat("a", 300_000)})
	d.client = through(t, s, func(*http.Response) error {
		return os.WriteFile(d.path("s/a.txt"), []byte(strings.Repeat("b", 300_000)), 0o644)
	})
	refusal(t, d.try(opts{Path: "s"}), artifact.CodeFileChanged, "a.txt")

	d.client = s.Client
	p = d.plan(opts{Path: "s"})
	equal(t, s.Publish(t, id, "index.md", files{"index.md": "x", "a.txt": "old", "theirs.txt": "x"}).Version, 2)
	d.pull(id, "s")
	_, err = d.send(p)
	refusal(t, err, artifact.CodeFileChanged, "pulled")
}

func TestOneOfSixteenRacersWins(t *testing.T) {
	s := testserver.Start(t)
	id := s.Publish(t, "", "a.md", files{"a.md": "start"}).ID
	d := newDesk(t, s, nil)
	errs, plans := make([]error, 16), make([]*publish.Plan, 16)
	for i := range plans {
		d.pull(id, fmt.Sprint(i))
		d.write(files{fmt.Sprint(i, "/a.md"): fmt.Sprint("racer ", i)})
		plans[i] = d.plan(opts{Path: fmt.Sprint(i)})
	}
	var group sync.WaitGroup
	for i, p := range plans {
		group.Go(func() { _, errs[i] = d.send(p) })
	}
	group.Wait()
	d.pull(id, "head")
	for i, err := range errs {
		if d.tree("head")["a.md"] == fmt.Sprint("racer ", i) {
			assert.OK(t, err)
		} else {
			refusal(t, err, artifact.CodeStale)
		}
	}
	equal(t, d.pull(id, "head").Version, 2)
}

func TestTwoFirstPublishesOfOnePathMakeOneArtifact(t *testing.T) {
	s := testserver.Start(t)
	d := newDesk(t, s, files{"a.md": "x"})
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			if err := d.try(opts{Path: "a.md"}); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	list, err := client.Call(t.Context(), s.Client, api.ListArtifacts, api.ListArtifactsInput{})
	assert.OK(t, err)
	equal(t, len(list.Items), 1)
}
