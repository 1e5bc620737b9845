package server_test

import "github.com/offprint-dev/offprint/api"

func (rows) Webhooks() []row {
	// The URL is never dialled: no row's artifact has a grade.
	add := func(w *world) api.AddWebhookInput {
		return api.AddWebhookInput{Target: w.target, URL: "https://hooks.invalid/", Events: []api.EventType{api.EventGrade}}
	}
	return []row{
		allow(api.AddWebhook, owner, add),
		allow(api.ListWebhooks, owner, func(w *world) api.Target { return w.target }),
		allow(api.RemoveWebhook, owner, func(w *world) api.WebhookInput {
			return api.WebhookInput{Target: w.target, Webhook: must(w, w.owner, api.AddWebhook, add(w)).ID}
		}),
		allow(api.ListDeliveries, owner, func(w *world) api.ListDeliveriesInput { return api.ListDeliveriesInput{Target: w.target} }),
	}
}

func (rows) Inbox() []row {
	return []row{
		allow(api.ListInbox, users|link, func(*world) api.ListInboxInput { return api.ListInboxInput{} }),
		allow(api.CountUnread, users|link, func(*world) api.None { return api.None{} }),
		allow(api.MarkRead, users|link, func(*world) api.MarkReadInput { return api.MarkReadInput{All: true} }),
	}
}
