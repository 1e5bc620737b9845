package review_test

import (
	"testing"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/mcp/mcptest"
)

func TestWritesAskOnceForAnAudience(t *testing.T) {
	s := start(t)
	thread := s.comment(s.ann, "theirs")
	seq := func() int64 { return call(s, s.server.Client, api.GetArtifact, api.VersionInput{Target: s.page}).Seq }
	for tool, given := range map[string]args{
		"reply": {"thread": thread, "text": "done"}, "resolve": {"thread": thread}, "write_db": {"collection": "rows", "id": "a", "data": 1},
	} {
		before := seq()
		s.connect(mcptest.Options{ReadOnly: true, Allow: []string{tool}})
		s.has(s.Refused(tool, s.on(given), artifact.CodeForbidden), "--read-only")
		s.connect(mcptest.Options{CannotAsk: true, Allow: []string{"publish", "read"}})
		s.has(s.Refused(tool, s.on(given), artifact.CodeForbidden), "--allow "+tool)
		s.connect(mcptest.Options{Revision: mcptest.Previous})
		s.Answer(mcptest.No)
		s.Refused(tool, s.on(given), artifact.CodeForbidden)
		if seq() != before {
			t.Errorf("a refused %s changed something", tool)
		}
		s.Answer(nil)
		s.lacks(s.asks(tool, given, `"Plan"`, `"ann"`), "theirs")
		s.asks(tool, given)
		s.server.Share(t, s.page.Artifact, "new-"+tool, artifact.RoleViewer)
		s.asks(tool, given, "new-"+tool)
		s.connect(mcptest.Options{CannotAsk: true, Allow: []string{tool}})
		s.asks(tool, given)
	}
	got := call(s, s.ann, api.GetThread, api.ThreadInput{Target: s.page, Thread: thread})
	if got.ResolvedBy == "" || len(got.Messages) != 5 || !got.Messages[1].Agent || got.Messages[1].Text != "done" {
		t.Errorf("the thread: %+v", got)
	}
}

func TestWritingAndDeletingDocuments(t *testing.T) {
	s := start(t)
	set := args{"collection": "rows", "id": "a", "data": args{"n": int64(9007199254740993)}, "if_revision": 0}
	s.asks("write_db", set, "9007199254740993")
	s.Refused("write_db", s.on(set), artifact.CodeConflict)
	s.has(s.asks("read_db", args{"collection": "rows", "id": "a"}), "9007199254740993")
	s.has(s.asks("read_db", args{"collection": "rows", "where": args{"n": 1}}), `"items":[]`)
	s.Refused("write_db", s.on(args{"collection": "rows", "id": "a"}), artifact.CodeUsage)

	remove := args{"collection": "rows", "id": "a", "delete": true}
	for range 2 {
		s.set(s.ann, "a", `"old"`)
		s.asks("write_db", remove, "delete", `"old"`)
		s.Refused("write_db", s.on(remove), artifact.CodeNotFound)
	}
	s.set(s.ann, "a", `"old"`)
	s.Refused("write_db", s.on(args{"collection": "rows", "id": "a", "delete": true, "if_revision": 1}), artifact.CodeConflict)
	s.Answer(func(string) bool { s.set(s.ann, "a", `"new"`); return true })
	s.Refused("write_db", s.on(remove), artifact.CodeConflict)
	s.connect(mcptest.Options{CannotAsk: true, Allow: []string{"write_db"}})
	s.has(s.Refused("write_db", s.on(remove), artifact.CodeForbidden), "--allow delete_db")
	s.has(string(call(s, s.ann, api.GetDocument, s.document("a")).Data), "new")
}

