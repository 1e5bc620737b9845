package watch

import (
	"context"
	"time"

	"github.com/gorilla/websocket"

	"github.com/offprint-dev/offprint/artifact"
)

// maxIncoming fits a control frame, which is all that a watcher has to send.
const maxIncoming = 128

// closeRefused plus an error's HTTP status is the close code for that error,
// whose own code is the reason. Browsers, which cannot see why a handshake failed, can see this.
const closeRefused = 4000

// socket is one watcher. While idle it costs one goroutine, the reader.
type socket struct {
	topic   *topic
	conn    *websocket.Conn
	allowed func(context.Context) error
	// joined is the topic's head when the socket came.
	joined int64

	// sent is the last event written.
	sent    int64
	pingDue bool
	writing bool
	gone    bool
}

// claim reports whether the caller must start the socket's writer. The hub is locked.
func (s *socket) claim() bool {
	if s.writing || !s.hasWork() {
		return false
	}
	s.writing = true
	return true
}

func (s *socket) hasWork() bool { return !s.gone && (s.pingDue || s.sent < s.topic.head) }

// read answers control frames, and notices a peer that has left or gone silent.
func (s *socket) read() {
	alive := func(string) error { return s.conn.SetReadDeadline(time.Now().Add(deadAfter)) }
	s.conn.SetReadLimit(maxIncoming)
	s.conn.SetPongHandler(alive)
	for err := alive(""); err == nil; {
		_, _, err = s.conn.NextReader()
	}
	s.topic.hub.mu.Lock()
	s.leave()
	s.topic.hub.mu.Unlock()
	_ = s.conn.Close()
}

// write runs until the socket has caught up.
func (s *socket) write() {
	t := s.topic
	t.hub.mu.Lock()
	defer t.hub.mu.Unlock()
	for s.hasWork() {
		sent, ping, backlog, frames := s.sent, s.pingDue, s.sent < t.base, t.after(s.sent)
		s.pingDue = false
		t.hub.mu.Unlock()
		var err error
		if backlog {
			frames, err = s.backlog(sent)
		}
		// Progress is recorded a page at a time, so that a reader in a long burst does not look stuck.
		frames = frames[:min(len(frames), pageSize)]
		if err == nil && ping {
			err = s.conn.WriteControl(websocket.PingMessage, nil, time.Now().Add(writeTimeout))
		}
		if err == nil {
			err = send(s.conn, frames...)
		}
		t.hub.mu.Lock()
		if err != nil {
			s.refuse(err)
		} else if len(frames) > 0 {
			s.advance(frames[len(frames)-1])
		}
	}
	s.writing = false
}

// backlog reads events that are older than the queue.
func (s *socket) backlog(since int64) ([]frame, error) {
	frames, err := s.topic.page(since)
	if err == nil && len(frames) == 0 {
		err = artifact.Errorf(artifact.CodeCorrupt, "the log of %s ends early, at %d", s.topic.id, since)
	}
	return frames, err
}

// advance records that f was written. The hub is locked.
func (s *socket) advance(f frame) {
	s.sent = f.seq
	if f.last {
		s.drop(websocket.CloseNormalClosure, "deleted")
	}
}

func send(conn *websocket.Conn, frames ...frame) error {
	for _, f := range frames {
		if err := conn.SetWriteDeadline(time.Now().Add(writeTimeout)); err != nil {
			return err
		}
		if err := conn.WritePreparedMessage(f.message); err != nil {
			return err
		}
	}
	return nil
}

// refuse drops the socket because of err. The hub is locked.
func (s *socket) refuse(err error) {
	code := artifact.AsError(err).Code
	s.drop(closeRefused+code.Status(), string(code))
}

// drop says why the socket is closing, and closes it. The hub is locked.
func (s *socket) drop(code int, reason string) {
	if s.gone {
		return
	}
	s.leave()
	h := s.topic.hub
	h.tasks.Go(func() {
		err := s.conn.WriteControl(websocket.CloseMessage, websocket.FormatCloseMessage(code, reason), time.Now().Add(closeGrace))
		if err != nil || h.lifetime.Err() != nil {
			_ = s.conn.Close()
			return
		}
		// Closing before the peer answers could reset the connection, and lose its last events.
		time.AfterFunc(closeGrace, func() { _ = s.conn.Close() })
	})
}

// leave takes the socket out of its topic, and the topic out of the hub if that empties it. The hub is locked.
func (s *socket) leave() {
	if s.gone {
		return
	}
	s.gone = true
	t := s.topic
	delete(t.sockets, s)
	if len(t.sockets) == 0 {
		delete(t.hub.topics, t.id)
	}
}
