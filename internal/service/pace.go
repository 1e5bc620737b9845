package service

import (
	"context"

	"golang.org/x/time/rate"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/cache"
)

// The writes that one credential may make each second. A page writes through a browser's.
const (
	browserWrites = 50
	tokenWrites   = 5000
	// burstSeconds is how many seconds' worth may come at once.
	burstSeconds = 4
)

// Limiter holds each of many callers to one rate.
type Limiter struct {
	what      string
	perSecond float64
	burst     int
	callers   *cache.Cache[string, *rate.Limiter]
}

// NewLimiter allows each caller a burst, refilled at a rate. what is the plural that its refusal names.
func NewLimiter(what string, perSecond float64, burst int) *Limiter {
	return &Limiter{what, perSecond, burst, cache.New[string, *rate.Limiter](50_000, nil)}
}

// Allow counts one action of the caller's, or refuses it.
func (l *Limiter) Allow(caller string) error {
	bucket, _ := l.callers.Get(context.Background(), caller, func(context.Context) (*rate.Limiter, error) {
		return rate.NewLimiter(rate.Limit(l.perSecond), l.burst), nil
	})
	if bucket.Allow() {
		return nil
	}
	return artifact.Errorf(artifact.CodeTooFast, "too many %s: the limit is %d at once, then %g a second", l.what, l.burst, l.perSecond).
		WithHint("Nothing was changed. Wait a moment, and try again.")
}

func (c *Core) pace(spec api.Spec, actor artifact.Actor) error {
	switch {
	case !spec.Write || !actor.SignedIn():
		return nil
	case actor.Browser:
		return c.browserPace.Allow(actor.Credential)
	}
	return c.tokenPace.Allow(actor.Credential)
}
