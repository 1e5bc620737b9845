package watch

import (
	"context"
	"net/http"

	"github.com/gorilla/websocket"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
)

// Subscription is a request to watch that has been authorised.
type Subscription struct {
	Artifact string
	// Head is the artifact's latest sequence number when the request was authorised.
	Head int64
	// Since is the last event that the watcher has. Nil, or a number beyond the
	// log (as after a restore from backup), starts at Head.
	Since *int64
	// Allowed says why the watcher may no longer watch, or returns nil.
	Allowed func(context.Context) error
}

// sendBuffer bounds what the kernel holds for a peer that does not read; left alone it grows to megabytes.
const sendBuffer = 32 << 10

// Serve upgrades the request and returns, leaving the socket with the hub. The
// caller has checked the request's Origin, and answers the request if Serve fails.
func (h *Hub) Serve(w http.ResponseWriter, r *http.Request, sub Subscription) error {
	if h.lifetime.Err() != nil {
		return artifact.Errorf(artifact.CodeUnreachable, "the server is stopping").WithHint("Try again shortly.")
	}
	start, err := h.start(r.Context(), sub)
	if err != nil {
		return err
	}
	greeting, err := encode(api.Event{Type: api.EventConnected, Seq: start, Artifact: sub.Artifact})
	if err != nil {
		return err
	}
	var refusal error
	upgrader := websocket.Upgrader{
		HandshakeTimeout: writeTimeout,
		ReadBufferSize:   maxIncoming,
		WriteBufferPool:  &h.buffers,
		CheckOrigin:      func(*http.Request) bool { return true },
		Error: func(_ http.ResponseWriter, _ *http.Request, _ int, reason error) {
			refusal = artifact.Errorf(artifact.CodeUsage, "%w", reason).
				WithHint("Connect with a websocket client, or call %s.", api.ListEvents.Name)
		},
	}
	conn, err := upgrader.Upgrade(w, r, nil)
	if err != nil {
		// Without a refusal the connection itself failed, and there is no one to answer.
		return refusal
	}
	if tcp, ok := conn.NetConn().(interface{ SetWriteBuffer(int) error }); ok {
		_ = tcp.SetWriteBuffer(sendBuffer) // the default size works too
	}
	if send(conn, greeting) != nil || !h.join(conn, sub, start) {
		_ = conn.Close()
	}
	return nil
}

// start returns the sequence number that the stream follows.
func (h *Hub) start(ctx context.Context, sub Subscription) (int64, error) {
	if sub.Since == nil {
		return sub.Head, nil
	}
	since := *sub.Since
	if since <= sub.Head {
		return since, nil
	}
	// Head may be a moment behind the log.
	events, err := h.log(ctx, sub.Artifact, since-1, 1)
	if len(events) == 0 {
		return sub.Head, err
	}
	return since, err
}

// join adds a socket to its topic, unless the hub is closed.
func (h *Hub) join(conn *websocket.Conn, sub Subscription, start int64) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.lifetime.Err() != nil {
		return false
	}
	t := h.topics[sub.Artifact]
	if t == nil {
		t = &topic{hub: h, id: sub.Artifact, sockets: map[*socket]struct{}{}, base: sub.Head, head: sub.Head}
		h.topics[t.id] = t
	}
	s := &socket{topic: t, conn: conn, allowed: sub.Allowed, sent: start, joined: max(t.head, sub.Head)}
	t.sockets[s] = struct{}{}
	h.tasks.Go(s.read)
	if s.claim() {
		h.tasks.Go(s.write)
	}
	// A Wake or a Recheck during the handshake did not find this socket.
	t.grown, t.unchecked = true, append(t.unchecked, s)
	t.schedule()
	return true
}
