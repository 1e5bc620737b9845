package content

import (
	"bytes"
	"context"
	"net/http"
	"strconv"
	"unicode/utf8"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/artifact/render"
	"github.com/offprint-dev/offprint/internal/server/content/onewrite"
	"github.com/offprint-dev/offprint/web"
)

// form is what is done to a file on its way out.
type form uint8

const (
	exact form = iota
	rendered
	rebased
	library
)

// bodyKey holds all that a body depends on.
type bodyKey struct {
	mount
	artifact string
	manifest artifact.Digest
	file     artifact.File
	draft    artifact.Digest
	form     form
	gzip     bool
	// uploaded says that file is an asset, whose id is its path.
	uploaded bool
}

// body is an answer's bytes, with the headers that follow from them.
type body struct {
	bytes             []byte
	contentType, etag []string
}

// minCompressed is the size below which gzip saves less than a packet.
const minCompressed = 1024

// send answers with the body of a key. m is its manifest, if it is rendered.
func (x *exchange) send(key bodyKey, m *artifact.Manifest) error {
	header := x.w.Header()
	key.gzip = web.WantsGzip(x.r) && (key.form != exact || key.file.Size >= minCompressed) && compresses(key.file.Type)
	// A live reload asks after every file, and should not have them all read again.
	if held := x.header("If-None-Match"); held != "" && key.form == exact && held == etag(key.file.Digest, key.gzip) {
		header.Set("ETag", held)
		x.w.WriteHeader(http.StatusNotModified)
		return nil
	}
	b, err := x.body(x.r.Context(), key, m)
	if err != nil {
		return err
	}
	header["Content-Type"], header["Etag"] = b.contentType, b.etag
	if key.gzip {
		header["Content-Encoding"] = gzipped
	} else {
		header["Accept-Ranges"] = byteRanges
	}
	onewrite.Join(x.r, func() { web.Send(x.w, x.r, b.bytes) })
	return nil
}

func (h *Handler) body(ctx context.Context, key bodyKey, m *artifact.Manifest) (*body, error) {
	return h.bodies.Get(ctx, key, func(ctx context.Context) (*body, error) {
		data, err := h.load(ctx, key, m)
		if err != nil {
			return nil, err
		}
		mediaType, digest := key.file.Type, key.file.Digest
		if key.form != exact {
			digest = artifact.Sum(data)
		}
		if key.form == rendered {
			mediaType = artifact.TypeHTML
		}
		b := &body{bytes: data, contentType: []string{contentType(mediaType, data)}, etag: []string{etag(digest, key.gzip)}}
		if key.gzip {
			b.bytes = web.Gzip(data)
		}
		return b, nil
	})
}

func (h *Handler) load(ctx context.Context, key bodyKey, m *artifact.Manifest) ([]byte, error) {
	switch key.form {
	case rendered:
		return h.renderPage(ctx, key, m)
	case library:
		return readLibrary(ctx, key.file.Path)
	}
	if key.uploaded {
		return h.readUpload(ctx, key.artifact, key.file)
	}
	data, err := h.core.Blobs.Read(ctx, key.artifact, key.file)
	if err == nil && key.form == rebased {
		data = render.Rebase(key.file.Path, key.file.Type, data, key.root)
	}
	return data, err
}

func etag(d artifact.Digest, gzip bool) string {
	if gzip {
		return strconv.Quote(d.String() + "-gzip")
	}
	return strconv.Quote(d.String())
}

// contentType names UTF-8 only for text that is. Any other is left to its own
// byte-order mark or declaration, which a charset here would overrule. Escapes
// mark ISO-2022, whose bytes are all ASCII.
func contentType(mediaType string, data []byte) string {
	if artifact.IsText(mediaType) && utf8.Valid(data) && !bytes.Contains(data, []byte("\x1b$")) {
		return mediaType + "; charset=utf-8"
	}
	return mediaType
}

func compresses(mediaType string) bool {
	switch mediaType {
	case "", "application/wasm", "font/ttf", "font/otf", "image/bmp", "image/x-icon": // "" is the generated index
		return true
	}
	return artifact.IsText(mediaType)
}
