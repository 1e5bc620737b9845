// Package viewer serves what people open in a browser: the list of their
// artifacts, the shell around an artifact's frame, a design project's gallery,
// downloads, and sign-in.
//
// A screen is one server-rendered shell that carries its first data as JSON.
// The script in web/viewer draws the controls and calls the operations for the rest.
package viewer

import (
	"errors"
	"html/template"
	"io/fs"
	"net/http"
	"strings"
	"sync"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/observe"
	"github.com/offprint-dev/offprint/internal/pluginhost"
	"github.com/offprint-dev/offprint/internal/server/content"
	"github.com/offprint-dev/offprint/internal/server/thumbnails"
	"github.com/offprint-dev/offprint/internal/service"
	"github.com/offprint-dev/offprint/internal/site"
	"github.com/offprint-dev/offprint/web"
)

// Paths that only the viewer's own pages use.
const (
	staticPath = "/static/"
	framePath  = "/frame/"
	filesPath  = "/files/"
	zipPath    = "/zip/"
	shotsPath  = "/shots/"
	launchPath = "/launch"
)

type handler struct {
	core    *service.Core
	content *content.Handler
	mux     *http.ServeMux
	shell   func() (*template.Template, error)

	thumbnails *thumbnails.Maker
	plugins    *pluginhost.Host
}

// New returns the handler for everything on the viewer's host but the API and
// single-host content. Requests for another host of the server are sent to the viewer's.
func New(core *service.Core, content *content.Handler, pictures *thumbnails.Maker, plugins *pluginhost.Host) http.Handler {
	h := &handler{core: core, content: content, mux: http.NewServeMux(), thumbnails: pictures, plugins: plugins}
	h.shell = sync.OnceValues(func() (*template.Template, error) {
		// The first page would else wait for each to be bundled in turn. A failure is reported where it is used.
		for _, name := range []string{"viewer/main.js", "viewer/main.css", "page/runtime.js", "page/markdown.css", "page/libs.js"} {
			go func() { _, _ = web.Get(name) }()
		}
		return template.New("shell.html").Funcs(template.FuncMap{"static": staticURL, "inline": inlineScript}).ParseFS(web.Files, "viewer/shell.html")
	})

	h.mux.HandleFunc("GET "+staticPath+"{name}", h.static)
	h.mux.HandleFunc("GET "+launchPath, h.launch)
	h.mux.HandleFunc("GET "+site.SignInPath, h.signIn)
	h.mux.HandleFunc("GET "+framePath+"{id}", h.freshFrame)
	h.handle("/{$}", h.list)
	h.handlePublic(site.ArtifactPath+"{id}", h.artifact)
	h.handlePublic(site.ArtifactPath+"{id}/{path...}", h.artifact)
	h.handlePublic(filesPath+"{id}/{version}/{path...}", h.file)
	h.handlePublic(zipPath+"{id}/{version}", h.zip)
	h.handlePublic(shotsPath+"{id}/{version}", h.screenshot)
	h.handlePublic("/thumbnails/{id}/{version}", h.thumbnail)
	h.routeAccounts()
	h.routeSharing()
	h.routeData()
	h.routeAssets()
	h.routeEdit()
	h.routeRuns()
	h.routePlugins()
	h.handle("/", func(http.ResponseWriter, *http.Request, artifact.Actor) error {
		return artifact.Errorf(artifact.CodeNotFound, "there is no page at this address")
	})
	return h
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Cache-Control", "no-store")
	header.Set("Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'; sandbox")
	header.Set("Referrer-Policy", "same-origin")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("X-Robots-Tag", "noindex")
	h.mux.ServeHTTP(w, r)
	observe.Note(r, observe.Viewer).Route = r.Pattern
}

// handle routes a GET that needs a signed-in actor, and shows its failure as a page.
func (h *handler) handle(pattern string, serve serveFunc) { h.route(pattern, h.identify, serve) }

// handlePublic routes a GET whose actor may be signed out.
func (h *handler) handlePublic(pattern string, serve serveFunc) { h.route(pattern, h.visitor, serve) }

type serveFunc func(http.ResponseWriter, *http.Request, artifact.Actor) error

// visitor is identify, but takes a missing or dead sign-in for none.
func (h *handler) visitor(r *http.Request) (artifact.Actor, error) {
	actor, err := h.identify(r)
	if artifact.Is(err, artifact.CodeUnauthorized) {
		return artifact.Actor{}, nil
	}
	return actor, err
}

func (h *handler) route(pattern string, identify func(*http.Request) (artifact.Actor, error), serve serveFunc) {
	h.mux.HandleFunc("GET "+pattern, func(w http.ResponseWriter, r *http.Request) {
		// A client drops its token when it follows a redirect to another host.
		if _, token := service.Bearer(r.Header.Get("Authorization")); !token && !h.atHome(r) {
			http.Redirect(w, r, h.core.Site.URL(r.URL.RequestURI()), http.StatusFound)
			return
		}
		actor, err := identify(r)
		observe.Of(r.Context()).Actor = actor
		if err == nil {
			err = serve(w, r, actor)
		}
		if err != nil {
			h.fail(w, r, actor, err)
		}
	})
}

// staticURL names one of the viewer's own files by its content, so that it is cached for good.
func staticURL(name string) (string, error) {
	asset, err := web.Get("viewer/" + name)
	if err != nil {
		return "", err
	}
	return staticPath + name + "?v=" + asset.Version(), nil
}

func inlineScript(name string) (template.JS, error) {
	asset, err := web.Get("viewer/" + name)
	if err != nil {
		return "", err
	}
	return template.JS(asset.Body), nil //nolint:gosec // our own script
}

func (h *handler) static(w http.ResponseWriter, r *http.Request) {
	asset, err := web.Get("viewer/" + r.PathValue("name"))
	switch {
	case errors.Is(err, fs.ErrNotExist) || strings.HasSuffix(r.URL.Path, ".html"):
		http.NotFound(w, r)
	case err != nil:
		h.fail(w, r, artifact.Actor{}, err)
	default:
		asset.ServeHTTP(w, r)
	}
}
