package viewer

import (
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/service"
)

// listPage is how many artifacts the list shows at first, and adds at a time.
const listPage = 50

type listData struct {
	Query string               `json:"query"`
	Scope string               `json:"scope"`
	Limit int                  `json:"limit"`
	First api.List[api.Listed] `json:"first"`
	// Thumbnails says that the server makes them.
	Thumbnails bool `json:"thumbnails"`
	// Login says that the server is not the user's own, so their commands reach it only after a login.
	Login bool `json:"login"`
}

func (h *handler) list(w http.ResponseWriter, r *http.Request, actor artifact.Actor) error {
	query, scope := r.URL.Query().Get("q"), r.URL.Query().Get("scope")
	if scope != "mine" && scope != "shared" {
		scope = "all"
	}
	first, err := service.Invoke(r.Context(), h.core, actor, api.ListArtifacts,
		api.ListArtifactsInput{Paging: api.Paging{Limit: listPage}, Query: query, Scope: scope})
	if err != nil {
		return err
	}
	login := actor.User.ID != h.core.Owner.User.ID
	h.render(w, r, screen{
		Title: "Artifacts",
		Boot:  boot{Screen: "list", Data: listData{query, scope, listPage, first, h.thumbnails.Available(r.Context()), login}},
	})
	return nil
}

type artifactData struct {
	Artifact api.Artifact `json:"artifact"`
	// Fixed is the version in the address, or 0 to follow the latest.
	Fixed int    `json:"fixed"`
	View  string `json:"view"`
	// Path is the sub-page in the address.
	Path   string          `json:"path"`
	Files  []artifact.File `json:"files,omitempty"`
	Frame  *frame          `json:"frame,omitempty"`
	Panels *panels         `json:"panels,omitempty"`
}

func (h *handler) artifact(w http.ResponseWriter, r *http.Request, actor artifact.Actor) error {
	version := r.URL.Query().Get("v")
	if proposal := r.URL.Query().Get("proposal"); proposal != "" {
		version = proposalPrefix + proposal
	}
	in, err := versionInput(r.PathValue("id"), version)
	if err != nil {
		return err
	}
	shown, err := service.Invoke(r.Context(), h.core, actor, api.GetArtifact, in)
	if err == nil && slices.Contains([]string{"changes", "history", "proposals"}, r.URL.Query().Get("view")) {
		err = service.CheckHistory(shown.Artifact, shown.Role)
	}
	if err != nil {
		return h.unopened(w, r, actor, err)
	}
	if shown.Kind == artifact.KindDesign && wantsGallery(r, in) {
		return h.gallery(w, r, actor, in, shown)
	}
	data := &artifactData{Artifact: shown, Fixed: in.Version, View: r.URL.Query().Get("view"), Path: r.PathValue("path")}
	page := screen{Title: shown.Title, Heading: shown.Title, Boot: boot{Screen: "artifact", Data: data}}
	switch data.View {
	case "changes":
	case "source":
		in.Version = shown.Version
		snapshot, err := service.Invoke(r.Context(), h.core, actor, api.GetVersion, in)
		if err != nil {
			return err
		}
		data.Files = snapshot.Manifest.Files
	default:
		data.View = "page"
		if page.Frame, err = h.allowFrame(&page, r, actor, in, data.Path); err != nil {
			return err
		}
		data.Frame = page.Frame
	}
	if data.Panels, err = h.allowPanels(&page, r, actor, shown.ID); err != nil {
		return err
	}
	h.render(w, r, page)
	return nil
}

const proposalPrefix = "p"

// versionInput reads a version as an address gives it: "" is the latest, and "p3" a proposal.
func versionInput(id, version string) (api.VersionInput, error) {
	in := api.VersionInput{Target: api.Target{Artifact: id}}
	if version == "" {
		return in, nil
	}
	if number, ok := strings.CutPrefix(version, proposalPrefix); ok {
		if in.Proposal, _ = strconv.Atoi(number); in.Proposal < 1 {
			return in, artifact.Errorf(artifact.CodeNotFound, "%.40q is not a proposal's number", number)
		}
		return in, nil
	}
	if in.Version, _ = strconv.Atoi(version); in.Version < 1 {
		return in, artifact.Errorf(artifact.CodeNotFound, "%.40q is not a version's number", version)
	}
	return in, nil
}
