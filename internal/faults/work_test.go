package faults

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/testserver"
	"github.com/offprint-dev/offprint/watch"
)

// work is one artifact, with a watcher. Version n and comment n have contents that follow from n.
type work struct {
	*testserver.Server
	target api.Target
	events chan api.Event
}

func startWork(t *testing.T, s *testserver.Server) *work {
	t.Helper()
	w, key := &work{Server: s, events: make(chan api.Event, 100_000)}, artifact.NewID()
	eventually(t, func() error {
		in := testserver.Input("index.html", files(1))
		in.Key = key
		out, err := client.Call(t.Context(), s.Client, api.Publish, in)
		w.target.Artifact = out.ID
		return err
	})
	ended := make(chan error, 1)
	go func() {
		o := watch.FollowOptions{URL: s.URL, Header: s.Client.Header(), Artifact: w.target.Artifact, Since: new(int64)}
		ended <- watch.Follow(t.Context(), o, func(e api.Event) error {
			w.events <- e
			return nil
		})
		close(w.events)
	}()
	t.Cleanup(func() {
		if err := <-ended; !artifact.Is(err, artifact.CodeInterrupted) {
			t.Errorf("the watcher gave up: %v", err)
		}
	})
	<-w.events // connected
	return w
}

func files(n int) map[string]string {
	return map[string]string{"index.html": fmt.Sprintf("<title>Page</title><p>Version %d", n), "data.txt": strings.Repeat(fmt.Sprintln(n), 5000)}
}

func (w *work) send(ctx context.Context, files map[string]string) error {
	in := testserver.Input("index.html", files)
	in.Artifact, in.Force = w.target.Artifact, true
	_, err := client.Call(ctx, w.Client, api.Publish, in)
	return err
}

func (w *work) publish(ctx context.Context, n int) error { return w.send(ctx, files(n)) }

func (w *work) comment(ctx context.Context, n int) error {
	_, err := client.Call(ctx, w.Client, api.AddComment, api.AddCommentInput{Target: w.target, Text: strconv.Itoa(n), Key: strconv.Itoa(n)})
	return err
}

func (w *work) read(ctx context.Context, n int) error {
	in := api.ReadFilesInput{Paths: []string{"data.txt", "index.html"}}
	in.Target, in.Version = w.target, n
	out, err := client.Call(ctx, w.Client, api.ReadFiles, in)
	if err != nil {
		return err
	}
	defer out.Body.Close()
	got, err := io.ReadAll(out.Body)
	if err != nil { // too late for a status
		return artifact.Errorf(artifact.CodeUnreachable, "the database or the file storage failed during a download").WithHint("Try again.")
	}
	if string(got) != files(n)["data.txt"]+files(n)["index.html"] {
		return fmt.Errorf("version %d has other bytes", n)
	}
	return nil
}

// get asks for a page, and makes an error of an answer that tells a browser to come back.
func (w *work) get(ctx context.Context, address string) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, http.NoBody)
	if err != nil {
		return err
	}
	req.Header, req.Close = w.Client.Header(), true
	resp, err := client.NewTransport().RoundTrip(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err != nil || resp.StatusCode == http.StatusOK {
		return err
	}
	said := regexp.MustCompile(`(?s)he server(?: cannot|'s).*Try again`).Find(body)
	if h := resp.Header; resp.StatusCode != http.StatusServiceUnavailable || h.Get("Retry-After") == "" || !strings.Contains(h.Get("Cache-Control"), "no-store") {
		return fmt.Errorf("%s answered %s with %v", address, resp.Status, h)
	}
	return artifact.Errorf(artifact.CodeUnreachable, "%s", said).WithHint("%s", said)
}

// verify checks that exactly so many versions and comments are there, whole, and that the watcher heard of each once.
func (w *work) verify(t *testing.T, versions, comments int) {
	t.Helper()
	for n := 1; n <= versions; n++ {
		eventually(t, func() error { return w.read(t.Context(), n) })
	}
	// A last version shows the end of the log.
	eventually(t, func() error { return w.publish(t.Context(), versions+1) })
	var threads []string
	for seq, version := int64(1), 0; version <= versions; seq++ {
		select {
		case e := <-w.events:
			if e.Type == api.EventComment {
				threads = append(threads, e.Thread)
			} else {
				version++
			}
			if e.Seq != seq || e.Type != api.EventComment && e.Version != version {
				t.Fatalf("event %d is %+v", seq, e)
			}
		case <-time.After(hung):
			t.Fatalf("event %d did not come", seq)
		}
	}
	eventually(t, func() error { return w.read(t.Context(), versions+1) })
	if len(threads) != comments {
		t.Fatalf("%d comments made %d events", comments, len(threads))
	}
	for i, id := range threads {
		eventually(t, func() error {
			got, err := client.Call(t.Context(), w.Client, api.GetThread, api.ThreadInput{Target: w.target, Thread: id})
			if err == nil && (len(got.Messages) != 1 || got.Messages[0].Text != strconv.Itoa(i+1)) {
				t.Errorf("thread %d has %+v", i+1, got.Messages)
			}
			return err
		})
	}
	eventually(t, func() error {
		damaged, err := w.Core.Store.Damaged(t.Context(), w.target.Artifact)
		if len(damaged) > 0 {
			t.Errorf("an outage was taken for damage to %v", damaged)
		}
		return err
	})
}

// hung is how long a test waits for what must happen.
const hung = 2 * time.Minute

// told checks that err is an outage which names a part, says what to do, and gives nothing away.
func told(t *testing.T, err error, parts ...string) bool {
	t.Helper()
	e := artifact.AsError(err)
	named := slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(e.Message, part) })
	advised := regexp.MustCompile(`(?i)try again|repeat`).MatchString(e.Hint)
	leaked := regexp.MustCompile(`127\.0\.0\.1|user=|test-secret|/packs|SQLSTATE`).MatchString(e.Message + e.Hint)
	if !e.Code.Outage() || !named || !advised || leaked {
		t.Errorf("want an outage of the %v; got %s: %s (%s)", parts, e.Code, e.Message, e.Hint)
		return false
	}
	return true
}

// eventually repeats fn for as long as it is told to.
func eventually(t *testing.T, fn func() error) {
	t.Helper()
	for deadline := time.Now().Add(hung); ; time.Sleep(20 * time.Millisecond) {
		err := fn()
		if err == nil {
			return
		}
		if !told(t, err, "database", "file storage") || time.Now().After(deadline) {
			t.Fatalf("no recovery: %v", err)
		}
	}
}
