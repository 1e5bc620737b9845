//go:build unix

package store

import (
	"testing"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/assert"
)

func testProposals(t *testing.T, f *fixture) {
	ctx, a := t.Context(), assert.Must(f.commit(f.fresh(""), "one", nil))
	c := Commit{Artifact: a, Content: Encode(&artifact.Manifest{Title: "two"}), Actor: f.actor, Source: &api.Source{Branch: "private", Commit: "abc"}}
	for _, name := range []string{"first", "again"} {
		c.Pack = &Pack{Name: name, Size: 100}
		assert.Must(f.Propose(ctx, c))
	}
	if used := assert.Must(f.Usage(ctx, a.Owner.ID)).Bytes; used != 200 {
		t.Errorf("two packs of 100 bytes count as %d", used)
	}
	assert.Must(f.PurgeVersion(ctx, a.ID, -1, nil))
	if left := assert.Must(one(ctx, f.reader, scanValue[string], `SELECT branch || git_commit FROM proposals`)); left != "" {
		t.Errorf("the purge left %q", left)
	}
	if c.Pack = nil; assert.Must(f.Propose(ctx, c)).Number != -2 {
		t.Error("a purged proposal's number was used again")
	}

	if err := f.ConfirmSync(ctx, a.ID, a.Head, api.Source{Branch: "main", Commit: "def", Default: true}); err != nil {
		t.Fatal(err)
	}
	for _, branch := range []string{"main", "topic"} {
		c.Source = &api.Source{Branch: branch}
		if p := assert.Must(f.Proposal(ctx, a.ID, -assert.Must(f.Propose(ctx, c)).Number)); p.Default != (branch == "main") {
			t.Errorf("a proposal from %s has default %t", branch, p.Default)
		}
	}
}
