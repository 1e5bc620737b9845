package render

import (
	"path"
	"strings"
)

// Libraries is a set of the libraries that are built in.
type Libraries struct {
	Mermaid   bool
	Highlight bool
	MathJax   bool
	RequireJS bool
}

// With returns the libraries that are in either set.
func (l Libraries) With(m Libraries) Libraries {
	return Libraries{l.Mermaid || m.Mermaid, l.Highlight || m.Highlight, l.MathJax || m.MathJax, l.RequireJS || m.RequireJS}
}

// The hosts of Google Fonts.
const (
	GoogleFontsStyles = "fonts.googleapis.com"
	GoogleFontsFiles  = "fonts.gstatic.com"
)

const (
	mermaidFolder   = "mermaid/"
	highlightFolder = "highlight/"
	requireJSFile   = "requirejs/require.js"
)

// NoLayouts names a module that exports an empty list. It stands in for the ELK layouts, which our Mermaid has already.
const NoLayouts = mermaidFolder + "no-layouts.mjs"

// IsGoogleFont reports whether the reference is to a stylesheet or a font of Google Fonts.
func (r Ref) IsGoogleFont() bool {
	u, ok := r.Remote()
	return ok && (r.Kind == Style && u.Host == GoogleFontsStyles || r.Kind == Font && u.Host == GoogleFontsFiles)
}

// IsBuiltIn reports whether the reference is to one of the Libraries on a CDN, and so is served from our copy.
func (r Ref) IsBuiltIn() bool { return libraryFile(r) != "" }

// libraryFile returns the file of our copies that stands in for a reference, or "".
func libraryFile(r Ref) string {
	if r.Kind != Script && r.Kind != Style {
		return ""
	}
	u, ok := r.Remote()
	if !ok {
		return ""
	}
	switch name, file := cdnPackage(u.Host, u.Path); name {
	case "mermaid":
		return mermaidFile(r, file)
	case "highlight.js", "@highlightjs/cdn-assets", "highlightjs/cdn-release", "highlightjs":
		return highlightFile(r, file)
	case "mermaid-layout-elk", "@mermaid-js/layout-elk":
		return NoLayouts
	case "mathjax":
		return mathJaxFile(r, file)
	case "require.js", "requirejs": // every exported notebook loads it, for its interactive outputs
		if r.Kind == Script && (file == "require.js" || file == "require.min.js") {
			return requireJSFile
		}
	}
	return ""
}

// cdnPackage splits the path of a URL on a well-known CDN into a package's name and the file within it.
func cdnPackage(host, urlPath string) (name, file string) {
	rest, segments := strings.TrimPrefix(urlPath, "/"), 1
	switch {
	case host == "cdnjs.cloudflare.com":
		name, rest, _ = strings.Cut(strings.TrimPrefix(rest, "ajax/libs/"), "/")
		_, file, _ = strings.Cut(rest, "/")
		return name, file
	case strings.HasSuffix(host, ".jsdelivr.net"):
		var registry string
		if registry, rest, _ = strings.Cut(rest, "/"); registry == "gh" {
			segments = 2
		}
	case host == "esm.sh":
		if build, after, _ := strings.Cut(rest, "/"); strings.Trim(build, "v0123456789") == "" || build == "stable" {
			rest = after
		}
	case host == "cdn.skypack.dev":
		rest = strings.TrimPrefix(strings.TrimPrefix(rest, "pin/"), "-/")
	case host == "ga.jspm.io":
		rest = strings.TrimPrefix(rest, "npm:")
	case host != "unpkg.com" && host != "www.unpkg.com" && host != "esm.run":
		return "", ""
	}
	if strings.HasPrefix(rest, "@") {
		segments = 2
	}
	parts := strings.SplitN(rest, "/", segments+1)
	if len(parts) > segments {
		file, parts = parts[segments], parts[:segments]
	}
	name = strings.Join(parts, "/")
	if at := strings.LastIndexByte(name, '@'); at > 0 {
		name = name[:at]
	}
	return name, strings.TrimSuffix(strings.TrimSuffix(file, "+esm"), "/")
}

func mermaidFile(r Ref, file string) string {
	switch {
	case r.Kind != Script || strings.Contains(file, "chunks/"):
		return ""
	case r.Module && strings.HasSuffix(r.URL, "/"): // an import map's prefix
		return path.Join(mermaidFolder, file) + "/"
	case r.Module || strings.HasSuffix(file, ".mjs"):
		return mermaidFolder + "dist/mermaid.esm.min.mjs"
	}
	return mermaidFolder + "dist/mermaid.min.js"
}

func highlightFile(r Ref, file string) string {
	for _, suffix := range []string{".css", ".mjs", ".js", ".min"} {
		file = strings.TrimSuffix(file, suffix)
	}
	if r.Kind == Style {
		if _, theme, ok := strings.Cut(file, "styles/"); ok {
			return highlightFolder + "styles/" + escapePath(currentTheme(theme)) + ".min.css"
		}
		return ""
	}
	folder := highlightFolder
	if r.Module {
		folder += "es/"
	}
	switch _, language, ok := strings.Cut(file, "languages/"); {
	case ok:
		return folder + "languages/" + escapePath(language) + ".min.js"
	case r.Module && path.Base(file) == "core":
		return folder + "core.min.js"
	}
	return folder + "highlight.min.js"
}

// currentTheme follows the themes that highlight.js 11 moved or dropped.
func currentTheme(name string) string {
	switch name {
	case "darcula", "dracula", "railscasts", "solarized-dark", "solarized-light", "tomorrow", "tomorrow-night", "zenburn", "ocean":
		return "base16/" + name
	case "gruvbox-dark", "gruvbox-light":
		return "base16/" + name + "-medium"
	case "tomorrow-night-eighties":
		return "base16/eighties"
	case "github-gist":
		return "github"
	}
	return name
}
