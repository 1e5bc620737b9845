// Package csp is the Content Security Policy that every published page runs
// under, and what a page would lose under it.
package csp

import (
	"slices"
	"strings"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/artifact/render"
)

// Policy confines one artifact's pages.
type Policy struct {
	// Self is the source for the version's own files: 'self', or an absolute URL prefix on a shared host.
	Self string
	// Viewer lists the origins that may frame the page.
	Viewer []string
	// AllowCDN lists the hosts that the operator lets pages load scripts, styles, images, fonts and media from.
	AllowCDN     []string
	Capabilities artifact.Capabilities
	// Opaque takes away the page's origin, for when it would share one with the viewer.
	Opaque bool
}

// Header returns the value of the Content-Security-Policy header.
func (p Policy) Header() string {
	own := p.Self + " blob: data:"
	loadable := own
	for _, entry := range p.AllowCDN {
		if c, ok := parseCDN(entry); ok {
			loadable += " " + c.source
		}
	}
	// The viewer's frame never allows downloads, so there a page has to ask the viewer to save a file.
	sandbox := p.Sandbox()
	if p.Capabilities.Downloads {
		sandbox += " allow-downloads"
	}
	directives := []string{
		"default-src 'none'",
		"script-src " + loadable + " 'unsafe-inline' 'unsafe-eval' 'wasm-unsafe-eval'",
		"style-src " + loadable + " 'unsafe-inline' https://" + render.GoogleFontsStyles,
		"font-src " + loadable + " https://" + render.GoogleFontsFiles,
		"img-src " + loadable,
		"media-src " + loadable,
		"connect-src " + own,
		"worker-src " + own,
		"frame-src " + own,
		"object-src " + own,
		"manifest-src " + own,
		"form-action " + p.Self,
		"base-uri " + p.Self,
		"webrtc 'block'",
		"sandbox " + sandbox,
	}
	// No source matches an opaque origin, so a list would shut out the page's own
	// sub-frames. There, the secret in the URL keeps other sites from framing it.
	if !p.Opaque {
		directives = append(directives, "frame-ancestors "+strings.Join(slices.Concat([]string{p.Self}, p.Viewer), " "))
	}
	return strings.Join(directives, "; ")
}

// Sandbox returns the value of the frame's sandbox attribute. It allows forms,
// or their submit handlers would never run; form-action keeps them at home.
func (p Policy) Sandbox() string {
	tokens := "allow-scripts allow-forms allow-modals allow-pointer-lock"
	if !p.Opaque {
		tokens += " allow-same-origin"
	}
	return tokens
}
