package artifact

import (
	"mime"
	"path"
	"strings"
)

// The media types of pages, and of what they import.
const (
	TypeHTML       = "text/html"
	TypeMarkdown   = "text/markdown"
	TypeCSS        = "text/css"
	TypeJavaScript = "text/javascript"
	TypeSVG        = "image/svg+xml"
	TypeJSON       = "application/json"
	TypeText       = "text/plain"
	TypeBinary     = "application/octet-stream"
)

// TypeByName returns the media type that a file's extension settles, or "" if
// only its bytes can. It never consults the machine's own tables, which differ.
func TypeByName(name string) string {
	switch ext := strings.ToLower(path.Ext(name)); ext {
	case ".html", ".htm":
		return TypeHTML
	case ".md", ".markdown", ".mdown", ".mkd":
		return TypeMarkdown
	case ".css":
		return TypeCSS
	case ".js", ".mjs", ".cjs":
		return TypeJavaScript
	case ".svg":
		return TypeSVG
	case ".json", ".map", ".geojson":
		return TypeJSON
	case ".webmanifest":
		return "application/manifest+json"
	case ".txt", ".log", ".tsx", ".jsx", ".yaml", ".yml", ".toml", ".jsonl", ".mmd":
		return TypeText
	case ".csv", ".vtt":
		return "text/" + ext[1:]
	case ".tsv":
		return "text/tab-separated-values"
	case ".xml", ".wasm", ".pdf", ".zip":
		return "application/" + ext[1:]
	case ".png", ".gif", ".webp", ".avif", ".bmp", ".apng", ".jpeg":
		return "image/" + ext[1:]
	case ".jpg":
		return "image/jpeg"
	case ".ico":
		return "image/x-icon"
	case ".woff", ".woff2", ".ttf", ".otf":
		return "font/" + ext[1:]
	case ".mp4", ".webm":
		return "video/" + ext[1:]
	case ".mp3":
		return "audio/mpeg"
	case ".wav", ".ogg", ".flac":
		return "audio/" + ext[1:]
	case ".bin":
		return TypeBinary
	}
	return ""
}

// IsText reports whether files of the media type are text.
func IsText(mediaType string) bool {
	return strings.HasPrefix(mediaType, "text/") || strings.HasSuffix(mediaType, "json") ||
		strings.HasSuffix(mediaType, "+xml") || strings.HasSuffix(mediaType, "/xml")
}

// IsPage reports whether files of the media type are rendered when navigated to.
func IsPage(mediaType string) bool { return mediaType == TypeHTML || mediaType == TypeMarkdown }

// MayRefer reports whether files of the media type are read for references to others.
func MayRefer(mediaType string) bool {
	return IsPage(mediaType) || mediaType == TypeCSS || mediaType == TypeJavaScript || mediaType == TypeSVG
}

func checkType(f File) error {
	if want := TypeByName(f.Path); want != "" {
		if f.Type != want {
			return Errorf(CodeInvalid, "%q must have the type %s, not %q", f.Path, want, f.Type)
		}
		return nil
	}
	if bare, _, err := mime.ParseMediaType(f.Type); err != nil || bare != f.Type || len(bare) > 127 || !strings.Contains(bare, "/") {
		return Errorf(CodeInvalid, "%q has the invalid type %.127q", f.Path, f.Type)
	}
	return nil
}
