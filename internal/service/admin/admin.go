// Package admin answers the operations that look after storage: checking it,
// collecting its garbage, limiting a history, and bringing back or purging what was deleted.
package admin

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/service"
	"github.com/offprint-dev/offprint/internal/store"
)

type handlers struct{ *service.Core }

// Register adds this area's operations to the core.
func Register(c *service.Core) {
	h := handlers{c}
	service.Handle(c, api.CheckStorage, h.check)
	service.Handle(c, api.CollectGarbage, h.collect)
	service.Handle(c, api.ListAudit, h.listAudit)
	service.Handle(c, api.ListDeleted, h.listDeleted)
	service.Handle(c, api.Undelete, h.undelete)
	service.Handle(c, api.Purge, h.purge)
	service.Handle(c, api.PurgeVersion, h.purgeVersion)
	service.Handle(c, api.GetRetention, h.retention)
	service.Handle(c, api.KeepVersions, h.keep)
	service.Handle(c, api.PinVersion, h.setPinned(true))
	service.Handle(c, api.UnpinVersion, h.setPinned(false))
}

func (h handlers) collect(ctx context.Context, _ service.Call, in api.CollectInput) (api.Collected, error) {
	now := time.Now().UTC()
	erased, err := h.Store.EraseDeleted(ctx, now.AddDate(0, 0, -api.KeptDays))
	if err != nil {
		return api.Collected{}, err
	}
	runs, err := h.Store.EraseRuns(ctx, now.AddDate(0, 0, -api.KeptDays))
	if err != nil {
		return api.Collected{}, err
	}
	var entries int
	if h.AuditRetention > 0 {
		if entries, err = h.Store.EraseAudit(ctx, now.Add(-h.AuditRetention)); err != nil {
			return api.Collected{}, err
		}
	}
	versions, rewritten, err := h.thin(ctx)
	if err != nil {
		return api.Collected{}, err
	}
	done, err := h.Blobs.Collect(ctx, now.Add(-cmp.Or(time.Duration(in.Grace)*time.Second, api.DefaultGrace)))
	done.Artifacts, done.Versions, done.Rewritten, done.Runs, done.Audit = erased, versions, rewritten, runs, entries
	return done, err
}

func (h handlers) listDeleted(ctx context.Context, call service.Call, in api.Paging) (api.List[api.Deleted], error) {
	position := func(d api.Deleted) store.Position { return store.Position{Time: d.Deleted, ID: d.ID} }
	return service.Page(in, position, func(after store.Position, limit int) ([]api.Deleted, error) {
		return h.Store.DeletedArtifacts(ctx, call.Actor.User.ID, after, limit)
	})
}

func (h handlers) undelete(ctx context.Context, call service.Call, in api.Target) (out api.Undeleted, err error) {
	if err = store.ErrNotFound; artifact.IsID(in.Artifact) {
		out.DroppedName, err = h.Store.Undelete(ctx, call.Actor.User.ID, in.Artifact)
	}
	if errors.Is(err, store.ErrNotFound) {
		err = artifact.Errorf(artifact.CodeNotFound, "you have no deleted artifact %.40q", in.Artifact).
			WithHint("`publisher list --deleted` shows the ids of those that can be brought back.")
	}
	if err != nil {
		return out, err
	}
	out.Artifact, _, err = h.Authorize(ctx, call.Actor, in.Artifact, artifact.RoleViewer)
	out.Version, out.URL = out.Head, h.Site.ArtifactURL(in.Artifact)
	return out, err
}

// purge can be repeated, which finishes one that was cut short.
func (h handlers) purge(ctx context.Context, call service.Call, in api.Target) (_ api.None, err error) {
	id := in.Artifact
	if err = store.ErrNotFound; artifact.IsID(id) {
		err = h.Store.Erase(ctx, call.Actor.User.ID, id)
	}
	if errors.Is(err, store.ErrNotFound) {
		_, _, err = h.Authorize(ctx, call.Actor, id, artifact.RoleOwner)
		err = cmp.Or(err, service.NotFound(id))
	}
	if err != nil {
		return api.None{}, err
	}
	ctx = context.WithoutCancel(ctx)
	if err := errors.Join(h.Blobs.Purge(ctx, id), h.Store.Scrub(ctx)); err != nil {
		h.Log.ErrorContext(ctx, "a purge is unfinished", "artifact", id, "error", err)
		return api.None{}, artifact.Errorf(artifact.CodeFailed, "%s is gone, but traces of it are still in the server's storage", id).
			WithHint("Run `publisher delete %s --purge` again, once any backup has ended. The server's log has the cause.", id)
	}
	return api.None{}, nil
}
