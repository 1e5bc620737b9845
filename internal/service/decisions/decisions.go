// Package decisions answers the operations on what pages hold for programs:
// their decisions and their data. Both are read from a version's source, so
// nothing that a page does at run time can change them.
package decisions

import (
	"context"
	"slices"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/cache"
	"github.com/offprint-dev/offprint/internal/service"
	"github.com/offprint-dev/offprint/internal/store"
)

type handlers struct {
	*service.Core
	questions *cache.Cache[versionKey, questions]
	entries   *cache.Cache[versionKey, entries]
}

// Register adds this area's operations to the core.
func Register(c *service.Core) {
	h := handlers{c, cache.New[versionKey](16*artifact.MiB, questions.weight), cache.New[versionKey](64*artifact.MiB, entries.weight)}
	c.Caches.Add(h.questions.Clear, h.entries.Clear)
	service.Handle(c, api.ListDecisions, h.list)
	service.Handle(c, api.ResolveDecision, h.resolve)
	service.Handle(c, api.ReopenDecision, h.reopen)
	service.Handle(c, api.GetPageData, h.data)
}

func (h handlers) list(ctx context.Context, call service.Call, in api.VersionInput) (out api.Decisions, err error) {
	v, err := h.Version(ctx, call.Artifact, call.Role, in.Number())
	if err != nil {
		return out, err
	}
	asked, err := h.asked(ctx, call.Artifact, v)
	if err != nil {
		return out, err
	}
	// The artifact was read before the answers, so an answer that is missing here has a later event.
	out.Version, out.Seq, out.Invalid = v.Number, call.Artifact.Seq, asked.invalid
	out.Items = make([]api.Decision, len(asked.decisions))
	for i, d := range asked.decisions {
		if out.Items[i], err = h.describe(ctx, call, d, v.Number); err != nil {
			return out, err
		}
	}
	return out, nil
}

// describe gives a decision of the numbered version its state, as the caller may see it.
func (h handlers) describe(ctx context.Context, call service.Call, d artifact.Decision, version int) (api.Decision, error) {
	answers, err := h.Store.Answers(ctx, call.Artifact.ID, d.ID)
	wording := d.Digest()
	same := func(a api.Answer) bool { return a.Wording.Digest() == wording }
	out, at := api.Decision{Decision: d, Status: api.DecisionOpen, History: answers}, 0
	if version != call.Artifact.Head {
		at = max(0, slices.IndexFunc(answers, same)) // an old version keeps the answer that it was given
	}
	if answer := standing(d, answers[at:]); answer != nil {
		out.Status, out.Answer, out.History = api.DecisionResolved, answer, slices.Concat(answers[:at], answers[at+1:])
	}
	if service.CheckHistory(call.Artifact, call.Role) != nil {
		out.History = slices.DeleteFunc(out.History, func(a api.Answer) bool { return !same(a) && a.By.ID != call.Actor.User.ID })
	}
	if out.History == nil {
		out.History = []api.Answer{}
	}
	return out, err
}

// standing returns the answer that resolves a decision, or nil if it is open. The newest answer comes first.
func standing(d artifact.Decision, answers []api.Answer) *api.Answer {
	if len(answers) == 0 || answers[0].ReopenedBy != nil || answers[0].Wording.Digest() != d.Digest() {
		return nil
	}
	return &answers[0]
}

// Ask tells those who can answer of the open decisions that they have not heard
// of. It follows a change that is already made, and so only logs a failure.
func Ask(ctx context.Context, c *service.Core, id string, actor artifact.Actor) {
	if err := ask(context.WithoutCancel(ctx), c, id, actor); err != nil {
		c.Log.WarnContext(ctx, "no notice of open decisions was sent", "artifact", id, "error", err)
	}
}

func ask(ctx context.Context, c *service.Core, id string, actor artifact.Actor) error {
	a, err := c.Store.Artifact(ctx, id)
	if err != nil {
		return err
	}
	var head *store.Snapshot
	if head, err = c.Store.Version(ctx, id, a.Head); err != nil || !head.Manifest.Capabilities.Decisions {
		return err
	}
	asked, err := readQuestions(ctx, c, a, head)
	if err != nil {
		return err
	}
	var open []artifact.Decision
	for _, d := range asked.decisions {
		answers, err := c.Store.Answers(ctx, id, d.ID)
		if err != nil {
			return err
		}
		if standing(d, answers) == nil {
			open = append(open, d)
		}
	}
	users, err := c.Store.Collaborators(ctx, id, artifact.RoleCommenter)
	if err != nil || len(open) == 0 {
		return err
	}
	return c.Store.Ask(ctx, id, open, actor, users)
}
