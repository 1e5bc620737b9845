package webhooks_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/server"
	"github.com/offprint-dev/offprint/internal/testpg"
	"github.com/offprint-dev/offprint/internal/testserver"
)

// lab is an artifact on a server that may reach loopback.
type lab struct {
	*testserver.Server
	t      *testing.T
	target api.Target
}

func newLab(t *testing.T, database string) *lab {
	s := testserver.Start(t, func(c *server.Config) { c.AllowPrivateWebhooks, c.Database = true, database })
	return &lab{s, t, api.Target{Artifact: s.Publish(t, "", "index.md", map[string]string{"index.md": "first"}).ID}}
}

func (l *lab) publish() {
	l.Publish(l.t, l.target.Artifact, "index.md", map[string]string{"index.md": "confidential " + artifact.NewID()})
}

func must[In, Out any](l *lab, op api.Op[In, Out], in In) Out {
	l.t.Helper()
	return testserver.Call(l.t, l.Client, op, in)
}

type post struct {
	header http.Header
	body   []byte
}

type receiver struct {
	api.NewWebhook
	*lab
	posts chan post
}

// listen adds a webhook whose receiver gives the statuses, and then 204.
func (l *lab) listen(events []api.EventType, statuses ...int) *receiver {
	r := &receiver{lab: l, posts: make(chan post, 1000)}
	var mu sync.Mutex
	own := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		body, _ := io.ReadAll(req.Body)
		r.posts <- post{req.Header, body}
		status := http.StatusNoContent
		if len(statuses) > 0 {
			status, statuses = statuses[0], statuses[1:]
		}
		if req.URL.Path == "/moved" {
			l.t.Error("a redirect was followed")
		}
		w.Header().Set("Location", "/moved")
		w.WriteHeader(status)
	}))
	l.t.Cleanup(own.Close)
	r.NewWebhook = must(l, api.AddWebhook, api.AddWebhookInput{Target: l.target, URL: own.URL, Events: events})
	return r
}

// expect verifies the next post, and returns its webhook-id.
func (r *receiver) expect(kind api.EventType, seq int64) string {
	r.t.Helper()
	select {
	case p := <-r.posts:
		verifier, err := standardwebhooks.NewWebhook(r.Secret)
		if err == nil {
			err = verifier.Verify(p.body, p.header)
		}
		var e api.Event
		if err != nil || json.Unmarshal(p.body, &e) != nil || e.Type != kind || e.Seq != seq ||
			e.Artifact != r.target.Artifact || strings.Contains(string(p.body), "confidential") {
			r.t.Fatalf("want %s %d, got %s: %v", kind, seq, p.body, err)
		}
		return p.header.Get("Webhook-Id")
	case <-time.After(time.Minute):
		r.t.Fatalf("%s %d never came", kind, seq)
		return ""
	}
}

// log waits until an event is dealt with, and returns the whole log.
func (r *receiver) log(seq int64) (all []api.Delivery) {
	r.t.Helper()
	in := api.ListDeliveriesInput{Target: r.target, Webhook: r.ID, Paging: api.Paging{Limit: 60}}
	page := must(r.lab, api.ListDeliveries, in)
	for start := time.Now(); len(page.Items) == 0 || page.Items[0].Seq != seq || page.Items[0].Outcome == api.Retrying; {
		if time.Sleep(20 * time.Millisecond); time.Since(start) > time.Minute {
			r.t.Fatalf("event %d is not in the log: %+v", seq, page.Items)
		}
		page = must(r.lab, api.ListDeliveries, in)
	}
	for all = page.Items; page.NextCursor != ""; all = append(all, page.Items...) {
		in.Cursor = page.NextCursor
		page = must(r.lab, api.ListDeliveries, in)
	}
	return all
}

