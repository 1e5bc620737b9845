package cli

import (
	"context"
	"slices"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/artifact/render"
	"github.com/offprint-dev/offprint/internal/npmtool"
)

// PageLibraries fetches the libraries that pages use, trying each once.
type PageLibraries struct{ tried []npmtool.Tool }

// Fetch gets the libraries that the local server will need for the page,
// while there is still someone to tell if that fails.
func (l *PageLibraries) Fetch(ctx context.Context, app *App, uses render.Libraries) (warnings []artifact.Warning) {
	for _, need := range []struct {
		used    bool
		tool    npmtool.Tool
		without string
	}{
		{uses.Mermaid, npmtool.Mermaid(), "diagrams will show as text"},
		{uses.Highlight, npmtool.Highlight(), "code will not be highlighted"},
		{uses.MathJax, npmtool.MathJax(), "maths will show as TeX"},
		{uses.RequireJS, npmtool.RequireJS(), "interactive outputs may not show"},
	} {
		if !need.used || slices.Contains(l.tried, need.tool) {
			continue
		}
		l.tried = append(l.tried, need.tool)
		if _, ok := need.tool.Installed(); ok {
			continue
		}
		if app.Err.IsTerminal && !app.JSON {
			app.Err.Linef("Fetching %s, this once...", need.tool.Package)
		}
		if _, err := need.tool.Dir(ctx); err != nil {
			e := artifact.AsError(err)
			warnings = append(warnings, artifact.Warning{Code: "tool_missing", Message: need.without + ": " + e.Message + ". " + e.Hint})
		}
	}
	return warnings
}
