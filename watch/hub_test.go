package watch

import (
	"errors"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
)

func TestStartsWhereAsked(t *testing.T) {
	const head = 3*queueSize + 7
	run(t, func(r *rig) {
		r.commit(head)
		now, all, some := r.follow("", nil), r.follow("", new(int64(0))), r.follow("", new(int64(head-pageSize)))
		beyond := r.follow("", new(int64(1<<62)))
		now.want(head, head)
		r.commit(2)
		now.want(head, head+2)
		all.want(0, head+2)
		some.want(head-pageSize, head+2)
		beyond.want(head, head+2)
		if all.outages > 0 {
			r.t.Error("a long backlog was taken for slowness")
		}
	})
}

func TestCommitDuringHandshake(t *testing.T) {
	run(t, func(r *rig) {
		for _, head := range []int64{0, 2} { // the second finds the topic already there
			r.duringHandshake = func() { r.commit(2) }
			r.follow("", nil).want(head, head+2)
		}
		// The watcher knows of an event that the authorisation did not.
		r.duringHandshake = func() { r.commit(2) }
		r.follow("", new(int64(5))).want(5, 6)
	})
}

func TestAccessLostDuringHandshake(t *testing.T) {
	run(t, func(r *rig) {
		r.duringHandshake = func() {
			r.deny("ann", artifact.CodeNotFound)
			r.commit(1)
		}
		w := r.follow("ann", nil)
		time.Sleep(maxBackoff)
		w.wantEnd(artifact.CodeForbidden)
		w.want(0, 0)
	})
}

func TestBurstDropsNoReader(t *testing.T) {
	run(t, func(r *rig) {
		w := r.follow("", nil)
		w.want(0, 0)
		r.commit(2 * queueSize)
		w.want(0, 2*queueSize)
	})
}

func TestSlowReaderIsDroppedAndDelaysNoOne(t *testing.T) {
	run(t, func(r *rig) {
		r.socket("slow")
		fast := r.follow("", nil)
		fast.want(0, 0)
		// No time passes here, so neither a time-out nor a wait can be what makes this work.
		for seq := range int64(queueSize) {
			r.commit(1)
			fast.want(0, seq+1)
		}
		r.wantSockets(2)
		r.commit(1)
		r.wantSockets(1)
		fast.want(0, queueSize+1)
		if queued := len(r.hub.topics["a"].queue); queued > 1 {
			r.t.Errorf("%d events are still queued", queued)
		}
	})
}

func TestPingsKeepTheLivingAndDropTheDead(t *testing.T) {
	run(t, func(r *rig) {
		deaf := r.socket("deaf")
		deaf.SetPingHandler(func(string) error { return nil })
		go func() { _, _, _ = deaf.ReadMessage() }()
		living := r.follow("", nil)
		time.Sleep(deadAfter - time.Second)
		r.wantSockets(2)
		time.Sleep(2 * time.Second)
		r.wantSockets(1)
		time.Sleep(time.Hour)
		living.want(0, 0)
		if living.outages > 0 {
			r.t.Error("an idle watcher lost its connection")
		}
	})
}

func TestDeletionEndsTheStreamAfterItsEvent(t *testing.T) {
	run(t, func(r *rig) {
		w := r.follow("ann", nil)
		w.want(0, 0)
		r.record(api.EventVersion, pageSize+1)
		r.record(api.EventDeleted, 1)
		// The check of access gets there before the news of the event.
		r.deny("ann", artifact.CodeNotFound)
		w.wantEnd("")
		w.want(0, pageSize+2)
		r.wantSockets(0)
	})
}

func TestCloseFrameSaysWhy(t *testing.T) {
	for name, c := range map[string]struct {
		cause func(*rig)
		want  websocket.CloseError
	}{
		"revoked": {func(r *rig) {
			r.deny("ann", artifact.CodeUnauthorized)
			r.commit(1)
		}, websocket.CloseError{Code: 4401, Text: "not_signed_in"}},
		"expired unannounced": {func(r *rig) {
			r.locked(func() { r.denied["ann"] = artifact.Errorf(artifact.CodeUnauthorized, "no") })
		}, websocket.CloseError{Code: 4401, Text: "not_signed_in"}},
		"log fails": {func(r *rig) {
			r.locked(func() { r.logFails = errors.New("a detail for the operator alone") })
			r.commit(1)
		}, websocket.CloseError{Code: 4500, Text: "failed"}},
		"stopping": {func(r *rig) { go r.hub.Close() }, websocket.CloseError{Code: 1001, Text: "the server is stopping"}},
	} {
		t.Run(name, func(t *testing.T) {
			run(t, func(r *rig) {
				conn := r.socket("ann")
				c.cause(r)
				_, text, err := conn.ReadMessage()
				if got, ok := errors.AsType[*websocket.CloseError](err); !ok || *got != c.want {
					r.t.Fatalf("read %q, %v; want %v", text, err, &c.want)
				}
				r.wantSockets(0)
			})
		})
	}
}

func TestOversizedMessageClosesTheSocket(t *testing.T) {
	run(t, func(r *rig) {
		conn := r.socket("")
		go func() { _ = conn.WriteMessage(websocket.TextMessage, make([]byte, 1000)) }()
		if _, _, err := conn.ReadMessage(); !websocket.IsCloseError(err, websocket.CloseMessageTooBig) {
			r.t.Fatal(err)
		}
		r.wantSockets(0)
	})
}
