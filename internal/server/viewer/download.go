package viewer

import (
	"archive/zip"
	"cmp"
	"fmt"
	"io"
	"mime"
	"net/http"
	"path"
	"strconv"
	"strings"
	"unicode"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/service"
)

// snapshot returns the version that a download's path names.
func (h *handler) snapshot(r *http.Request, actor artifact.Actor) (api.Snapshot, error) {
	in, err := versionInput(r.PathValue("id"), r.PathValue("version"))
	if err != nil {
		return api.Snapshot{}, err
	}
	return service.Invoke(r.Context(), h.core, actor, api.GetVersion, in)
}

func (h *handler) read(r *http.Request, actor artifact.Actor, files ...artifact.File) (api.Download, error) {
	version, err := versionInput(r.PathValue("id"), r.PathValue("version"))
	if err != nil {
		return api.Download{}, err
	}
	in := api.ReadFilesInput{VersionInput: version}
	for _, f := range files {
		in.Paths = append(in.Paths, f.Path)
	}
	return service.Invoke(r.Context(), h.core, actor, api.ReadFiles, in)
}

// open starts to read one file of the version that a download's path names.
func (h *handler) open(r *http.Request, actor artifact.Actor, name string) (artifact.File, api.Download, error) {
	snapshot, err := h.snapshot(r, actor)
	if err != nil {
		return artifact.File{}, api.Download{}, err
	}
	f, ok := snapshot.Manifest.Find(name)
	if !ok {
		return f, api.Download{}, artifact.Errorf(artifact.CodeNotFound, "this version has no file %.200q", name)
	}
	download, err := h.read(r, actor, f)
	return f, download, err
}

func (h *handler) file(w http.ResponseWriter, r *http.Request, actor artifact.Actor) error {
	f, download, err := h.open(r, actor, r.PathValue("path"))
	if err != nil {
		return err
	}
	defer download.Body.Close()
	mediaType := artifact.TypeBinary
	// The source view shows pictures. Nothing else gets a type that a browser would act on.
	if strings.HasPrefix(f.Type, "image/") && !artifact.IsText(f.Type) {
		mediaType = f.Type
	}
	attach(w, path.Base(f.Path), mediaType)
	w.Header().Set("Content-Length", strconv.FormatInt(f.Size, 10))
	_, err = io.Copy(w, download.Body)
	h.abortIf(r, err)
	return nil
}

func (h *handler) zip(w http.ResponseWriter, r *http.Request, actor artifact.Actor) error {
	snapshot, err := h.snapshot(r, actor)
	if err != nil {
		return err
	}
	download, err := h.read(r, actor, snapshot.Manifest.Files...)
	if err != nil {
		return err
	}
	defer download.Body.Close()
	attach(w, fmt.Sprintf("%.60s v%d.zip", snapshot.Title, snapshot.Number), "application/zip")
	h.abortIf(r, writeZip(w, snapshot, download.Body))
	return nil
}

// writeZip archives the version's files, whose bytes come from bytes one after another.
func writeZip(w io.Writer, snapshot api.Snapshot, bytes io.Reader) error {
	archive := zip.NewWriter(w)
	for _, f := range snapshot.Manifest.Files {
		header := &zip.FileHeader{Name: f.Path, Modified: snapshot.Created, Method: zip.Deflate}
		header.SetMode(0o644)
		entry, err := archive.CreateHeader(header)
		if err != nil {
			return err
		}
		if _, err := io.CopyN(entry, bytes, f.Size); err != nil {
			return err
		}
	}
	return archive.Close()
}

// abortIf breaks the connection, so that a download cut short is not saved as whole.
func (h *handler) abortIf(r *http.Request, err error) {
	if err == nil {
		return
	}
	if r.Context().Err() == nil {
		h.core.Log.WarnContext(r.Context(), "a download was cut short", "path", r.URL.Path, "error", err)
	}
	panic(http.ErrAbortHandler)
}

func attach(w http.ResponseWriter, name, mediaType string) {
	header := w.Header()
	header.Set("Content-Type", mediaType)
	header.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": safeName(name)}))
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
}

// safeName makes a name that every file system takes, and that reads as what
// it is: a right-to-left override could hide its extension.
func safeName(name string) string {
	name = strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) || strings.ContainsRune(`/\:*?"<>|`, r) {
			return '_'
		}
		return r
	}, name)
	return cmp.Or(strings.Trim(name, " ."), "download")
}
