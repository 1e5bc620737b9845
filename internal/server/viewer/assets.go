package viewer

import (
	"io"
	"net/http"
	"strconv"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/service"
)

func (h *handler) routeAssets() { h.handlePublic("/assets/{id}/{asset}", h.asset) }

// asset is a download, under a type that no browser would show or run.
func (h *handler) asset(w http.ResponseWriter, r *http.Request, actor artifact.Actor) error {
	in := api.AssetInput{Target: api.Target{Artifact: r.PathValue("id")}, Asset: r.PathValue("asset")}
	a, err := service.Invoke(r.Context(), h.core, actor, api.GetAsset, in)
	if err != nil {
		return err
	}
	download, err := service.Invoke(r.Context(), h.core, actor, api.ReadAsset, in)
	if err != nil {
		return err
	}
	defer download.Body.Close()
	attach(w, a.Name, artifact.TypeBinary)
	w.Header().Set("Content-Length", strconv.FormatInt(a.Size, 10))
	_, err = io.Copy(w, download.Body)
	h.abortIf(r, err)
	return nil
}
