package viewer

import (
	"io"
	"net/http"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/document"
	"github.com/offprint-dev/offprint/internal/service"
	"github.com/offprint-dev/offprint/web"
)

func (h *handler) routeData() {
	h.handlePublic("/export/{id}", h.exportCollection)
	h.mux.HandleFunc("GET /offprint.d.ts", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		http.ServeFileFS(w, r, web.Files, "page/offprint.d.ts")
	})
}

func (h *handler) exportCollection(w http.ResponseWriter, r *http.Request, actor artifact.Actor) error {
	in := api.ListDocumentsInput{Target: api.Target{Artifact: r.PathValue("id")}, Collection: r.FormValue("collection")}
	source := func(page api.Paging) (api.List[api.Document], error) {
		in.Paging = page
		return service.Invoke(r.Context(), h.core, actor, api.ListDocuments, in)
	}
	// A refusal has to come before the headers of a file.
	if _, err := source(api.Paging{Limit: 1}); err != nil {
		return err
	}
	if r.FormValue("format") != "csv" {
		attach(w, in.Collection+".jsonl", "application/jsonl")
		h.abortIf(r, document.WriteLines(w, source))
		return nil
	}
	attach(w, in.Collection+".csv", "text/csv; charset=utf-8")
	_, _ = io.WriteString(w, "\ufeff") // Excel reads UTF-8 only after this mark
	h.abortIf(r, document.WriteCSV(w, source))
	return nil
}
