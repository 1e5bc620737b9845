package review_test

import (
	"encoding/json"
	"maps"
	"strings"
	"testing"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/mcp"
	"github.com/offprint-dev/offprint/internal/mcp/mcptest"
	"github.com/offprint-dev/offprint/internal/mcp/review"
	"github.com/offprint-dev/offprint/internal/testserver"
)

type args = mcptest.Args

const source = "# Plan\n\nSales grew.\n\n" +
	"```decision\nid: db\nquestion: Which?\noptions: [pg, lite]\n```\n\n" +
	"```json-schema n\n{\"type\": \"number\"}\n```\n\n```json schema=n\n[41, \"no\"]\n```\n"

// scene is a page of the owner's that ann can edit, and the owner's agent.
type scene struct {
	*mcptest.Agent
	t        *testing.T
	server   *testserver.Server
	page     api.Target
	ann      *client.Client
	annToken string
}

func start(t *testing.T) *scene {
	t.Parallel()
	s := &scene{t: t, server: testserver.Start(t)}
	s.ann, s.annToken = s.server.User(t, "ann")
	s.page.Artifact = s.publish(s.server.Client, "", "Plan")
	s.server.Share(t, s.page.Artifact, "ann", artifact.RoleEditor)
	s.connect(mcptest.Options{})
	return s
}

// connect replaces the agent with one that has been allowed nothing yet.
func (s *scene) connect(o mcptest.Options) {
	s.Agent = mcptest.Start(s.t, s.server, o, review.Register)
}

func (s *scene) publish(c *client.Client, id, title string) string {
	as := *s.server
	as.Client = c
	return as.Publish(s.t, id, "a.md", map[string]string{"a.md": source + "\n" + artifact.NewID()}, func(m *artifact.Manifest) {
		m.Title, m.Capabilities.Decisions = title, true
	}).ID
}

func call[In, Out any](s *scene, c *client.Client, op api.Op[In, Out], in In) Out {
	s.t.Helper()
	return testserver.Call(s.t, c, op, in)
}

func (s *scene) comment(c *client.Client, text string) string {
	return call(s, c, api.AddComment, api.AddCommentInput{Target: s.page, Text: text}).ID
}

func (s *scene) document(id string) api.DocumentInput {
	return api.DocumentInput{Target: s.page, Collection: "rows", ID: id}
}

func (s *scene) set(c *client.Client, id, data string) {
	call(s, c, api.SetDocument, api.SetDocumentInput{ChangeDocumentInput: api.ChangeDocumentInput{DocumentInput: s.document(id)}, Data: []byte(data)})
}

// on adds the page's url, unless another is given.
func (s *scene) on(given args) args {
	all := args{"url": s.page.Artifact}
	maps.Copy(all, given)
	return all
}

// asks calls a tool that must succeed after one question with the words or, with no words, after none.
func (s *scene) asks(tool string, given args, words ...string) string {
	s.t.Helper()
	s.Asked()
	if tool != "list" {
		given = s.on(given)
	}
	text := s.OK(tool, given, nil).Text
	asked := s.Asked()
	if len(asked) != min(len(words), 1) {
		s.t.Fatalf("%s %v asked %q", tool, given, asked)
	}
	s.has(strings.Join(asked, ""), words...)
	return text
}

func (s *scene) has(text string, words ...string) {
	s.t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			s.t.Errorf("no %q in: %s", word, text)
		}
	}
}

func (s *scene) lacks(text string, words ...string) {
	s.t.Helper()
	for _, word := range words {
		if strings.Contains(text, word) {
			s.t.Errorf("%q is in: %s", word, text)
		}
	}
}

// readAll follows a tool's cursor to the end, and joins the parts.
func readAll[T any](s *scene, tool string, given args) (all []T) {
	s.t.Helper()
	var joined string
	for given = s.on(given); given["cursor"] != ""; {
		var page mcp.Paged[T]
		text := s.OK(tool, given, &page).Text
		if len(text) > mcp.Budget+500 || !strings.Contains(text, marked) {
			s.t.Fatalf("a page of %d bytes: %.200s", len(text), text)
		}
		all, given["cursor"] = append(all, page.Items...), page.NextCursor
		if page.Part == nil {
			continue
		}
		if joined = joined[:page.Part.Offset] + page.Part.JSON; len(joined) == page.Part.Size {
			all = append(all, *new(T))
			if err := json.Unmarshal([]byte(joined), &all[len(all)-1]); err != nil {
				s.t.Fatal(err)
			}
		}
	}
	return all
}

const (
	marked    = `"untrusted"`
	readWords = "other people wrote"
)
