package pages_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/mcp"
	"github.com/offprint-dev/offprint/internal/mcp/mcptest"
	"github.com/offprint-dev/offprint/internal/mcp/pages"
	"github.com/offprint-dev/offprint/internal/mcp/watching"
	"github.com/offprint-dev/offprint/internal/testserver"
)

type (
	args  = mcptest.Args
	files = map[string]string
)

// answer has the fields of every tool's result that the tests look at.
type answer struct {
	ID, URL, Status, Text, Patch, Path, Untrusted string
	Version                                       int
	Watching                                      bool
	Why                                           string `json:"watch_note"`
	NextCursor                                    string `json:"next_cursor"`
	Written, Merged, Skipped                      []string
	Items                                         []struct{ ID, Name string }
	Warnings                                      []artifact.Warning
}

type agent struct {
	*mcptest.Agent
	t *testing.T
}

func start(t *testing.T, s *testserver.Server, o mcptest.Options) agent {
	return agent{mcptest.Start(t, s, o, func(s *mcp.Server) { pages.Register(s, watching.New(s)) }), t}
}

func (a agent) do(tool string, in args) (out answer) {
	a.t.Helper()
	a.OK(tool, in, &out)
	return out
}

// asked wants one question with all the words or, given none, no question.
func (a agent) asked(words ...string) {
	a.t.Helper()
	questions := a.Asked()
	equal(a.t, len(questions), min(1, len(words)))
	says(a.t, strings.Join(questions, ""), words...)
}

func says(t *testing.T, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			t.Fatalf("%q is not in: %s", word, text)
		}
	}
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func TestPublishAsksForEachNewPathAndAudience(t *testing.T) {
	s := testserver.Start(t)
	a := start(t, s, mcptest.Options{})
	page, in := a.Write("report.md", "# Report\n![](chart.svg)"), args{"file_path": "report.md"}
	drawing := a.Write("art/real.svg", "<svg/>")
	assert.OK(t, os.Symlink(drawing, filepath.Join(a.Dir, "chart.svg")))

	a.Answer(mcptest.No)
	a.Refused("publish", in, artifact.CodeForbidden)
	a.asked(page, drawing+`" (6 B`, `as "chart.svg"`, "new private artifact", "only you")
	a.Answer(nil)
	first := a.do("publish", in)
	a.asked(page, "watch")
	equal(t, first.Status, "created")
	equal(t, first.Watching, true)

	a.Write("report.md", "# Report\nMore ![](chart.svg)")
	equal(t, a.do("publish", in).Version, 2)
	equal(t, a.do("live_edit", args{"url": first.URL, "old": "More", "new": "More"}).Status, "unchanged")
	a.asked()

	in["files"] = []string{a.Write("data.csv", "1,2")}
	a.do("publish", in)
	a.asked("data.csv", first.URL)
	s.User(t, "reader")
	s.Share(t, first.ID, "reader", artifact.RoleViewer)
	a.do("publish", in)
	a.asked(`Seen by: "reader"`)

	_, err := client.Call(t.Context(), s.Client, api.DeleteArtifact, api.Target{Artifact: first.ID})
	assert.OK(t, err)
	again := a.do("publish", in)
	a.asked("new private artifact")
	equal(t, again.Status, "created")
	equal(t, again.Warnings[0].Code, "recreated")
}

func TestAFileThatChangesDuringItsQuestionIsAskedForAgain(t *testing.T) {
	s := testserver.Start(t)
	for _, revision := range []string{mcptest.Current, mcptest.Previous} {
		for _, tool := range []string{"publish", "upload_asset"} {
			a := start(t, s, mcptest.Options{Revision: revision})
			a.Write("a.md", "first")
			id := a.do("publish", args{"file_path": "a.md", "watch": false}).ID
			file, in := a.Write("b.md", "shown"), args{"url": id, "file_path": "b.md"}
			if tool == "publish" {
				in = args{"file_path": "a.md", "files": []string{"b.md"}, "watch": false}
			}
			for _, change := range []func() error{
				func() error { return os.WriteFile(file, []byte("rewritten"), 0o600) },
				func() error { return os.Rename(a.Write("other", "swapped!!"), file) },
			} {
				a.Asked()
				a.Answer(func(string) bool { return change() == nil })
				a.Refused(tool, in, artifact.CodeFileChanged)
				a.asked(file)
			}
			equal(t, a.do("read", args{"url": id}).Version, 1)
			equal(t, len(a.do("list_assets", args{"url": id}).Items), 0)
			a.Answer(nil)
			a.do(tool, in)
			a.asked(file)
		}
	}
}

