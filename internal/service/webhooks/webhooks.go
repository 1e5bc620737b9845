// Package webhooks answers the operations on webhooks, and posts their events.
package webhooks

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/jobs"
	"github.com/offprint-dev/offprint/internal/service"
	"github.com/offprint-dev/offprint/internal/store"
)

type handlers struct {
	*service.Core
	allowPrivate bool
	http         *http.Client
}

// Register adds this area's operations and its job to the core.
func Register(c *service.Core, allowPrivate bool) {
	h := handlers{c, allowPrivate, newClient(allowPrivate)}
	service.Handle(c, api.AddWebhook, h.add)
	service.Handle(c, api.ListWebhooks, h.list)
	service.Handle(c, api.RemoveWebhook, h.remove)
	service.Handle(c, api.ListDeliveries, h.deliveries)
	// A run that was dropped would leave its webhook marked as running for good.
	jobs.Handle(c.Jobs, store.JobWebhook, jobs.Options{Attempts: jobs.Forever}, h.run)
}

func (h handlers) add(ctx context.Context, call service.Call, in api.AddWebhookInput) (out api.NewWebhook, err error) {
	w := store.Subscription{Artifact: in.Artifact, Secret: make([]byte, 32)}
	if w.URL, err = checkURL(in.URL, h.allowPrivate); err != nil {
		return out, err
	}
	if w.Events, err = checkEvents(in.Events); err != nil {
		return out, err
	}
	rand.Read(w.Secret)
	if err = h.Store.AddWebhook(ctx, call.Actor.User.ID, &w); errors.Is(err, store.ErrNotFound) {
		err = service.NotFound(in.Artifact)
	}
	return api.NewWebhook{Webhook: w.Webhook, Secret: "whsec_" + base64.StdEncoding.EncodeToString(w.Secret)}, err
}

func checkEvents(asked []api.EventType) ([]api.EventType, error) {
	known := api.WebhookEvents()
	for _, t := range asked {
		if !slices.Contains(known, t) {
			names := fmt.Sprint(known)
			return nil, artifact.Errorf(artifact.CodeInvalid, "%.40q is not a type of event", t).WithHint("The types are: %s.", names[1:len(names)-1])
		}
	}
	return slices.DeleteFunc(known, func(t api.EventType) bool { return !slices.Contains(asked, t) }), nil
}

func (h handlers) list(ctx context.Context, _ service.Call, in api.Target) (api.List[api.Webhook], error) {
	items, err := h.Store.Webhooks(ctx, in.Artifact)
	return api.List[api.Webhook]{Items: items}, err
}

func (h handlers) remove(ctx context.Context, _ service.Call, in api.WebhookInput) (api.None, error) {
	if !artifact.IsID(in.Webhook) {
		return api.None{}, noWebhook(in.Webhook)
	}
	err := h.Store.RemoveWebhook(ctx, in.Artifact, in.Webhook)
	if errors.Is(err, store.ErrNotFound) {
		err = noWebhook(in.Webhook)
	}
	return api.None{}, err
}

func (h handlers) deliveries(ctx context.Context, _ service.Call, in api.ListDeliveriesInput) (out api.List[api.Delivery], err error) {
	hooks, err := h.Store.Webhooks(ctx, in.Artifact)
	if err != nil {
		return out, err
	}
	if in.Webhook != "" && !slices.ContainsFunc(hooks, func(w api.Webhook) bool { return w.ID == in.Webhook }) {
		return out, noWebhook(in.Webhook)
	}
	position := func(d api.Delivery) store.Position { return store.Position{Time: d.Time, ID: d.ID} }
	return service.Page(in.Paging, position, func(after store.Position, limit int) ([]api.Delivery, error) {
		return h.Store.Deliveries(ctx, in.Artifact, in.Webhook, after, limit)
	})
}

func noWebhook(id string) error {
	return artifact.Errorf(artifact.CodeNotFound, "the artifact has no webhook %.80q", id).WithHint("`publisher webhook list REF` shows those that it has.")
}
