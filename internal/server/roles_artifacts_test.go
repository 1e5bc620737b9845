package server_test

import (
	"path"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/testserver"
)

func (rows) Artifacts() []row {
	head := func(w *world) api.VersionInput { return api.VersionInput{Target: w.target} }
	first := func(w *world) api.VersionInput { return api.VersionInput{Target: w.target, Version: 1} }
	read := func(version func(*world) api.VersionInput) func(*world) api.ReadFilesInput {
		return func(w *world) api.ReadFilesInput {
			return api.ReadFilesInput{VersionInput: version(w), Paths: []string{"a.md"}}
		}
	}
	return []row{
		allow(api.Publish, users, func(*world) api.PublishInput {
			in := testserver.Input("a.md", page("new"))
			in.Key = artifact.NewID()
			return in
		}),
		allow(api.Publish, editors, func(w *world) api.PublishInput {
			in := testserver.Input("a.md", page(artifact.NewID()))
			in.Artifact, in.Force = w.target.Artifact, true
			return in
		}),
		allow(api.ListArtifacts, users|link, func(*world) api.ListArtifactsInput { return api.ListArtifactsInput{} }),
		allow(api.GetArtifact, viewers, head),
		allow(api.GetArtifact, editors, first),
		allow(api.GetVersion, viewers, head),
		allow(api.GetVersion, editors, first),
		allow(api.ReadFiles, viewers, read(head)),
		allow(api.ReadFiles, editors, read(first)),
		allow(api.ListVersions, editors, func(w *world) api.ListVersionsInput { return api.ListVersionsInput{Target: w.target} }),
		allow(api.DiffVersions, editors, func(w *world) api.DiffInput { return api.DiffInput{Target: w.target} }),
		allow(api.DiffVersions, viewers, func(w *world) api.DiffInput {
			must(w, w.owner, api.SetHistory, api.HistoryInput{Target: w.target, Open: true})
			return api.DiffInput{Target: w.target}
		}),
		allow(api.Rollback, editors, first),
		allow(api.ListEvents, viewers, func(w *world) api.ListEventsInput { return api.ListEventsInput{Target: w.target} }),
		allow(api.DeleteArtifact, owner, func(w *world) api.Target { return w.target }),
	}
}

func (rows) Sharing() []row {
	return []row{
		allow(api.GetSharing, owner, func(w *world) api.Target { return w.target }),
		allow(api.Share, owner, func(w *world) api.ShareInput { return api.ShareInput{Target: w.target, Link: true} }),
		allow(api.Unshare, owner, func(w *world) api.UnshareInput { return api.UnshareInput{Target: w.target, All: true} }),
		allow(api.SetHistory, owner, func(w *world) api.HistoryInput { return api.HistoryInput{Target: w.target, Open: true} }),
		allow(api.OpenLink, users|link, func(w *world) api.OpenLinkInput {
			return api.OpenLinkInput{Secret: path.Base(must(w, w.owner, api.Share, api.ShareInput{Target: w.target, Link: true}).Link)}
		}),
		allow(api.RequestAccess, users, func(w *world) api.RequestAccessInput { return api.RequestAccessInput{Target: w.target} }),
		allow(api.NameGuest, link, func(*world) api.NameGuestInput { return api.NameGuestInput{Name: "Visitor"} }),
	}
}
