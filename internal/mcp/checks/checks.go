// Package checks is the tool that lets an agent see whether its page works.
package checks

import (
	"context"
	"slices"

	"golang.org/x/sync/semaphore"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/check"
	"github.com/offprint-dev/offprint/internal/cli"
	"github.com/offprint-dev/offprint/internal/inspect"
	"github.com/offprint-dev/offprint/internal/mcp"
	"github.com/offprint-dev/offprint/publish"
)

type input struct {
	FilePath     string   `json:"file_path,omitempty"`
	Files        []string `json:"files,omitempty"`
	Root         string   `json:"root,omitempty"`
	URL          string   `json:"url,omitempty"`
	NoScreenshot bool     `json:"no_screenshot,omitempty"`
}

type output struct {
	OK       bool               `json:"ok"`
	Errors   []artifact.Warning `json:"errors"`
	Warnings []artifact.Warning `json:"warnings"`
	Omitted  int                `json:"omitted,omitempty"`
	mcp.Untrusted
}

// mostBrowsers is how many checks run at once. Each has a browser, and with more their pages would run out of time.
const mostBrowsers = 2

type tool struct{ browsers *semaphore.Weighted }

// Register adds the tool.
func Register(s *mcp.Server) {
	mcp.Add(s, mcp.Tool{
		Name:        "check",
		Description: "Render file_path or url in a browser, publishing nothing: errors by file and line, and a screenshot.",
	}, tool{semaphore.NewWeighted(mostBrowsers)}.run)
}

func (t tool) run(ctx context.Context, c *mcp.Call, in input) (out output, err error) {
	if (in.FilePath == "") == (in.URL == "") || in.URL != "" && (in.Root != "" || len(in.Files) > 0) {
		return out, artifact.Errorf(artifact.CodeUsage, "give either file_path, with any files and root, or url")
	}
	r, id, err := t.render(ctx, c, in)
	if err != nil {
		return out, err
	}
	byOthers, err := screen(ctx, c, id, r)
	if err != nil {
		return out, err
	}
	if byOthers {
		out.Untrusted = mcp.Mark("errors", "warnings", "the screenshot")
	}
	if r.Screenshot != nil {
		c.Attach(r.Screenshot)
	}
	r.Warnings, r.Errors = r.Distinct()
	for i, w := range r.Warnings {
		r.Warnings[i].Message = mcp.Advise(w.Message)
	}
	for i, e := range r.Errors {
		if e.Code == inspect.Blocked || e.Code == inspect.Missing { // the others are the page's own words
			r.Errors[i].Message = mcp.Advise(e.Message)
		}
	}
	// Errors come first in the budget.
	all := len(r.Errors) + len(r.Warnings)
	fit := mcp.Fit(slices.Concat(r.Errors, r.Warnings))
	errs := min(fit, len(r.Errors))
	out.OK, out.Errors, out.Warnings, out.Omitted = r.OK, r.Errors[:errs], r.Warnings[:fit-errs], all-fit
	return out, nil
}

// render holds a browser only while it needs nothing of the client, which may take long to answer. id is "" for local files.
func (t tool) render(ctx context.Context, c *mcp.Call, in input) (r *check.Report, id string, err error) {
	var ref *cli.Ref
	local := publish.Options{Path: in.FilePath, Files: in.Files, Root: in.Root}
	if in.URL != "" {
		ref, err = c.Resolve(ctx, in.URL)
	} else {
		local.Scope, err = c.Scope(ctx)
	}
	if err != nil {
		return nil, "", err
	}
	if err := t.browsers.Acquire(ctx, 1); err != nil {
		return nil, "", err
	}
	defer t.browsers.Release(1)
	checker, err := check.Start(ctx, check.Options{Screenshot: !in.NoScreenshot})
	if err != nil {
		return nil, "", err
	}
	defer checker.Close()
	if ref != nil {
		r, err = checker.Artifact(ctx, ref)
		return r, ref.Artifact, err
	}
	r, err = checker.Files(ctx, c.App, local)
	return r, "", err
}

// screen gets consent for what others may have put in the report: by the artifact, or by the design project that it pins.
// Only after the render is it known whose rows the page could show, and that no version can have come unseen.
func screen(ctx context.Context, c *mcp.Call, id string, r *check.Report) (byOthers bool, err error) {
	if id != "" {
		if byOthers, err = screenOne(ctx, c, id, r.Writers); err != nil {
			return false, err
		}
	}
	if r.Design == "" {
		return byOthers, nil
	}
	designByOthers, err := screenOne(ctx, c, r.Design, nil)
	return byOthers || designByOthers, err
}

func screenOne(ctx context.Context, c *mcp.Call, id string, writers []string) (byOthers bool, err error) {
	t, err := c.Open(ctx, id)
	if err != nil {
		return false, err
	}
	// If no version is another's, the caller is the owner.
	byOthers, err = t.ByOthers(ctx)
	if err != nil || !byOthers && !slices.ContainsFunc(writers, func(user string) bool { return user != t.Live.Owner.ID }) {
		return false, err
	}
	return true, c.ConsentToRead(ctx, t)
}
