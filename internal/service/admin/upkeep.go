package admin

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/internal/clock"
	"github.com/offprint-dev/offprint/internal/service"
)

// CollectDaily collects garbage between first and twice that from now, and then daily, until stop is called.
// Collections may overlap, so nodes take no turns; the random start only spreads their work.
func CollectDaily(ctx context.Context, c *service.Core, first time.Duration) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		for wait := first + rand.N(first); ; { //nolint:gosec // no secret
			if !clock.Sleep(ctx, wait) {
				return
			}
			wait = 24 * time.Hour
			if done, err := (handlers{c}).collect(ctx, service.Call{}, api.CollectInput{}); err == nil {
				c.Log.InfoContext(ctx, "collected garbage", "artifacts", done.Artifacts, "packs", done.Packs, "bytes", done.Bytes, "audit", done.Audit)
			} else if ctx.Err() == nil {
				wait = time.Hour
				c.Log.ErrorContext(ctx, "garbage collection failed, and will run again in an hour", "error", err)
			}
		}
	}()
	return func() {
		cancel()
		<-ended
	}
}
