package csp

import (
	"fmt"
	"slices"
	"strings"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/artifact/render"
	"github.com/offprint-dev/offprint/internal/clip"
)

// The codes of Check's warnings.
const (
	CodeBlocked         = "csp_blocked"
	CodeBlockedDownload = "download_blocked"
)

// maxWarnings bounds the warnings for one file; one more counts the rest.
const maxWarnings = 100

// Blocked reports whether the policy stops a reference to another host. A link is never blocked: the viewer asks first.
func Blocked(ref render.Ref, allowCDN []string) bool {
	u, remote := ref.Remote()
	if !remote || ref.Kind == render.Link || ref.Kind == render.Download || ref.IsGoogleFont() || ref.IsBuiltIn() {
		return false
	}
	return !Vendorable(ref) || !slices.ContainsFunc(allowCDN, func(entry string) bool {
		c, ok := parseCDN(entry)
		return ok && c.matches(u)
	})
}

// Vendorable reports whether a reference is to a plain file, which a copy or an allowed CDN can supply.
func Vendorable(ref render.Ref) bool {
	return slices.Contains([]render.RefKind{render.Script, render.Style, render.Image, render.Font, render.Media}, ref.Kind)
}

// Check returns a warning for each thing in a file that the policy will block.
func Check(file string, refs []render.Ref, caps artifact.Capabilities, allowCDN []string) []artifact.Warning {
	var warnings []artifact.Warning
	seen := map[render.Ref]bool{}
	for _, ref := range refs {
		code, message := problem(ref, caps, allowCDN)
		if code == "" || seen[ref] {
			continue
		}
		if seen[ref] = true; len(seen) <= maxWarnings+1 {
			warnings = append(warnings, artifact.Warning{Code: code, Message: message, File: file, Line: ref.Line})
		}
	}
	if more := len(seen) - maxWarnings; more > 1 {
		warnings[maxWarnings].Message = fmt.Sprintf("%d more references, from here on, will be blocked", more)
	}
	return warnings
}

func problem(ref render.Ref, caps artifact.Capabilities, allowCDN []string) (code, message string) {
	const shown = 500
	url := clip.Text(ref.URL, shown)
	if _, remote := ref.Remote(); ref.Kind == render.Download && !remote && !caps.Downloads {
		if strings.HasPrefix(url, "data:") || url == "" || url[0] == '#' {
			url = "this link"
		}
		return CodeBlockedDownload, fmt.Sprintf("the download of %s will be blocked; declare the capability \"downloads\" in "+
			`front matter or in <script type="application/offprint+json">`, url)
	}
	if strings.HasPrefix(strings.ToLower(url), "file:") {
		return CodeBlocked, fmt.Sprintf("%s is on this computer, so it will be blocked; refer to it by a relative path", url)
	}
	if !Blocked(ref, allowCDN) {
		return "", ""
	}
	advice := "a page can reach only its own files"
	switch {
	case Vendorable(ref):
		advice = "publish with --vendor to include a copy"
	case ref.Kind == render.Form:
		return CodeBlocked, fmt.Sprintf("the form that posts to %s will be blocked; handle its submit event in the page", url)
	case ref.Kind == render.Fetch:
		return CodeBlocked, fmt.Sprintf("the request to %s will be blocked; %s, so publish the data beside it", url, advice)
	}
	return CodeBlocked, fmt.Sprintf("the %s %s will be blocked; %s", ref.Kind, url, advice)
}
