// Package build holds the TypeScript that design/bundle runs outside Go.
package build

import _ "embed"

// Registry runs a build's modules in the browser.
//
//go:embed registry.ts
var Registry string

// Tools runs a repo's PostCSS, Tailwind, Sass, Less and SVGR in Node.
//
//go:embed tools.ts
var Tools string
