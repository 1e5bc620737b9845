package e2e

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"sync/atomic"
	"testing"
	"time"
)

func TestWebhookSurvivesKills(t *testing.T) {
	h := newHome(t)
	ids := make(chan string, 100)
	var posts atomic.Int32
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ids <- r.Header.Get("Webhook-Id")
		switch posts.Add(1) {
		case 1: // the server dies waiting for this answer
			_, _ = io.Copy(io.Discard, r.Body)
			<-r.Context().Done()
		case 2:
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}))
	t.Cleanup(receiver.Close)
	next := func() string {
		select {
		case id := <-ids:
			return id
		case <-time.After(time.Minute):
			t.Fatal("no post came")
			return ""
		}
	}
	flags := []string{"--listen", "127.0.0.1:0", "--allow-private-webhooks"}
	server, _ := h.Serve(flags...)
	h.Write("page.md", "# One\n")
	h.Publish("page.md")
	h.OK("webhook", "add", "page.md", receiver.URL)
	h.Write("page.md", "# Two\n")
	h.Publish("page.md")

	first := next()
	for range 2 {
		server.End(os.Kill)
		server, _ = h.Serve(flags...)
		if again := next(); again != first {
			t.Fatalf("%s was tried again as %s", first, again)
		}
	}
}