func TestSharingAsksEveryTime(t *testing.T) {
	s := start(t)
	s.connect(mcptest.Options{Allow: []string{"share"}})
	for range 2 {
		s.asks("share", args{"people": []string{"bob", "ann"}}, `"bob": commenter (now: none)`)
		s.asks("share", args{"people": []string{"BOB"}, "role": "editor"}, `"BOB": editor (now: commenter)`)
		s.has(s.asks("share", args{"people": []string{"bob"}, "role": "viewer"}, `"bob": viewer (now: editor)`), `"bob","role":"viewer"`, `"ann","role":"editor"`)
		s.asks("share", args{"everyone": true}, "signed in to this server: commenter")
		s.asks("share", args{"everyone": true, "role": "viewer"}, "viewer (now: commenter)")
		s.has(s.asks("share", args{"link": true, "expires": "2h"}, "secret link", "2h", "commenter"), `"link":"http`, "expires_at")
		s.asks("share", args{"public": true}, "no sign-in: viewer")
		for _, circle := range []string{"public", "link", "everyone"} {
			s.lacks(s.asks("share", args{circle: true, "remove": true}, "take away"), `"kind":"`+circle)
		}
		s.lacks(s.asks("share", args{"people": []string{"bob"}, "remove": true}, `"bob" (now: viewer)`), "bob")
	}
	s.has(s.asks("share", args{"private": true}, `"ann" (now: editor)`), `"audience":"private"`)
}

func TestSharingThatIsRefused(t *testing.T) {
	s := start(t)
	public := s.on(args{"public": true})
	for _, bad := range []args{{"public": true, "role": "editor"}, {"link": true, "everyone": true}, {"remove": true}, {"link": true, "role": "owner"}} {
		s.Refused("share", s.on(bad), artifact.CodeUsage)
	}
	s.Answer(mcptest.No)
	s.Refused("share", public, artifact.CodeForbidden)
	s.connect(mcptest.Options{CannotAsk: true, Allow: []string{"publish"}})
	s.has(s.Refused("share", public, artifact.CodeForbidden), "--allow share")
	s.connect(mcptest.Options{Token: s.annToken})
	s.has(s.Refused("share", public, artifact.CodeForbidden), "owner")
	s.connect(mcptest.Options{ReadOnly: true})
	s.has(s.Refused("share", s.on(args{"private": true}), artifact.CodeForbidden), "--read-only")
	s.has(s.asks("share", nil), `"audience":"people"`, `"ann","role":"editor"`)
	s.connect(mcptest.Options{CannotAsk: true, Allow: []string{"share"}})
	s.has(s.asks("share", public), `"audience":"public"`)
}

func TestRequestedRoleIsNotTheDefault(t *testing.T) {
	s := start(t)
	bob, _ := s.server.User(t, "bob")
	call(s, bob, api.RequestAccess, api.RequestAccessInput{Target: s.page, Role: artifact.RoleEditor})
	s.has(s.asks("share", args{"people": []string{"bob"}}, `"bob": commenter`), `"bob","role":"commenter"`)
}

func TestRemovingAccessAsks(t *testing.T) {
	s := start(t)
	s.asks("share", args{"link": true, "remove": true}) // there is none to lose
	for _, change := range []args{{"private": true}, {"people": []string{"ann"}, "remove": true}, {"people": []string{"ann"}, "role": "viewer"}} {
		s.connect(mcptest.Options{})
		s.Answer(mcptest.No)
		s.Refused("share", s.on(change), artifact.CodeForbidden)
		s.connect(mcptest.Options{CannotAsk: true})
		s.has(s.Refused("share", s.on(change), artifact.CodeForbidden), "--allow share")
	}
	s.has(s.asks("share", nil), `"ann","role":"editor"`)
	s.connect(mcptest.Options{CannotAsk: true, Allow: []string{"share"}})
	s.lacks(s.asks("share", args{"private": true}), "ann")
}

func TestTheServersHintsNameTools(t *testing.T) {
	s := start(t)
	s.has(s.Refused("comments", args{"url": artifact.NewID()}, artifact.CodeNotFound), "`list` shows")
	s.has(s.Refused("resolve", s.on(args{"thread": artifact.NewID()}), artifact.CodeNotFound), "`comments` lists")
}
