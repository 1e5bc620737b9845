package watch

import (
	"context"
	"encoding/json"
	"net"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/gorilla/websocket"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
)

// rig is a hub behind a real HTTP server, for one artifact. Its connections are
// unbuffered pipes, so that it runs on synctest's clock and a peer that stops
// reading blocks the very next write.
type rig struct {
	t     *testing.T
	conns chan net.Conn

	mu     sync.Mutex
	hub    *Hub
	events []api.Event
	open   []net.Conn
	// denied maps a watcher's name to why it may not watch.
	denied   map[string]error
	down     error
	logFails error
	dials    int
	// duringHandshake runs once, after the request is authorised.
	duringHandshake func()
}

func run(t *testing.T, test func(*rig)) {
	synctest.Test(t, func(t *testing.T) {
		r := &rig{t: t, conns: make(chan net.Conn), denied: map[string]error{}}
		r.hub = NewHub(r.log)
		server := &http.Server{Handler: r}
		go func() { _ = server.Serve(r) }()
		t.Cleanup(func() {
			r.cut()
			_ = server.Close()
			r.hub.Close()
		})
		test(r)
	})
}

func (r *rig) Addr() net.Addr { return &net.UnixAddr{} }
func (r *rig) Close() error   { close(r.conns); return nil }

func (r *rig) Accept() (net.Conn, error) {
	if conn, ok := <-r.conns; ok {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (r *rig) locked(change func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change()
}

func (r *rig) dial(context.Context, string, string) (net.Conn, error) {
	near, far := net.Pipe()
	var down error
	r.locked(func() { down, r.dials, r.open = r.down, r.dials+1, append(r.open, near) })
	if down != nil {
		return nil, down
	}
	r.conns <- far
	return near, nil
}

// cut breaks every connection.
func (r *rig) cut() {
	r.locked(func() {
		for _, conn := range r.open {
			_ = conn.Close()
		}
		r.open = nil
	})
}

func (r *rig) log(_ context.Context, _ string, since int64, limit int) (page []api.Event, err error) {
	r.locked(func() {
		page = r.events[min(since, int64(len(r.events))):]
		page, err = slices.Clone(page[:min(limit, len(page))]), r.logFails
	})
	return page, err
}

// record adds to the log without waking the hub.
func (r *rig) record(kind api.EventType, count int) {
	r.locked(func() {
		for range count {
			r.events = append(r.events, api.Event{Type: kind, Seq: int64(len(r.events) + 1), Artifact: "a"})
		}
	})
}

func (r *rig) commit(count int) {
	r.record(api.EventVersion, count)
	r.hub.Wake("a")
}

func (r *rig) deny(name string, code artifact.Code) {
	r.locked(func() { r.denied[name] = artifact.Errorf(code, "no") })
	r.hub.Recheck()
}

func (r *rig) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	name := req.Header.Get("Name")
	sub := Subscription{Artifact: "a", Allowed: func(context.Context) (err error) {
		r.locked(func() { err = r.denied[name] })
		return err
	}}
	if since, err := strconv.ParseInt(req.FormValue("since"), 10, 64); err == nil {
		sub.Since = &since
	}
	err := sub.Allowed(req.Context())
	var hook func()
	var hub *Hub
	r.locked(func() { sub.Head, hub, hook, r.duringHandshake = int64(len(r.events)), r.hub, r.duringHandshake, nil })
	if hook != nil {
		hook()
	}
	if err == nil {
		err = hub.Serve(w, req, sub)
	}
	if err != nil {
		w.WriteHeader(artifact.AsError(err).Code.Status())
		_ = json.NewEncoder(w).Encode(api.Failure{Error: artifact.AsError(err)})
	}
}

// socket opens a bare websocket, and reads its greeting.
func (r *rig) socket(name string) *websocket.Conn {
	dialer := websocket.Dialer{NetDialContext: r.dial}
	conn, resp, err := dialer.Dial("ws://offprint.test/", http.Header{"Name": {name}})
	if err != nil {
		r.t.Fatal(err)
	}
	defer resp.Body.Close()
	if _, _, err := conn.ReadMessage(); err != nil {
		r.t.Fatal(err)
	}
	synctest.Wait()
	return conn
}

func (r *rig) wantSockets(want int) {
	r.t.Helper()
	synctest.Wait()
	r.hub.mu.Lock()
	defer r.hub.mu.Unlock()
	got := 0
	for _, topic := range r.hub.topics {
		got += len(topic.sockets)
	}
	if got != want || want == 0 && len(r.hub.topics) > 0 {
		r.t.Fatalf("the hub has %d sockets in %d topics, want %d", got, len(r.hub.topics), want)
	}
}

// watcher is a running Follow. Its fields are read only after synctest.Wait.
type watcher struct {
	t       *testing.T
	events  []api.Event
	outages int
	ended   bool
	err     error
}

func (r *rig) follow(name string, since *int64) *watcher {
	w := &watcher{t: r.t}
	options := FollowOptions{
		URL: "http://offprint.test", Header: http.Header{"Name": {name}}, Dial: r.dial,
		Artifact: "a", Since: since, Lost: func(error) { w.outages++ },
	}
	go func() {
		w.err = Follow(r.t.Context(), options, func(event api.Event) error {
			w.events = append(w.events, event)
			return nil
		})
		w.ended = true
	}()
	return w
}

// want checks for one greeting at from, and then every event up to to.
func (w *watcher) want(from, to int64) {
	w.t.Helper()
	synctest.Wait()
	for i, event := range w.events {
		if event.Seq != from+int64(i) || (event.Type == api.EventConnected) != (i == 0) {
			w.t.Fatalf("message %d is %+v; the stream starts at %d", i, event, from)
		}
	}
	if got := from + int64(len(w.events)) - 1; got != to {
		w.t.Fatalf("the stream is at %d, want %d (ended: %v, %v)", got, to, w.ended, w.err)
	}
}

func (w *watcher) wantEnd(code artifact.Code) {
	w.t.Helper()
	synctest.Wait()
	if !w.ended || code == "" && w.err != nil || code != "" && !artifact.Is(w.err, code) {
		w.t.Fatalf("ended: %v, with %v; want code %q", w.ended, w.err, code)
	}
}
