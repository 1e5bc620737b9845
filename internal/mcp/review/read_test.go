package review_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/mcp/mcptest"
)

func TestOnlyOthersTextNeedsConsent(t *testing.T) {
	s := start(t)
	own := call(s, s.server.Client, api.AddComment, api.AddCommentInput{Target: s.page, Text: "mine", Anchor: api.Anchor{Quote: "Sales"}}).ID
	s.set(s.server.Client, "a", `"mine"`)
	reads := map[string]args{"comments": nil, "read_db": {"collection": "rows"}, "read_page_data": nil, "read_decisions": nil}
	for tool, given := range reads {
		s.lacks(s.asks(tool, given), marked)
	}
	s.has(s.asks("comments", args{"thread": own}), `"file":"a.md"`, `"line":3`, `"quote":"Sales"`)
	s.has(s.asks("read_page_data", nil), `"data":41`, `"invalid":[{`)

	s.comment(s.ann, "theirs")
	s.set(s.ann, "a", `"theirs"`)
	s.asks("comments", args{"thread": own})
	// The owner's version may carry ann's text on.
	s.publish(s.ann, s.page.Artifact, "Plan")
	s.publish(s.server.Client, s.page.Artifact, "Plan")
	for tool, given := range reads {
		s.connect(mcptest.Options{CannotAsk: true})
		s.has(s.Refused(tool, s.on(given), artifact.CodeForbidden), "--allow read")
		s.connect(mcptest.Options{ReadOnly: true})
		s.Answer(mcptest.No)
		s.lacks(s.Refused(tool, s.on(given), artifact.CodeForbidden), "theirs")
		s.Answer(nil)
		s.has(s.asks(tool, given, readWords), marked)
		s.has(s.asks(tool, given), marked)
	}
	s.connect(mcptest.Options{})
	s.asks("comments", args{"thread": own}, readWords)
}

func TestImportedCommentsAreOthers(t *testing.T) {
	s := start(t)
	s.comment(s.ann, "theirs")
	threads := call(s, s.server.Client, api.ListThreads, api.ListThreadsInput{Target: s.page, Export: true}).Items
	s.asks("comments", nil, readWords)
	s.page.Artifact = s.publish(s.server.Client, "", "Copy")
	call(s, s.server.Client, api.ImportThreads, api.ImportThreadsInput{Target: s.page, Threads: threads})
	s.has(s.asks("comments", nil, readWords), marked)
}

func TestListAsksForEachTitleByOthers(t *testing.T) {
	s := start(t)
	s.publish(s.ann, s.page.Artifact, "Plan")
	s.lacks(s.asks("list", nil), marked, "open_url")

	s.publish(s.ann, s.page.Artifact, "Retitled")
	s.publish(s.server.Client, s.page.Artifact, "Retitled")
	s.has(s.asks("list", nil, "Retitled"), marked, "Retitled")
	s.asks("list", nil)

	theirs := api.Target{Artifact: s.publish(s.ann, "", "Hers")}
	call(s, s.ann, api.Share, api.ShareInput{Target: theirs, Circles: api.Circles{People: []string{"owner"}}})
	s.lacks(s.asks("list", args{"scope": "mine"}), "Hers")
	s.asks("list", nil, "Hers")
	s.asks("read_page_data", args{"url": theirs.Artifact}, readWords)

	s.connect(mcptest.Options{CannotAsk: true})
	s.has(s.Refused("list", nil, artifact.CodeForbidden), "--allow read")
}

func TestLongThreadsAndRowsComeWhole(t *testing.T) {
	s := start(t)
	long := strings.Repeat("😀\"", api.MaxCommentLength/2)
	for i, text := range []string{"a", long, long[:9000], long[:9000], long[:9000], "z"} {
		s.comment(s.ann, text)
		s.set(s.ann, fmt.Sprint(i), fmt.Sprintf("%q", text))
	}
	threads := readAll[api.Thread](s, "comments", nil)
	if len(threads) != 6 || threads[1].Messages[0].Text != long || threads[5].Messages[0].Text != "z" {
		t.Errorf("%d threads, or not as written", len(threads))
	}
	rows := readAll[api.Document](s, "read_db", args{"collection": "rows"})
	if len(rows) != 6 || string(rows[1].Data) != fmt.Sprintf("%q", long) || rows[5].ID != "5" {
		t.Errorf("%d rows, or not as written", len(rows))
	}
	s.lacks(s.asks("comments", args{"since": 0}), `"seq"`)
	var first struct{ Seq int64 }
	s.OK("comments", s.on(nil), &first)
	s.comment(s.ann, "later")
	if fresh := readAll[api.Thread](s, "comments", args{"since": first.Seq}); len(fresh) != 1 {
		t.Errorf("%d threads since", len(fresh))
	}
}

func TestWaitingForAnAnswer(t *testing.T) {
	s := start(t)
	var before struct{ Seq int64 }
	s.has(s.OK("read_decisions", s.on(args{"wait_seconds": 1}), &before).Text, `"status":"open"`)

	link, _ := url.Parse(s.server.SignInURL(t, s.ann, ""))
	secret, _, err := s.server.Core.SignIn(t.Context(), link.Query().Get("code"))
	if err != nil {
		t.Fatal(err)
	}
	browser, _ := client.New(s.server.URL, secret)
	answered := make(chan error, 1)
	go func() {
		_, err := client.Call(t.Context(), browser, api.ResolveDecision,
			api.ResolveDecisionInput{Target: s.page, Decision: "db", Version: 1, Choices: []string{"pg"}, Note: "cheaper"})
		answered <- err
	}()
	s.has(s.asks("read_decisions", args{"wait_seconds": 50, "since": before.Seq}, readWords), marked, `"choices":["pg"]`, "cheaper")
	if err := <-answered; err != nil {
		t.Fatal(err)
	}
	s.Refused("read_decisions", s.on(args{"id": "other"}), artifact.CodeNotFound)
}

func TestAnOlderServerIsListedToo(t *testing.T) {
	s := start(t)
	s.server = s.server.Older(t)
	s.connect(mcptest.Options{})
	s.has(s.asks("list", args{}), s.page.Artifact)
}
