package publish_test

import (
	"errors"
	"net/http"
	"testing"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/home"
	"github.com/offprint-dev/offprint/internal/testserver"
	"github.com/offprint-dev/offprint/publish"
)

func TestPullingAPageLeavesItsFolderItsOwnArtifact(t *testing.T) {
	s := testserver.Start(t)
	d := newDesk(t, s, files{"index.md": "site", "report.md": "1"})
	site, report := d.publish(opts{Path: "."}, api.Created).ID, d.publish(opts{Path: "report.md"}, api.Created).ID
	index := d.publish(opts{Path: "index.md"}, api.Created).ID
	for _, text := range []string{"2", "3"} {
		s.Publish(t, report, "report.md", files{"report.md": text})
		d.pull(report, ".")
		equal(t, d.publish(opts{Path: "."}, api.Updated).ID, site)
		d.pull(site, ".")
		equal(t, d.publish(opts{Path: "index.md"}, api.Unchanged).ID, index)
	}
}

func TestPublishingAfterALostCreateWasDeleted(t *testing.T) {
	s := testserver.Start(t)
	d := newDesk(t, s, files{"a.md": "a"})
	d.client = through(t, s, func(*http.Response) error { return errors.New("lost") })
	refusal(t, d.try(opts{Path: "a.md"}), artifact.CodeUnreachable)
	d.client = s.Client
	list, err := client.Call(t.Context(), s.Client, api.ListArtifacts, api.ListArtifactsInput{})
	assert.OK(t, err)
	_, err = client.Call(t.Context(), s.Client, api.DeleteArtifact, api.Target{Artifact: list.Items[0].ID})
	assert.OK(t, err)
	d.publish(opts{Path: "a.md"}, api.Created)
	d.publish(opts{Path: "a.md"}, api.Unchanged)
}

func TestUndoingAnEditSendsNoBytes(t *testing.T) {
	d := newDesk(t, testserver.Start(t), files{"a.md": "one"})
	d.publish(opts{Path: "a.md"}, api.Created)
	d.write(files{"a.md": "two"})
	d.pull(d.publish(opts{Path: "a.md"}, api.Updated).ID, ".")
	d.write(files{"a.md": "one"})
	equal(t, d.publish(opts{Path: "a.md"}, api.Updated).UploadedBytes, 0)
}

func TestCredentialsInAFolderAreLeftOut(t *testing.T) {
	d := newDesk(t, nil, files{
		"index.md": "![](state/owner.token)", "state/owner.token": "secret", "state/data/offprint.db": "rows", "link.txt": "-> state/owner.token",
		"account.json": "{\n  \"type\": \"service_account\",\n  \"private_key\": \"-----BEGIN PRIVATE KEY-----\\nAAAA\"\n}",
		"guide.md":     "A key starts with -----BEGIN PRIVATE KEY-----",
	})
	t.Setenv(home.Variable, d.path("state"))
	p := d.plan(opts{Path: "."})
	equal(t, paths(p), "guide.md index.md")
	equal(t, leftOut(p), "account.json link.txt state/ state/owner.token")
}

func TestAnEmptyRemoteFileDoesNotDrawInALocalOne(t *testing.T) {
	s := testserver.Start(t)
	d := newDesk(t, s, files{"a.md": "a", "notes.txt": "private\n"})
	id := d.publish(opts{Path: "a.md"}, api.Created).ID
	s.Publish(t, id, "a.md", files{"a.md": "a", "notes.txt": ""})
	_, err := d.tryPull(publish.PullOptions{Artifact: id, Dir: "."})
	refusal(t, err, artifact.CodeConflict, "notes.txt")
	refusal(t, d.try(opts{Path: "a.md"}), artifact.CodeConflict)
	equal(t, d.tree(".")["notes.txt"], "private\n")
}
