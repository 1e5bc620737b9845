package viewer

import (
	"net/http"
	"slices"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/service"
)

const editPath = "/edit/"

func (h *handler) routeEdit() { h.handle(editPath+"{id}", h.edit) }

// editData is declared again in web/viewer/edit/screen.ts.
type editData struct {
	Artifact api.Artifact `json:"artifact"`
	// Files are those that can be edited.
	Files []artifact.File `json:"files"`
	Text  api.Text        `json:"text"`
	// Frame is the version's root. It is opaque, so that a draft cannot touch what the page has stored.
	Frame *frame `json:"frame"`
}

func (h *handler) edit(w http.ResponseWriter, r *http.Request, actor artifact.Actor) (err error) {
	ctx, head := r.Context(), api.VersionInput{Target: api.Target{Artifact: r.PathValue("id")}}
	var data editData
	if data.Artifact, err = service.Invoke(ctx, h.core, actor, api.GetArtifact, head); err != nil {
		return err
	}
	snapshot, err := service.Invoke(ctx, h.core, actor, api.GetVersion, head)
	if err != nil {
		return err
	}
	data.Files = slices.DeleteFunc(slices.Clone(snapshot.Manifest.Files), func(f artifact.File) bool { return !artifact.IsText(f.Type) })
	open := api.FileInput{Target: head.Target, Path: r.URL.Query().Get("path")}
	if open.Path == "" && data.Artifact.Entry == "" && len(data.Files) > 0 {
		open.Path = data.Files[0].Path
	}
	if data.Text, err = service.Invoke(ctx, h.core, actor, api.OpenText, open); err != nil {
		return err
	}
	if data.Frame, err = h.frame(r, actor, head, "", true); err != nil {
		return err
	}
	h.render(w, r, screen{
		Title: "Editing " + data.Artifact.Title, Heading: data.Artifact.Title, Bundle: "edit",
		Boot: boot{Screen: "edit", Data: data}, frames: []string{data.Frame.source},
	})
	return nil
}
