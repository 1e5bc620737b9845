package decisions

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/service"
	"github.com/offprint-dev/offprint/internal/store"
)

// resolve tries until it records the answer or is refused. Each lost race is judged again.
func (h handlers) resolve(ctx context.Context, call service.Call, in api.ResolveDecisionInput) (api.Decision, error) {
	for {
		d, err := h.tryResolve(ctx, call, in)
		if err == nil {
			return h.describe(ctx, call, d, call.Artifact.Head)
		}
		if !errors.Is(err, store.ErrMoved) {
			return api.Decision{}, err
		}
		if call.Artifact, call.Role, err = h.Authorize(ctx, call.Actor, in.Artifact, api.ResolveDecision.Role); err != nil {
			return api.Decision{}, err
		}
	}
}

func (h handlers) tryResolve(ctx context.Context, call service.Call, in api.ResolveDecisionInput) (artifact.Decision, error) {
	a := call.Artifact
	d, err := h.find(ctx, a, a.Head, in.Decision)
	if err != nil {
		return d, err
	}
	// Any other answer would tell something of a version that the caller cannot see.
	if in.Version != a.Head && service.CheckHistory(a, call.Role) != nil {
		return d, artifact.Errorf(artifact.CodeStale, "the page is now at version %d", a.Head).WithHint("Read it again, then answer.")
	}
	seen, err := h.find(ctx, a, in.Version, in.Decision)
	if err != nil && !artifact.Is(err, artifact.CodeNotFound) {
		return d, err
	}
	if seen.Digest() != d.Digest() {
		return d, artifact.Errorf(artifact.CodeStale, "the decision %q is not worded in version %d as it was in version %d", d.ID, a.Head, in.Version).
			WithHint("Read it again, then answer.")
	}
	choices, err := chosen(d, in.Choices)
	if err != nil {
		return d, err
	}
	answers, err := h.Store.Answers(ctx, a.ID, d.ID)
	if err != nil {
		return d, err
	}
	if first := standing(d, answers); first != nil {
		return d, artifact.Errorf(artifact.CodeConflict, "%s has already answered the decision %q", first.By.Name, d.ID).
			WithHint("They or an editor can reopen it.")
	}
	var after int64
	if len(answers) > 0 {
		after = answers[0].Seq
	}
	return d, h.Store.AddAnswer(ctx, a, d.ID, after, api.Answer{
		Choices: choices, Note: strings.TrimSpace(in.Note), By: call.Actor.User, Version: in.Version, Wording: d.Wording,
	})
}

// chosen checks the ids, and puts them in the options' order.
func chosen(d artifact.Decision, ids []string) (choices []string, err error) {
	for _, o := range d.Options {
		if slices.Contains(ids, o.ID) {
			choices = append(choices, o.ID)
		}
	}
	switch {
	case len(choices) != len(ids) || len(ids) == 0:
		return nil, artifact.Errorf(artifact.CodeInvalid, "an answer to %q must name options that it has, each once", d.ID)
	case len(choices) > 1 && !d.Multiple:
		return nil, artifact.Errorf(artifact.CodeInvalid, "the decision %q takes one option, not %d", d.ID, len(choices))
	}
	return choices, nil
}

func (h handlers) reopen(ctx context.Context, call service.Call, in api.ReopenDecisionInput) (api.Decision, error) {
	d, err := h.find(ctx, call.Artifact, call.Artifact.Head, in.Decision)
	if err != nil {
		return api.Decision{}, err
	}
	state, err := h.describe(ctx, call, d, call.Artifact.Head)
	switch answer := state.Answer; {
	case err != nil || answer == nil:
		return state, err
	case in.Answer != 0 && in.Answer != answer.Seq:
		return state, artifact.Errorf(artifact.CodeConflict, "%s has answered the decision %q since", answer.By.Name, d.ID).
			WithHint("Read that answer before you reopen it.")
	case answer.By.ID != call.Actor.User.ID && !call.Role.Includes(artifact.RoleEditor):
		return state, artifact.Errorf(artifact.CodeForbidden, "only an editor, or %s who answered it, can reopen the decision %q", answer.By.Name, d.ID)
	}
	err = h.Store.ReopenAnswer(ctx, call.Artifact.ID, d.ID, state.Answer.Seq, call.Actor)
	if err != nil && !errors.Is(err, store.ErrMoved) {
		return state, err
	}
	Ask(ctx, h.Core, call.Artifact.ID, call.Actor)
	return h.describe(ctx, call, d, call.Artifact.Head)
}

// find returns a decision as the numbered version words it.
func (h handlers) find(ctx context.Context, a artifact.Artifact, version int, id string) (d artifact.Decision, err error) {
	v, err := h.Store.Version(ctx, a.ID, version)
	if err != nil {
		return d, err
	}
	asked, err := h.asked(ctx, a, v)
	if err != nil {
		return d, err
	}
	if i := slices.IndexFunc(asked.decisions, func(d artifact.Decision) bool { return d.ID == id }); i >= 0 {
		return asked.decisions[i], nil
	}
	return d, artifact.Errorf(artifact.CodeNotFound, "version %d has no decision %.64q", version, id).
		WithHint("`publisher decisions %s` lists those that it has.", a.ID)
}
