package server_test

import (
	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
)

func (rows) Documents() []row {
	// made gives the artifact a document of the owner's, in a collection with the rule.
	made := func(w *world, rule artifact.Rule) api.SetDocumentInput {
		w.publish("index.md", map[string]string{"index.md": "# Poll"}, func(m *artifact.Manifest) {
			m.Capabilities.DB = map[string]artifact.Rule{"votes": rule}
		})
		in := api.SetDocumentInput{Data: []byte("{}")}
		in.DocumentInput = api.DocumentInput{Target: w.target, Collection: "votes", ID: "a"}
		must(w, w.owner, api.SetDocument, in)
		return in
	}
	return []row{
		allow(api.GetDocument, viewers, func(w *world) api.DocumentInput { return made(w, artifact.RuleEditors).DocumentInput }),
		allow(api.ListDocuments, viewers, func(w *world) api.ListDocumentsInput {
			return api.ListDocumentsInput{Target: w.target, Collection: made(w, artifact.RuleEditors).Collection}
		}),
		allow(api.ListCollections, viewers, func(w *world) api.Target { return w.target }),
		allow(api.SetDocument, commenters, func(w *world) api.SetDocumentInput { return made(w, artifact.RuleCommenters) }),
		allow(api.DeleteDocument, commenters, func(w *world) api.ChangeDocumentInput {
			return made(w, artifact.RuleCommenters).ChangeDocumentInput
		}),
	}
}
