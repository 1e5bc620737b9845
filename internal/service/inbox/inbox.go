// Package inbox answers the operations on a user's notices, and sends them by email.
package inbox

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/jobs"
	"github.com/offprint-dev/offprint/internal/mail"
	"github.com/offprint-dev/offprint/internal/service"
	"github.com/offprint-dev/offprint/internal/store"
)

type handlers struct {
	*service.Core
	sender *mail.Sender
}

// Register adds this area's operations and its job to the core. With no sender, no email goes out.
func Register(c *service.Core, sender *mail.Sender) {
	h := handlers{c, sender}
	service.Handle(c, api.ListInbox, h.list)
	service.Handle(c, api.CountUnread, h.countUnread)
	service.Handle(c, api.MarkRead, h.markRead)
	c.Store.MailNotices = sender != nil
	jobs.Handle(c.Jobs, store.JobMail, jobs.Options{}, h.mail)
}

func position(n api.Notice) store.Position { return store.Position{Time: n.Created, ID: n.ID} }

func (h handlers) list(ctx context.Context, call service.Call, in api.ListInboxInput) (api.List[api.Notice], error) {
	return service.Page(in.Paging, position, func(after store.Position, limit int) ([]api.Notice, error) {
		shown, batch := []api.Notice{}, max(limit, 100)
		for {
			notices, err := h.Store.Notices(ctx, call.Actor.User.ID, in.Unread, after, batch)
			if err != nil {
				return nil, err
			}
			for _, n := range notices {
				if ok, err := h.describe(ctx, call.Actor, &n); err != nil {
					return nil, err
				} else if ok {
					shown = append(shown, n)
				}
				if after = position(n); len(shown) == limit {
					return shown, nil
				}
			}
			if len(notices) < batch {
				return shown, nil
			}
		}
	})
}

func (h handlers) countUnread(ctx context.Context, call service.Call, _ api.None) (out api.Unread, err error) {
	counts, err := h.Store.UnreadNotices(ctx, call.Actor.User.ID)
	if err != nil {
		return out, err
	}
	for id, count := range counts {
		if _, ok, err := h.open(ctx, call.Actor, id); err != nil {
			return out, err
		} else if ok {
			out.Unread += count
		}
	}
	return out, nil
}

func (h handlers) markRead(ctx context.Context, call service.Call, in api.MarkReadInput) (api.Unread, error) {
	in.Notices = slices.DeleteFunc(in.Notices, func(id string) bool { return !artifact.IsID(id) })
	if err := h.Store.MarkRead(ctx, call.Actor.User.ID, in); err != nil {
		return api.Unread{}, err
	}
	return h.countUnread(ctx, call, api.None{})
}

// open returns an artifact if the reader can open it now.
func (h handlers) open(ctx context.Context, reader artifact.Actor, id string) (a artifact.Artifact, ok bool, err error) {
	a, _, err = h.Authorize(ctx, reader, id, artifact.RoleViewer)
	if artifact.Is(err, artifact.CodeNotFound) {
		return a, false, nil
	}
	return a, err == nil, err
}

// describe fills in a notice's words and link, and reports whether the reader may see it.
func (h handlers) describe(ctx context.Context, reader artifact.Actor, n *api.Notice) (bool, error) {
	a, ok, err := h.open(ctx, reader, n.Artifact)
	if !ok {
		return false, err
	}
	sentence, query := "%s commented on “%s”", "?thread="+url.QueryEscape(n.Subject)
	switch n.Kind {
	case api.NoticeShare:
		sentence, query = "%s shared “%s” with you", ""
	case api.NoticeRequest:
		sentence, query = "%s asks for access to “%s”", "?share=1"
	case api.NoticeReply:
		sentence = "%s replied in “%s”"
	case api.NoticeMention:
		sentence = "%s mentioned you in “%s”"
	case api.NoticeDecision:
		sentence, query = "%s asks for a decision in “%s”", "?decision="+url.QueryEscape(n.Subject)
	}
	n.Title, n.Text, n.URL = a.Title, fmt.Sprintf(sentence, n.Actor, a.Title), h.Site.ArtifactURL(a.ID)+query
	return true, nil
}

func (h handlers) mail(ctx context.Context, id string) error {
	n, to, err := h.Store.NoticeToMail(ctx, id)
	switch {
	case errors.Is(err, store.ErrNotFound):
		return nil
	case err != nil:
		return err
	case h.sender == nil || !mail.IsAddress(to.Name):
		return nil
	}
	if ok, err := h.describe(ctx, artifact.Actor{User: to}, &n); !ok {
		return err
	}
	err = h.sender.Send(ctx, mail.Message{ID: n.ID, To: to.Name, Subject: n.Text, Body: n.Text + ".\n\n" + n.URL + "\n"})
	if errors.Is(err, mail.ErrRefused) {
		return jobs.GiveUp(err)
	}
	return err
}
