package watch

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/gorilla/websocket"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
)

// frame is an event, encoded once for all sockets.
type frame struct {
	seq     int64
	last    bool
	message *websocket.PreparedMessage
}

func encode(event api.Event) (frame, error) {
	text, err := json.Marshal(event)
	if err != nil {
		return frame{}, err
	}
	message, err := websocket.NewPreparedMessage(websocket.TextMessage, text)
	return frame{seq: event.Seq, last: event.Type == api.EventDeleted, message: message}, err
}

// topic is an artifact that is being watched.
type topic struct {
	hub     *Hub
	id      string
	sockets map[*socket]struct{}

	// queue holds the events after base, up to head. Sockets share it, each at
	// its own place; one that is before base reads the log instead.
	queue      []frame
	base, head int64
	deleted    bool

	// The work that pump has yet to do, and whether it is running.
	grown     bool
	unchecked []*socket
	pumping   bool
}

// page reads the events after since from the log.
func (t *topic) page(since int64) ([]frame, error) {
	events, err := t.hub.log(t.hub.lifetime, t.id, since, pageSize)
	if err != nil {
		return nil, err
	}
	frames := make([]frame, len(events))
	for i, event := range events {
		if frames[i], err = encode(event); err != nil {
			return nil, err
		}
	}
	return frames, nil
}

// extend adds the rest of the log to frames, which are the events after since.
func (t *topic) extend(frames []frame, since int64) ([]frame, error) {
	for {
		if len(frames) > 0 {
			since = frames[len(frames)-1].seq
		}
		page, err := t.page(since)
		frames = append(frames, page...)
		if err != nil || len(page) < pageSize {
			return frames, err
		}
	}
}

// after returns the queued events that follow seq. The hub is locked.
func (t *topic) after(seq int64) []frame {
	i, _ := slices.BinarySearchFunc(t.queue, seq+1, func(f frame, seq int64) int { return cmp.Compare(f.seq, seq) })
	return t.queue[i:]
}

// schedule makes sure that pump runs. The hub is locked.
func (t *topic) schedule() {
	if !t.pumping {
		t.pumping = true
		t.hub.tasks.Go(t.pump)
	}
}

// pump moves events from the log to the queue until there is nothing left to do.
func (t *topic) pump() {
	h := t.hub
	for {
		h.mu.Lock()
		grown, since := t.grown, t.head
		idle := !grown && len(t.unchecked) == 0
		t.grown, t.pumping = false, !idle
		h.mu.Unlock()
		if idle {
			return
		}

		// Access is checked after the read, so that nothing committed since it was lost goes out.
		var fresh []frame
		var err error
		if grown {
			fresh, err = t.extend(nil, since)
		}
		denied := t.check()
		if err == nil && len(denied) > 0 {
			// Deletion denies everyone too, and only the log tells it from lost access.
			fresh, err = t.extend(fresh, since)
		}

		var claimed []*socket
		h.mu.Lock()
		if err == nil {
			claimed = t.deliver(fresh, denied)
		} else {
			for s := range t.sockets {
				s.refuse(err)
			}
		}
		h.mu.Unlock()
		h.startWriters(claimed)
	}
}

// check asks whether the unchecked sockets are still allowed, and returns the refusals.
func (t *topic) check() map[*socket]error {
	t.hub.mu.Lock()
	unchecked := t.unchecked
	t.unchecked = nil
	t.hub.mu.Unlock()
	denied := map[*socket]error{}
	for _, s := range unchecked {
		if err := s.allowed(t.hub.lifetime); err != nil {
			denied[s] = err
		}
	}
	return denied
}

// deliver queues fresh events, drops the sockets that are denied or too far
// behind, and claims the idle ones that now have something to write. The hub is locked.
func (t *topic) deliver(fresh []frame, denied map[*socket]error) (claimed []*socket) {
	before := t.head
	if len(fresh) > 0 {
		newest := fresh[len(fresh)-1]
		t.queue, t.head, t.deleted = append(t.queue, fresh...), newest.seq, newest.last
	}
	for s, err := range denied {
		if !t.deleted || !artifact.Is(err, artifact.CodeNotFound) {
			s.refuse(err)
		}
	}
	if len(fresh) == 0 {
		return nil
	}
	needed := t.head
	for s := range t.sockets {
		// Neither the backlog that it asked for nor a burst that it has not been offered yet makes a socket slow.
		if before-max(s.sent, s.joined) >= queueSize {
			s.drop(websocket.CloseTryAgainLater, "too far behind")
			continue
		}
		needed = min(needed, max(s.sent, s.joined))
		if s.claim() {
			claimed = append(claimed, s)
		}
	}
	if needed > t.base {
		t.queue, t.base = t.after(needed), needed
	}
	return claimed
}
