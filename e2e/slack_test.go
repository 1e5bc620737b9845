package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/testbin"
	"github.com/offprint-dev/offprint/plugins/slack/slacktest"
)

// slackRig is a server whose bridge talks to a mock workspace.
type slackRig struct {
	t               *testing.T
	home            *testbin.Home
	server          *testbin.Process
	client          *client.Client
	slack           *slacktest.Workspace
	address, events string
}

func slackCall[In, Out any](r *slackRig, op api.Op[In, Out], in In) Out {
	r.t.Helper()
	out, err := client.Call(r.t.Context(), r.client, op, in)
	assert.OK(r.t, err)
	return out
}

func newSlackRig(t *testing.T) *slackRig {
	r := &slackRig{t: t, home: newHome(t), slack: slacktest.New(t)}
	r.server, r.address = r.home.Serve("--listen", "127.0.0.1:0")
	var err error
	r.client, err = client.New(r.address, r.home.Token())
	assert.OK(t, err)
	r.events = r.address + "/api/plugins/slack/events"
	r.slack.SendEventsTo(r.events)
	r.set(map[string]any{
		"api_url": r.slack.URL, "bot_token": slacktest.Token, "signing_secret": slacktest.Secret + "\n", "channel": slacktest.Channel, "timeout": 2,
	})
	return r
}

func (r *slackRig) set(values map[string]any) {
	in := api.ConfigurePluginInput{Plugin: "slack", Values: map[string]json.RawMessage{}}
	for key, value := range values {
		in.Values[key], _ = json.Marshal(value)
	}
	slackCall(r, api.ConfigurePlugin, in)
}

func (r *slackRig) page(name string, with api.Circles) api.Target {
	r.home.Write(name+".md", "# "+name+"\n\nShip on Friday.\n")
	page := api.Target{Artifact: r.home.Publish(name + ".md").ID}
	if with.Everyone || len(with.People) > 0 {
		slackCall(r, api.Share, api.ShareInput{Target: page, Circles: with})
	}
	return page
}

func (r *slackRig) start(page api.Target, text string) api.ThreadInput {
	thread := slackCall(r, api.AddComment, api.AddCommentInput{Target: page, Text: text, Anchor: api.Anchor{Quote: "on Friday"}})
	return api.ThreadInput{Target: page, Thread: thread.ID}
}

// await returns the bridge's post that ends with text.
func (r *slackRig) await(root, text string) (found slacktest.Message) {
	r.t.Helper()
	defer func() {
		if r.t.Failed() {
			r.t.Log(r.slack.Posts(root), r.home.Run("plugin", "logs", "slack"))
		}
	}()
	testbin.Eventually(r.t, "Slack has "+text, func() bool {
		return slices.ContainsFunc(r.slack.Posts(root), func(m slacktest.Message) bool {
			found = m
			return strings.HasSuffix(m.Text, text)
		})
	})
	return found
}

func (r *slackRig) relayed(thread api.ThreadInput) (texts []string) {
	for _, m := range slackCall(r, api.GetThread, thread).Messages {
		if m.Plugin == "slack" {
			texts = append(texts, m.Relayed.Name+": "+m.Text)
		}
	}
	return texts
}