func TestDelivery(t *testing.T) {
	t.Parallel()
	for engine, database := range map[string]string{"sqlite": "", "postgres": testpg.Start(t).Database(t)} {
		t.Run(engine, func(t *testing.T) {
			t.Parallel()
			l := newLab(t, database)
			flaky, shares := l.listen(nil, http.StatusTemporaryRedirect), l.listen([]api.EventType{api.EventShare, api.EventDeleted})
			removed := l.listen(nil)
			must(l, api.RemoveWebhook, api.WebhookInput{Target: l.target, Webhook: removed.ID})
			l.publish()
			l.Share(t, l.target.Artifact, "ada", artifact.RoleViewer)
			l.publish()

			shares.expect(api.EventShare, 3)
			first, retry, next := flaky.expect(api.EventVersion, 2), flaky.expect(api.EventVersion, 2), flaky.expect(api.EventShare, 3)
			if first != retry || first == next {
				t.Errorf("the ids are %s, then %s for its retry, then %s", first, retry, next)
			}
			flaky.expect(api.EventVersion, 4)
			var got []string
			for _, d := range flaky.log(4) {
				got = append(got, fmt.Sprint(d.Seq, d.Attempt, d.Status, " ", d.Outcome))
			}
			if want := []string{"4 1 204 delivered", "3 1 204 delivered", "2 2 204 delivered", "2 1 307 retrying"}; !slices.Equal(got, want) {
				t.Errorf("the log is %q", got)
			}
			if list := must(l, api.ListWebhooks, l.target).Items; len(list) != 2 || list[0].Last == nil || list[0].Last.Seq != 4 {
				t.Errorf("the list is %+v", list)
			}

			must(l, api.DeleteArtifact, l.target)
			shares.expect(api.EventDeleted, 5)
			flaky.expect(api.EventDeleted, 5)
			if len(removed.posts) > 0 {
				t.Error("a webhook that was removed got an event")
			}
		})
	}
}

func TestConcurrentEventsArriveInOrderAndTheLogIsBounded(t *testing.T) {
	t.Parallel()
	l := newLab(t, "")
	r := l.listen(nil)
	const writers, each = 7, 30
	var wg sync.WaitGroup
	for range writers {
		wg.Go(func() {
			for range each {
				if _, err := client.Call(t.Context(), l.Client, api.AddComment, api.AddCommentInput{Target: l.target, Text: "confidential"}); err != nil {
					t.Error(err)
				}
			}
		})
	}
	wg.Wait()
	for i := range int64(writers * each) {
		r.expect(api.EventComment, i+2)
	}
	if log := r.log(writers*each + 1); len(log) != 200 {
		t.Errorf("the log has %d attempts", len(log))
	}
}

func TestAFormerOwnersWebhookGetsNothing(t *testing.T) {
	t.Parallel()
	l := newLab(t, "")
	r := l.listen([]api.EventType{api.EventVersion})
	heir, _ := l.User(t, "heir")
	must(l, api.Transfer, api.TransferInput{Artifact: l.target.Artifact, To: "heir"})
	l.Client = heir
	l.publish()
	if log := r.log(must(l, api.GetArtifact, api.VersionInput{Target: l.target}).Seq); log[0].Outcome != api.Abandoned || len(r.posts) > 0 {
		t.Errorf("%d posts, and the log is %+v", len(r.posts), log)
	}
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	l := newLab(t, "")
	var last *receiver
	for range api.MaxWebhooks {
		last = l.listen(nil)
	}
	in := api.AddWebhookInput{Target: l.target, URL: last.NewWebhook.URL}
	if _, err := client.Call(t.Context(), l.Client, api.AddWebhook, in); !artifact.Is(err, artifact.CodeLimit) {
		t.Errorf("one too many: %v", err)
	}
	other := api.Target{Artifact: l.Publish(t, "", "index.md", map[string]string{"index.md": "other"}).ID}
	if _, err := client.Call(t.Context(), l.Client, api.RemoveWebhook, api.WebhookInput{Target: other, Webhook: last.ID}); !artifact.Is(err, artifact.CodeNotFound) {
		t.Errorf("removing another artifact's: %v", err)
	}
	if _, err := client.Call(t.Context(), l.Client, api.ListDeliveries, api.ListDeliveriesInput{Target: other, Webhook: last.ID}); !artifact.Is(err, artifact.CodeNotFound) {
		t.Errorf("reading another artifact's: %v", err)
	}
	must(l, api.RemoveWebhook, api.WebhookInput{Target: l.target, Webhook: last.ID})
	must(l, api.AddWebhook, in)
}
