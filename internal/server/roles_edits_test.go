package server_test

import (
	"strings"

	"github.com/offprint-dev/offprint/api"
)

func (rows) Edits() []row {
	file := func(w *world) api.FileInput {
		w.publish("a.md", map[string]string{"a.md": "before"})
		return api.FileInput{Target: w.target}
	}
	text := func() api.Upload { return api.Upload{Body: strings.NewReader("after"), Length: 5} }
	return []row{
		allow(api.OpenText, editors, file),
		allow(api.ReplaceText, editors, func(w *world) api.ReplaceInput {
			return api.ReplaceInput{FileInput: file(w), Old: "before", New: "after"}
		}),
		allow(api.SaveText, editors, func(w *world) api.SaveInput {
			in := file(w)
			return api.SaveInput{FileInput: in, Upload: text(), Base: must(w, w.owner, api.OpenText, in).Version}
		}),
		allow(api.PreviewText, editors, func(w *world) api.PreviewInput { return api.PreviewInput{FileInput: file(w), Upload: text()} }),
		allow(api.Editing, editors, func(w *world) api.EditingInput { return api.EditingInput{FileInput: file(w)} }),
	}
}