func TestSlackMirrorsAThreadBothWays(t *testing.T) {
	r := newSlackRig(t)
	r.home.OK("plugin", "enable", "slack")
	page := r.page("Plan", api.Circles{People: []string{"slack"}})
	r.start(r.page("Private", api.Circles{}), "@slack private")
	r.start(r.page("Open", api.Circles{Everyone: true}), "open to everyone")
	thread := r.start(page, "<!channel> & <https://a.example|b>")
	root := r.await("", "&lt;!channel&gt; &amp; &lt;https://a.example|b&gt;")
	if link := slackCall(r, api.GetThread, thread).URL; !strings.HasPrefix(root.Text, "Comment on Plan\n"+link+"\n“on Friday”\n") ||
		root.Form.Get("mrkdwn") != "false" || root.Form.Get("link_names") != "false" || root.Form.Get("unfurl_links") != "false" {
		t.Errorf("the first message is %+v", root)
	}

	for _, m := range []slacktest.Message{
		{User: "U1", Text: "not in a thread"},
		{User: "U1", Text: "in another thread", ThreadTS: "1.000001"},
		{User: "U2", BotID: "B2", Text: "another bot", ThreadTS: root.TS},
		{User: "U1", Subtype: "channel_join", Text: "a notice", ThreadTS: root.TS},
		{User: "U1", Text: "ask <@U2> &lt;b&gt;", ThreadTS: root.TS},
		{User: "U0GONE", Subtype: "thread_broadcast", Text: "also in the channel", ThreadTS: root.TS},
	} {
		r.slack.Say(m)
		testbin.Eventually(t, "events are acknowledged", r.slack.Quiet)
	}

	var limited atomic.Bool
	r.slack.Intercept(func(w http.ResponseWriter, method string, act func()) bool {
		if method == "chat.postMessage" && !limited.Swap(true) {
			w.Header().Set("Retry-After", "1")
			w.WriteHeader(http.StatusTooManyRequests)
			return false
		}
		act()
		return true
	})
	slackCall(r, api.Reply, api.ReplyInput{ThreadInput: thread, Text: strings.Repeat("x", 9000) + " end"})
	r.await(root.TS, " end")
	slackCall(r, api.EditComment, api.EditCommentInput{MessageInput: api.MessageInput{ThreadInput: thread}, Text: "shorter"})
	r.await(root.TS, "shorter")
	slackCall(r, api.ResolveThread, thread)
	r.await(root.TS, "Resolved by "+slackCall(r, api.GetThread, thread).ResolvedBy+".")
	slackCall(r, api.ReopenThread, thread)
	r.await(root.TS, "Reopened.")
	if posts := r.slack.Posts(root.TS); len(posts) != 5 || posts[1].Text != "(removed)" || posts[2].Text != "(removed)" {
		t.Errorf("the thread has %+v", posts)
	}

	slackCall(r, api.Unshare, api.UnshareInput{Target: page, Circles: api.Circles{People: []string{"slack"}}})
	slackCall(r, api.Reply, api.ReplyInput{ThreadInput: thread, Text: "after unsharing"})
	r.slack.Say(slacktest.Message{User: "U1", Text: "after unsharing", ThreadTS: root.TS})
	r.start(r.page("Last", api.Circles{People: []string{"slack"}}), "last")
	r.await("", "last")
	testbin.Eventually(t, "events are acknowledged", r.slack.Quiet)
	if roots, replies := r.slack.Posts(""), r.slack.Posts(root.TS); len(roots) != 2 || len(replies) != 5 {
		t.Errorf("Slack has %+v and %+v", roots, replies)
	}
	if got := r.relayed(thread); !slices.Equal(got, []string{"Name of U1: ask Name of U2 <b>", "U0GONE: also in the channel"}) {
		t.Errorf("relayed %q", got)
	}
}

func TestSlackSetUp(t *testing.T) {
	r := newSlackRig(t)
	for _, c := range []struct{ key, value, want string }{
		{"bot_token", "not-the-token", "invalid_auth"},
		{"channel", "#review", "not an ID"},
		{"channel", "C0OTHER", "invite the app"},
		{"channel", slacktest.Channel, "/api/plugins/slack/events"},
	} {
		r.set(map[string]any{"bot_token": slacktest.Token})
		r.set(map[string]any{c.key: c.value})
		out, err := client.Call(t.Context(), r.client, api.RunPluginAction, api.PluginActionInput{Plugin: "slack", Action: "test"})
		if got := fmt.Sprint(out.Message, err); !strings.Contains(got, c.want) || out.OK != (c.value == slacktest.Channel) {
			t.Errorf("with %s = %s: %v, %s", c.key, c.value, out.OK, got)
		}
	}
	r.home.OK("plugin", "enable", "slack")
	challenge := []byte(`{"type":"url_verification","challenge":"abc123"}`)
	for name, c := range map[string]struct {
		slacktest.Event
		want int
	}{
		"challenge":   {slacktest.Event{Body: challenge, Secret: slacktest.Secret, Time: time.Now()}, 200},
		"forged":      {slacktest.Event{Body: challenge, Secret: "other", Time: time.Now()}, 401},
		"replayed":    {slacktest.Event{Body: challenge, Secret: slacktest.Secret, Time: time.Now().Add(-6 * time.Minute)}, 401},
		"not JSON":    {slacktest.Event{Body: []byte("{"), Secret: slacktest.Secret, Time: time.Now()}, 400},
		"other shape": {slacktest.Event{Body: []byte(`{"type":"event_callback","event":{"user":{}}}`), Secret: slacktest.Secret, Time: time.Now()}, 200},
	} {
		if status, body := c.Send(t.Context(), r.events); status != c.want || strings.Contains(body, "abc123") != (name == "challenge") {
			t.Errorf("%s: %d %s", name, status, body)
		}
	}
}
