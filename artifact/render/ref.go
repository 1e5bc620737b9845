package render

import (
	"encoding/hex"
	"net/url"
	"path"
	"strings"

	"github.com/offprint-dev/offprint/artifact"
)

// RefKind says what a page does with a URL.
type RefKind string

// The kinds of reference.
const (
	Script   RefKind = "script"
	Style    RefKind = "stylesheet"
	Image    RefKind = "image"
	Font     RefKind = "font"
	Media    RefKind = "media"
	Frame    RefKind = "frame"
	Manifest RefKind = "manifest"
	Fetch    RefKind = "request" // fetch, XMLHttpRequest, WebSocket, EventSource, sendBeacon
	Form     RefKind = "form"
	Download RefKind = "download"
	Link     RefKind = "link"
)

// Ref is one URL in a file.
type Ref struct {
	URL  string // without the escapes of the language around it
	Line int
	Kind RefKind
	// Module marks a script that is loaded as an ES module.
	Module bool
	// FromPage marks a URL in a script that the browser resolves against the page, not against the script's file.
	FromPage bool
}

// Embeds reports whether the page loads the URL by itself, rather than when a reader follows it.
func (r Ref) Embeds() bool { return r.Kind != Link && r.Kind != Form && r.Kind != Download }

// Remote returns the URL if it names a host. One that leaves out the scheme is given https.
func (r Ref) Remote() (*url.URL, bool) {
	raw, _ := splitSuffix(r.URL)
	if strings.HasPrefix(raw, "//") {
		raw = "https:" + raw
	}
	if !hasScheme(raw) || !strings.HasPrefix(raw[strings.IndexByte(raw, ':'):], "://") {
		return nil, false
	}
	// Browsers accept a stray percent sign, which net/url does not.
	u, err := url.Parse(strings.ReplaceAll(raw, "%", "%25"))
	if err != nil || u.Host == "" {
		return nil, false
	}
	u.Host, u.Path = strings.ToLower(u.Host), unescapePercent(u.Path)
	return u, true
}

// Resolve returns the published path that a URL in the file from names; the root is "".
// Like a browser it stops ".." at the root, and then reports escaped. It is not
// ok for a URL with a host or a scheme, or with no path.
func Resolve(from, rawURL string) (resolved string, escaped, ok bool) {
	target, _ := splitSuffix(rawURL)
	if target == "" || hasScheme(target) || strings.HasPrefix(target, "//") {
		return "", false, false
	}
	target = unescapePercent(target)
	if target[0] == '/' {
		from = ""
	}
	joined := path.Join(path.Dir(from), target)
	escaped = joined == ".." || strings.HasPrefix(joined, "../")
	return path.Join("/", joined)[1:], escaped, true
}

// splitSuffix parts a URL from its query and fragment, and reads it as browsers do: a backslash is a slash.
func splitSuffix(rawURL string) (target, suffix string) {
	target = strings.TrimSpace(rawURL)
	if i := strings.IndexAny(target, "?#"); i >= 0 {
		target, suffix = target[:i], target[i:]
	}
	return strings.ReplaceAll(target, `\`, "/"), suffix
}

func hasScheme(s string) bool {
	for i, c := range []byte(s) {
		if !isLetter(c) && (i == 0 || strings.IndexByte("0123456789+-.", c) < 0) {
			return c == ':' && i > 0
		}
	}
	return false
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

// unescapePercent leaves alone a percent sign that starts no escape, as in "50%-0.txt".
func unescapePercent(s string) string {
	if !strings.Contains(s, "%") {
		return s
	}
	out := make([]byte, 0, len(s))
	for i := 0; i < len(s); i++ {
		if s[i] == '%' && i+2 < len(s) {
			if b, err := hex.DecodeString(s[i+1 : i+3]); err == nil {
				out = append(out, b[0])
				i += 2
				continue
			}
		}
		out = append(out, s[i])
	}
	return string(out)
}

func escapePath(p string) string { return (&url.URL{Path: "/" + p}).EscapedPath()[1:] }

// kindByName guesses from a URL's extension what it is loaded as.
func kindByName(rawURL string) RefKind {
	target, _ := splitSuffix(rawURL)
	mediaType := artifact.TypeByName(target)
	switch class, _, _ := strings.Cut(mediaType, "/"); {
	case mediaType == artifact.TypeJavaScript:
		return Script
	case mediaType == artifact.TypeCSS:
		return Style
	case class == "image":
		return Image
	case class == "font":
		return Font
	case class == "audio" || class == "video":
		return Media
	}
	return Fetch
}
