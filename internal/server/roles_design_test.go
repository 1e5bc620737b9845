package server_test

import (
	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/design"
	"github.com/offprint-dev/offprint/internal/testserver"
)

// asProject swaps the world's artifact for a design project with one proposal.
func (w *world) asProject() {
	offer := func(text string) api.PublishInput {
		in := testserver.Input("", page(text))
		in.Kind = artifact.KindDesign
		return in
	}
	first, proposal := offer("one"), offer("two")
	first.Key = artifact.NewID()
	proposal.Artifact, proposal.Propose = must(w, w.owner, api.Publish, first).ID, true
	must(w, w.owner, api.Publish, proposal)
	w.target.Artifact = proposal.Artifact
}

func (rows) Design() []row {
	list := func(w *world) api.ListVersionsInput { return api.ListVersionsInput{Target: w.target} }
	find := func(w *world) api.FindGradesInput {
		return api.FindGradesInput{Target: w.target, Subjects: []design.Subject{{ID: "a--b"}}}
	}
	table := []row{
		allow(api.ListSyncs, editors, list),
		allow(api.ListProposals, editors, list),
		allow(api.GetVersion, editors, func(w *world) api.VersionInput { return api.VersionInput{Target: w.target, Proposal: 1} }),
		allow(api.GetReview, editors, func(w *world) api.ProposalInput { return api.ProposalInput{Target: w.target, Proposal: 1} }),
		allow(api.FindGrades, editors, find),
		allow(api.SetGrades, editors, func(w *world) api.SetGradesInput { return api.SetGradesInput{FindGradesInput: find(w), Accept: true} }),
	}
	for i := range table {
		table[i].setUp = (*world).asProject
	}
	return table
}
