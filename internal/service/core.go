// Package service runs the operations of package api: it says who is calling,
// whether they may, and which handler answers. The handlers are in its
// sub-packages, one for each area.
package service

import (
	"context"
	"crypto/rand"
	"log/slog"
	"time"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/identity"
	"github.com/offprint-dev/offprint/internal/jobs"
	"github.com/offprint-dev/offprint/internal/observe"
	"github.com/offprint-dev/offprint/internal/packs"
	"github.com/offprint-dev/offprint/internal/site"
	"github.com/offprint-dev/offprint/internal/store"
)

// Core is what every handler and every HTTP surface works with.
type Core struct {
	Store *store.Store
	Blobs *packs.Packs
	Jobs  *jobs.Queue
	Site  *site.Site
	Log   *slog.Logger
	// Metrics is set before anything registers.
	Metrics *observe.Metrics
	// Owner is the user who runs the server, with the token in its home.
	Owner artifact.Actor
	// Provider signs people in. It is nil if there is none.
	Provider *identity.Provider

	Drafts Drafts
	Pages  Pages
	Rates  Rates
	// AuditRetention is how long garbage collection spares an entry of the audit log. 0 is for ever.
	AuditRetention time.Duration

	// Caches is emptied by a purge.
	Caches Caches

	secret   []byte
	handlers map[string]*Handler
	schemas  *Schemas
}

// New returns a core with no operations yet.
func New(ctx context.Context, s *store.Store, blobs *packs.Packs, addresses *site.Site, log *slog.Logger) (*Core, error) {
	secret, err := s.Setting(ctx, "signing_key", rand.Text()+rand.Text())
	if err != nil {
		return nil, err
	}
	c := &Core{
		Store: s, Blobs: blobs.Signed(artifact.DeriveID("packs", secret)), Jobs: jobs.New(s, log), Site: addresses, Log: log, Drafts: newDrafts(s),
		Pages: newPages(), secret: []byte(secret), handlers: map[string]*Handler{}, schemas: newSchemas(),
	}
	c.Caches.Add(c.Drafts.held.Clear, c.Pages.held.Clear)
	return c, nil
}

// Secret is the server's signing key. Each use signs under a prefix of its own.
func (c *Core) Secret() []byte { return c.secret }
