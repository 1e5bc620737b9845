package mcp

import (
	"context"
	"slices"
	"strconv"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/cli/term"
	"github.com/offprint-dev/offprint/internal/consent"
)

// Quote makes a name safe to show in a question: on one line, and with no way to pass for the question's own words.
func Quote(name string) string { return strconv.Quote(name) }

// question is a request for consent that is with the person now.
type question struct {
	consent.Request
	stall
}

// Consent returns nil if the person has agreed to the request, asking them if need be.
// If a question that would cover it is open already, it waits for that answer first.
func (c *Call) Consent(ctx context.Context, r consent.Request) error {
	for !c.Ledger.Covers(r) {
		if !c.CanAsk() {
			return artifact.Errorf(artifact.CodeForbidden, "this needs the person's consent, and this client cannot ask for it").
				WithHint("The person can start the server as `publisher mcp --allow %s`, keeping any flags that it has.", r.Action)
		}
		q, mine := c.open(r)
		switch {
		case q == nil:
			return nil
		case mine:
			return c.settle(ctx, q)
		}
		closed := func() bool { return !c.isOpen(q) }
		if err := c.stalled(ctx, &q.stall, func() error { return c.line.until(ctx, closed) }); err != nil {
			return err
		}
	}
	return nil
}

// open finds or opens a question that covers r. There is none if r has just been granted.
func (c *Call) open(r consent.Request) (q *question, mine bool) {
	c.line.change(func() {
		if i := slices.IndexFunc(c.questions, func(q *question) bool { return c.isOpen(q) && q.Includes(r) }); i >= 0 {
			q = c.questions[i]
		} else if !c.Ledger.Covers(r) {
			q, mine = &question{Request: r}, true
			c.questions = append(c.questions, q)
		}
	})
	return q, mine
}

// isOpen reports whether an answer is still to be expected. Without rounds, a client says when it drops a question.
func (c *Call) isOpen(q *question) bool {
	return slices.Contains(c.questions, q) && (!q.overdue || !c.hasRounds())
}

// settle asks. The answer is on record before the call waits for its turn again, since those ahead may be waiting for it.
func (c *Call) settle(ctx context.Context, q *question) error {
	return c.stalled(ctx, &q.stall, func() error {
		defer c.line.change(func() {
			c.questions = slices.DeleteFunc(c.questions, func(other *question) bool { return other == q })
		})
		err := c.elicit(ctx, &q.stall, q.Question)
		if err == nil {
			c.Ledger.Grant(q.Request)
		}
		return err
	})
}

// CanAsk reports whether the client can put a question to its person.
func (c *Call) CanAsk() bool {
	can := c.round.request.ClientCapabilities()
	return can != nil && can.Elicitation != nil && (can.Elicitation.Form != nil || can.Elicitation.URL == nil)
}

// Ask returns nil if the person accepts. Names in the question must be quoted.
func (c *Call) Ask(ctx context.Context, question string) error {
	s := &stall{}
	return c.stalled(ctx, s, func() error { return c.elicit(ctx, s, question) })
}

// elicit sends a form with no fields: accepting it is the yes.
func (c *Call) elicit(ctx context.Context, s *stall, question string) error {
	defer c.line.time(s)()
	form := map[string]any{"type": "object", "properties": map[string]any{}}
	response, err := c.request(ctx, &sdk.ElicitParams{Mode: "form", Message: term.EscapeExcept(question, "\n"), RequestedSchema: form})
	if err != nil {
		return artifact.Errorf(artifact.CodeForbidden, "could not ask for consent: %w", err)
	}
	if answer, ok := response.(*sdk.ElicitResult); !ok || answer == nil || answer.Action != "accept" {
		return artifact.Errorf(artifact.CodeForbidden, "the person did not agree, so nothing was done").WithHint("Do not try again unless they ask you to.")
	}
	return nil
}
