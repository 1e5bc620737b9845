package server_test

import "github.com/offprint-dev/offprint/api"

func (rows) Maintenance() []row {
	return []row{
		allow(api.CheckStorage, admin, func(w *world) api.CheckInput { return api.CheckInput{Cursor: w.target.Artifact} }),
		allow(api.CollectGarbage, admin, func(*world) api.CollectInput { return api.CollectInput{} }),
		allow(api.ListDeleted, users, func(*world) api.Paging { return api.Paging{} }),
		allow(api.Purge, owner, func(w *world) api.Target { return w.target }),
		allow(api.Undelete, owner, func(w *world) api.Target {
			other := *w
			other.target.Artifact = ""
			target := api.Target{Artifact: other.publish("a.md", page("deleted")).ID}
			must(w, w.owner, api.DeleteArtifact, target)
			return target
		}),
	}
}
