package webhooks

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/jobs"
	"github.com/offprint-dev/offprint/internal/store"
)

const (
	// turn is how long a run may keep a worker before others get theirs.
	turn = 10 * time.Second
	// patience is the age past which an event that fails is abandoned.
	patience = 24 * time.Hour
	// rejections is how often a receiver must call an event bad before those behind it go ahead.
	rejections = 4
)

// run posts a webhook's events in order until it has caught up. The event log
// is its backlog, so a receiver that is slow or down holds one job, however much it misses.
func (h handlers) run(ctx context.Context, run store.WebhookRun) error {
	for start := time.Now(); time.Since(start) < turn; {
		if err := h.step(ctx, run); errors.Is(err, store.ErrNotFound) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return jobs.Again(0)
}

// step deals with the next event. It gives ErrNotFound when the run is over.
func (h handlers) step(ctx context.Context, run store.WebhookRun) error {
	w, err := h.Store.Subscription(ctx, run)
	if err != nil {
		return err
	}
	batch := 1
	if len(w.Events) > 0 {
		batch = 100
	}
	events, err := h.Store.Events(ctx, w.Artifact, w.Done, batch)
	if err != nil {
		return err
	}
	for _, e := range events {
		if len(w.Events) == 0 || slices.Contains(w.Events, e.Type) {
			return h.deliver(ctx, w, e)
		}
		w.Done = e.Seq
	}
	return h.Store.SkipEvents(ctx, w, w.Done)
}

func (h handlers) deliver(ctx context.Context, w store.Subscription, e api.Event) error {
	d := api.Delivery{
		ID: artifact.NewID(), Webhook: w.ID, Message: fmt.Sprintf("msg_%s_%d", w.ID, e.Seq),
		Type: e.Type, Seq: e.Seq, Attempt: w.Failures + 1, Outcome: api.Delivered, Time: time.Now().UTC(),
	}
	failure := errors.New("not sent: whoever added the webhook is disabled, or no longer the owner")
	if !w.Orphaned {
		d.Status, failure = h.post(ctx, w, d.Message, e)
	}
	d.Millis = time.Since(d.Time).Milliseconds()
	if failure != nil {
		if ctx.Err() != nil {
			return ctx.Err() // the server is stopping, which is not the receiver's failure
		}
		d.Outcome, d.Error = api.Abandoned, fmt.Sprintf("%.300s", failure)
		if !w.Orphaned && worthRetrying(d, e) {
			d.Outcome, d.Next = api.Retrying, time.Now().UTC().Add(jobs.Backoff(d.Attempt))
		}
	}
	if err := h.Store.LogDelivery(context.WithoutCancel(ctx), d); err != nil || d.Outcome != api.Retrying {
		return err
	}
	return jobs.Again(time.Until(d.Next))
}

func worthRetrying(d api.Delivery, e api.Event) bool {
	rejected := d.Status == http.StatusBadRequest || d.Status == http.StatusUnprocessableEntity
	return d.Time.Sub(e.Time) < patience && (!rejected || d.Attempt < rejections)
}