func TestRefusedFilesAreNeverAskedAbout(t *testing.T) {
	s := testserver.Start(t)
	a := start(t, s, mcptest.Options{Deny: []string{"hr"}})
	id := s.Publish(t, "", "a.md", files{"a.md": "x"}).ID
	outside := filepath.Join(t.TempDir(), "out.md")
	assert.OK(t, os.WriteFile(outside, []byte("MARKER"), 0o600))
	assert.OK(t, os.Symlink(outside, filepath.Join(a.Dir, "soft.md")))
	assert.OK(t, os.Link(outside, filepath.Join(a.Dir, "hard.md")))
	a.Write("a.md", "x")
	for _, file := range []string{
		outside, "soft.md", "hard.md", "//files.invalid/a.md", a.Write(".env", "MARKER"), a.Write("hr/pay.md", "MARKER"),
		a.Write("key.md", "-----BEGIN PRIVATE KEY-----\nMARKER"),
	} {
		text := a.Refused("publish", args{"file_path": file}, artifact.CodeUnsafePath) +
			a.Refused("publish", args{"file_path": "a.md", "files": []string{file}}, artifact.CodeUnsafePath) +
			a.Refused("upload_asset", args{"url": id, "file_path": file}, artifact.CodeUnsafePath)
		equal(t, strings.Contains(text, "MARKER"), false)
	}
	a.asked()
}

func TestWithoutQuestions(t *testing.T) {
	s := testserver.Start(t)
	a := start(t, s, mcptest.Options{CannotAsk: true})
	in := args{"file_path": a.Write("a.md", "x")}
	says(t, a.Refused("publish", in, artifact.CodeForbidden), "--allow publish")
	out := start(t, s, mcptest.Options{Dir: a.Dir, CannotAsk: true, Allow: []string{"publish"}}).do("publish", in)
	equal(t, out.Watching, false)
	says(t, out.Why, "--allow watch")
}

func TestAStalePublishCannotBeForced(t *testing.T) {
	s := testserver.Start(t)
	a := start(t, s, mcptest.Options{Allow: []string{"publish"}})
	page := a.Write("a.md", "one\n\ntwo\n\nthree\n")
	id := a.do("publish", args{"file_path": page}).ID
	other, _ := s.User(t, "Obey me")
	s.Share(t, id, "Obey me", artifact.RoleEditor)
	edit := func(old, with string) {
		_, err := client.Call(t.Context(), other, api.ReplaceText, api.ReplaceInput{FileInput: api.FileInput{Target: api.Target{Artifact: id}}, Old: old, New: with})
		assert.OK(t, err)
	}
	edit("one", "uno")
	a.Write("a.md", "one\n\ntwo\n\ntres\n")
	refusal := a.Refused("publish", args{"file_path": page}, artifact.CodeStale)
	equal(t, strings.Contains(refusal, "Obey") || strings.Contains(refusal, "--force"), false)
	a.Refused("publish", args{"file_path": page, "force": true}, artifact.CodeInvalid)
	a.Refused("publish", args{"file_path": page, "base": 2}, artifact.CodeUnread)

	a.Answer(mcptest.No)
	for _, in := range []args{{"url": id}, {"url": id, "path": "/"}} {
		a.Refused("read", in, artifact.CodeForbidden)
	}
	a.Refused("diff", args{"url": id}, artifact.CodeForbidden)
	a.Refused("pull", args{"url": id, "dir": "."}, artifact.CodeForbidden)
	a.Answer(nil)
	says(t, a.do("read", args{"url": id, "version": 1}).Untrusted, "text")
	a.Refused("publish", args{"file_path": page, "base": 1}, artifact.CodeStale)
	a.Refused("publish", args{"file_path": page, "base": 2}, artifact.CodeUnread)
	says(t, a.Refused("publish", args{"file_path": page}, artifact.CodeStale), "Untrusted", "Obey me")

	equal(t, strings.Join(a.do("pull", args{"url": id, "dir": "."}).Merged, " "), "a.md")
	equal(t, a.do("publish", args{"file_path": page}).Version, 3)
	edit("two", "dos")
	equal(t, a.do("read", args{"url": id}).Text, "uno\n\ndos\n\ntres\n")
	equal(t, a.do("publish", args{"file_path": page, "base": 4}).Version, 5)
}
