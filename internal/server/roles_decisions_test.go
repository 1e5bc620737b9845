package server_test

import (
	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
)

func (rows) Decisions() []row {
	latest := func(w *world) api.VersionInput { return api.VersionInput{Target: w.target} }
	ask := func(w *world) api.ResolveDecisionInput {
		id := artifact.NewID()
		p := w.publish("a.md", map[string]string{"a.md": "```decision\nid: '" + id + "'\nquestion: Ship?\noptions: [yes, no]\n```\n"})
		return api.ResolveDecisionInput{Target: w.target, Decision: id, Version: p.Version, Choices: []string{"yes"}}
	}
	return []row{
		allow(api.ListDecisions, viewers, latest),
		allow(api.GetPageData, viewers, latest),
		allow(api.ResolveDecision, commenters, ask),
		allow(api.ReopenDecision, commenters, func(w *world) api.ReopenDecisionInput {
			in := ask(w)
			if _, err := client.Call(w.t.Context(), w.caller, api.ResolveDecision, in); err != nil {
				must(w, w.owner, api.ResolveDecision, in)
			}
			return api.ReopenDecisionInput{Target: w.target, Decision: in.Decision}
		}),
	}
}
