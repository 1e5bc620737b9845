package design

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/offprint-dev/offprint/design"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/testbin"
)

// noBrowser makes a run fail if it starts one.
const noBrowser = "OFFPRINT_CHROME=/no/browser/here"

func TestEachTierRendersOnlyWhatItMust(t *testing.T) {
	r := newRepo(t, kit())
	first := r.verdict(0, "sync")
	equal(t, "tier", first.Tier, design.Full)
	equal(t, "version", first.Version, 1)
	equal(t, "captured", first.captured(), "button--long button--short tag--long tag--short")
	var saved design.Verdict
	assert.OK(t, json.Unmarshal([]byte(r.Read(".design-sync/.resync-verdict.json")), &saved))
	equal(t, "the saved verdict's URL", saved.URL, first.URL)

	again := r.with(noBrowser).verdict(0, "sync")
	equal(t, "tier with nothing changed", again.Tier, design.Skip)
	equal(t, "bytes with nothing changed", again.UploadedBytes, 0)
	equal(t, "URL", again.URL, first.URL)

	r.write(files{".design-sync/conventions.md": "Use `Button` for actions.\n"})
	docs := r.verdict(0, "sync")
	equal(t, "tier after a change of docs", docs.Tier, design.Sample)
	equal(t, "version after it", docs.Version, 2)

	r.write(painted("Tag", "red"))
	summary := filepath.Join(t.TempDir(), "summary.md")
	changed := r.verdict(6, "sync", "--summary", summary)
	equal(t, "captured after an edit", changed.captured(), "tag--long tag--short")
	equal(t, "pending", strings.Join(changed.PendingGrades, " "), "Tag")
	equal(t, "the head", r.head(".").Version, 2)
	text, err := os.ReadFile(summary)
	assert.OK(t, err)
	testbin.Contains(t, string(text), "2 changed", "waiting for a grade", changed.ReviewURL)
	testbin.Contains(t, r.OK("status").Stdout, first.URL, "To grade  Tag")

	r.OK("grade", "Tag", "--reject")
	refused := r.Run("sync")
	equal(t, "exit after a rejection", refused.Exit, 6)
	testbin.Contains(t, refused.Stdout, "Rejected  Tag", changed.ReviewURL)
	r.OK("grade", "Tag", "--accept")
	testbin.Contains(t, r.OK("status").Stdout, "has since been accepted")
	testbin.Contains(t, r.OK("sync").Stdout, "Synced version 3", first.URL)

	out := t.TempDir()
	r.OK("export", first.URL, out)
	testbin.Contains(t, r.As("designsync", out).Read(design.ComponentPath("Tag", ".md")), "label", "Use `Button` for actions.")
}

func TestAcceptedBranchPassesOnMainAfterASquash(t *testing.T) {
	r := newRepo(t, kit())
	first := r.start()

	branch := r.clone()
	branch.git("switch", "-c", "repaint")
	branch.commit(painted("Button", "orange"))
	branch.commit(painted("Button", "red"))
	proposed := branch.verdict(6, "sync")
	equal(t, "captured in a fresh clone", proposed.captured(), "button--long button--short")
	testbin.Contains(t, proposed.ReviewURL, first.URL)
	branch.OK("grade", "Button", "--accept")
	equal(t, "the version that an accepted branch makes", branch.verdict(0, "sync").Version, 0)
	equal(t, "the head", r.head(first.URL).Version, first.Version)

	r.git("fetch", branch.Work, "repaint")
	r.git("merge", "--squash", "FETCH_HEAD")
	r.commit(nil)
	equal(t, "the version after the squash", r.verdict(0, "sync").Version, first.Version+1)
	equal(t, "a fresh clone's tier", r.clone().with(noBrowser).verdict(0, "check").Tier, design.Skip)

	r.git("reset", "--hard", "HEAD~")
	r.Fails(3, "sync", "--accept-changes")
	equal(t, "the version when forced", r.verdict(0, "sync", "--accept-changes", "--force").Version, first.Version+2)
}
