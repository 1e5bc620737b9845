package assets

import (
	"bytes"
	"path"
	"strings"

	"github.com/gabriel-vasile/mimetype"

	"github.com/offprint-dev/offprint/artifact"
)

const typeHint = "An asset is an image, PDF, audio, video, a font, text (CSV, JSON, HTML and SVG too), an office document or a zip."

// Sniff returns the media type that the bytes show, or refuses a type that is not on the list.
func Sniff(name string, data []byte) (string, error) {
	found := mimetype.Detect(data)
	mediaType, _, _ := strings.Cut(found.String(), ";")
	switch {
	case isProgram(name, data):
		return "", artifact.Errorf(artifact.CodeInvalid, "%q is a program (of the type %s), which an asset may not be", name, mediaType).WithHint(typeHint)
	case isText(found):
		return textType(name, mediaType), nil
	case !isListed(mediaType):
		return "", artifact.Errorf(artifact.CodeInvalid, "%q is of the type %s, which an asset may not be", name, mediaType).WithHint(typeHint)
	}
	return mediaType, nil
}

// isProgram covers what a system would run although its bytes are text or a zip.
func isProgram(name string, data []byte) bool {
	switch strings.ToLower(path.Ext(name)) {
	case ".exe", ".scr", ".msi", ".bat", ".cmd", ".ps1", ".vbs", ".wsf", ".hta", ".lnk", ".jar", ".apk", ".command", ".desktop":
		return true
	}
	return bytes.HasPrefix(data, []byte("#!/")) || bytes.HasPrefix(data, []byte("#! /"))
}

func isText(m *mimetype.MIME) bool {
	return m != nil && (m.Is(artifact.TypeText) || isText(m.Parent()))
}

// textType lets the name choose among kinds of text that bytes cannot tell apart. No name makes a file HTML or SVG.
func textType(name, sniffed string) string {
	switch named := artifact.TypeByName(name); named {
	case artifact.TypeCSS, artifact.TypeJavaScript, artifact.TypeMarkdown:
		return named
	case "text/csv", "text/tab-separated-values", artifact.TypeJSON:
		if sniffed == artifact.TypeText {
			return named
		}
	}
	switch {
	case sniffed == artifact.TypeSVG, sniffed == artifact.TypeHTML, sniffed == "text/csv", sniffed == "text/tab-separated-values",
		sniffed == "text/vtt", sniffed == "text/calendar", strings.HasSuffix(sniffed, "json"), strings.HasSuffix(sniffed, "xml"):
		return sniffed
	}
	return artifact.TypeText
}

func isListed(mediaType string) bool {
	switch mediaType {
	case "application/pdf", "application/zip", "application/epub+zip", "application/ogg":
		return true
	}
	for _, prefix := range []string{
		"image/", "audio/", "video/", "font/",
		"application/vnd.openxmlformats-officedocument.", "application/vnd.oasis.opendocument.",
	} {
		if strings.HasPrefix(mediaType, prefix) {
			return true
		}
	}
	return false
}
