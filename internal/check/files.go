package check

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/artifact/render"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/cli"
	"github.com/offprint-dev/offprint/internal/npmtool"
	"github.com/offprint-dev/offprint/publish"
)

// Files checks what a publish with those options would send. It turns to the
// user's server only to read a design project that the page pins.
func (c *Checker) Files(ctx context.Context, app *cli.App, o publish.Options) (_ *Report, err error) {
	if o.Bases, err = app.Bases(); err != nil {
		return nil, err
	}
	plan, err := publish.NewPlan(ctx, o)
	if err != nil {
		return nil, err
	}
	defer plan.Close()
	s, err := c.stage()
	if err != nil {
		return nil, err
	}
	design, err := c.copyDesign(ctx, s, plan.Manifest.Design, func() (*client.Client, error) {
		conn, err := app.Connect(ctx)
		if err != nil {
			return nil, err
		}
		return conn.Client, nil
	})
	if err != nil {
		return nil, err
	}
	sent, err := publish.Rehearse(ctx, s.client, publish.OpenBases(filepath.Join(s.dir, "bases"), s.client.URL()), plan, design)
	if err != nil {
		return nil, err
	}
	c.report.Warnings = append(c.report.Warnings, sent.Warnings...)
	v, err := staged(ctx, s, sent.Artifact)
	if err != nil {
		return nil, err
	}
	c.fetchLibraries(ctx, plan.Uses)
	return c.visit(ctx, v, s, "")
}

// fetchLibraries keeps a first download from counting against a page's time.
func (c *Checker) fetchLibraries(ctx context.Context, uses render.Libraries) {
	for tool, used := range map[npmtool.Tool]bool{
		npmtool.Mermaid(): uses.Mermaid, npmtool.Highlight(): uses.Highlight, npmtool.MathJax(): uses.MathJax, npmtool.RequireJS(): uses.RequireJS,
	} {
		if !used {
			continue
		}
		if _, err := tool.Dir(ctx); err != nil {
			e := artifact.AsError(err)
			c.leaveOut(fmt.Sprintf("the page was rendered without %s: %s. %s", tool.Package, e.Message, e.Hint))
		}
	}
}
