// Package server puts the store, the operations and the HTTP surfaces together into one server.
package server

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/offprint-dev/offprint/internal/identity"
	"github.com/offprint-dev/offprint/internal/observe"
	"github.com/offprint-dev/offprint/internal/packs"
	"github.com/offprint-dev/offprint/internal/pluginhost"
	"github.com/offprint-dev/offprint/internal/server/autotls"
	"github.com/offprint-dev/offprint/internal/server/content/onewrite"
	"github.com/offprint-dev/offprint/internal/server/thumbnails"
	"github.com/offprint-dev/offprint/internal/service"
	"github.com/offprint-dev/offprint/internal/service/accounts"
	"github.com/offprint-dev/offprint/internal/service/admin"
	"github.com/offprint-dev/offprint/internal/service/backups"
	"github.com/offprint-dev/offprint/internal/service/messages"
	"github.com/offprint-dev/offprint/internal/service/runs"
	"github.com/offprint-dev/offprint/internal/store"
	"github.com/offprint-dev/offprint/watch"
)

// Server is ready to serve.
type Server struct {
	Core     *service.Core
	Plugins  *pluginhost.Host
	messages *messages.Dispatcher

	listener net.Listener
	front    *autotls.Front
	proxies  proxies
	limits   Limits
	hub      *watch.Hub
	url      string
	noGC     bool

	thumbnails *thumbnails.Maker
	monitoring Monitoring
	ready      *readiness
	// early and late count the requests under way that began before the drain, and since.
	early, late atomic.Int64
}

// New opens the server's data, migrating it if need be. Serve closes it.
func New(ctx context.Context, config Config) (_ *Server, err error) {
	if config.Log == nil {
		config.Log = slog.New(slog.DiscardHandler)
	}
	addresses, err := newSite(config)
	if err != nil {
		return nil, err
	}
	provider, err := identity.New(config.OIDC, config.Admins)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(config.DataDir, 0o700); err != nil {
		return nil, err
	}
	blobs, where, err := openBlobs(ctx, config)
	if err != nil {
		return nil, err
	}
	db, err := openStore(ctx, config)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, db.Close())
		}
	}()
	if err := bindBlobs(ctx, db, blobs, where); err != nil {
		return nil, err
	}
	s := &Server{listener: config.Listener, limits: config.Limits, url: directURL(config.Listener), noGC: config.NoGC}
	if s.proxies, err = parseProxies(config.TrustedProxies); err != nil {
		return nil, err
	}
	if s.front, err = autotls.New(config.TLS, addresses, db, config.Log); err != nil {
		return nil, err
	}
	if addresses.Viewer != nil {
		s.url = addresses.URL("")
	} else if addresses.Viewer, err = localViewer(ctx, db, config.Listener); err != nil {
		return nil, err
	}
	metrics := observe.NewMetrics()
	if s.Core, err = service.New(ctx, db, packs.New(db, measuredBlobs{blobs, metrics}), addresses, config.Log); err != nil {
		return nil, err
	}
	s.Core.Metrics, s.monitoring = metrics, config.Monitoring
	s.ready = &readiness{database: db.Ping, blobs: blobProbe(blobs, config), log: config.Log}
	register(s.Core)
	backups.Register(s.Core, config.DataDir)
	runs.Register(s.Core, s.ready.draining.Load)
	s.Core.Provider = provider
	if err := registerOutgoing(s.Core, config); err != nil {
		return nil, err
	}
	if err := s.registerPlugins(config); err != nil {
		return nil, err
	}
	if err := accounts.EnsureOwner(ctx, s.Core, config.OwnerName, config.OwnerToken, config.Admins); err != nil {
		return nil, err
	}
	s.Core.Rates, db.Quotas = config.Limits.rates(), config.Limits.quotas(s.Core.Owner.User.ID)
	s.Core.AuditRetention = config.AuditRetention
	s.hub = watch.NewHub(db.Events)
	wake := func(id string) { s.hub.Wake(id); s.messages.Wake() }
	db.Hooks = store.Hooks{Event: wake, AccessLost: s.hub.Recheck, Purged: s.Core.Caches.Clear, Missed: s.hub.WakeAll}
	if config.ThumbnailsAfter > 0 {
		s.thumbnails = thumbnails.New(s.Core, config.ThumbnailsAfter, config.isPublic())
		db.Hooks.Event = func(id string) { wake(id); s.thumbnails.Changed(id) }
	}
	if err := db.ExpireLinks(ctx); err != nil {
		s.hub.Close()
		return nil, err
	}
	s.measure()
	db.Listen(ctx, config.Log)
	return s, nil
}

func openStore(ctx context.Context, config Config) (*store.Store, error) {
	if config.Database != "" {
		return store.OpenPostgres(ctx, config.Database, config.storagePatience())
	}
	return store.OpenSQLite(ctx, filepath.Join(config.DataDir, DatabaseFile))
}

// URL is where clients reach the API: the public URL, or else DirectURL.
func (s *Server) URL() string { return s.url }

// DirectURL reaches the API from this machine, past any proxy.
func (s *Server) DirectURL() string { return directURL(s.listener) }

// Serve answers requests until ctx ends, lets those under way finish, and closes the data.
func (s *Server) Serve(ctx context.Context) error {
	idle := &unusedConns{}
	server := &http.Server{
		Handler:           s.proxies.resolve(s.counted(s.observed(s.limits.bound(s.Core, newRouter(s.Core, s.hub, s.listener, s.thumbnails, s.Plugins)))), s.Core.Log),
		ReadHeaderTimeout: 30 * time.Second,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(s.Core.Log.Handler(), slog.LevelWarn),
		ConnState:         idle.track,
	}
	server.RegisterOnShutdown(idle.close)
	defer s.serveMonitor()()
	stopPlugins := s.Plugins.Start(ctx)
	stopMessages := s.messages.Start(ctx)
	stopJobs := s.Core.Jobs.Start(ctx)
	stopThumbnails := s.thumbnails.Start(ctx)
	stopGC := func() {}
	if !s.noGC {
		stopGC = admin.CollectDaily(ctx, s.Core, 5*time.Minute)
	}
	failed := make(chan error, 1)
	listeners := append(s.front.Start(), s.listener)
	defer s.front.Close()
	go func() { failed <- onewrite.Serve(server, listeners...) }()
	var err error
	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	err = errors.Join(err, s.drain(ctx, server))
	stopThumbnails()
	stopGC()
	stopMessages()
	stopPlugins() // first, since jobs may be waiting for one that hangs
	stopJobs()
	return errors.Join(err, s.Core.Store.Close())
}
