package client

import (
	"context"
	"time"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/clock"
)

const settleTries = 10

// Settle is Call for an input that is safe to repeat. When the server does not
// know whether its commit worked, Settle asks again for a few seconds.
func Settle[In, Out any](ctx context.Context, c *Client, op api.Op[In, Out], in In) (Out, error) {
	out, unknown := Call(ctx, c, op, in)
	for i := 0; i < settleTries && artifact.Is(unknown, artifact.CodeUncertain); i++ {
		if !clock.Sleep(ctx, time.Second) {
			return out, unknown
		}
		// Another failure would say nothing of the first call.
		if out, err := Call(ctx, c, op, in); err == nil {
			return out, nil
		}
	}
	return out, unknown
}
