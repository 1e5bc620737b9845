// Package check says whether a page works. It puts local files, or a copy of an
// artifact, on a server that it then throws away, and inspects each page there.
package check

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/inspect"
)

// Bounds on the pages of one check. None is begun after maxTime.
const (
	maxPages = 20
	maxTime  = 25 * time.Second
)

// The window that pages are seen in. A screenshot grows with its page, up to maxHeight.
const width, height, maxHeight = 1280, 800, 2400

// WarnNotChecked says that a check left something out.
const WarnNotChecked = "not_checked"

// Report is the outcome of a check.
type Report struct {
	OK       bool               `json:"ok"`
	Errors   []artifact.Warning `json:"errors"`
	Warnings []artifact.Warning `json:"warnings"`
	// Pages lists those that were rendered.
	Pages []string `json:"pages"`
	// Screenshot is a PNG of the first, unless that was given up on.
	Screenshot []byte `json:"-"`
	// Writers is the ids of the users whose documents or assets the pages could show.
	Writers []string `json:"-"`
	// Design is the id of the design project whose code the pages could run.
	Design string `json:"-"`
}

// Options says how to check.
type Options struct {
	Screenshot bool
	// Timeout is for each page. Zero means inspect.DefaultTimeout.
	Timeout time.Duration
}

// Checker makes one check.
type Checker struct {
	Options
	browser *inspect.Browser
	stage   func() (*stage, error)
	report  Report
}

// Start returns at once, while the browser and the server start. The caller calls Files or Artifact, and then Close.
func Start(ctx context.Context, o Options) (*Checker, error) {
	browser, err := inspect.Start(ctx)
	if err != nil {
		return nil, err
	}
	c := &Checker{Options: o, browser: browser, stage: sync.OnceValues(func() (*stage, error) { return newStage(ctx) })}
	c.report = Report{Errors: []artifact.Warning{}, Warnings: []artifact.Warning{}}
	go func() { _, _ = c.stage() }() // the next caller gets any error
	return c, nil
}

// Close ends the browser and the server, and removes their files.
func (c *Checker) Close() {
	var closing sync.WaitGroup
	closing.Go(c.browser.Close)
	if s, err := c.stage(); err == nil {
		s.close()
	}
	closing.Wait()
}

func (c *Checker) leaveOut(message string) {
	c.report.Warnings = append(c.report.Warnings, artifact.Warning{Code: WarnNotChecked, Message: message})
}

// staged reads back what the stage was given.
func staged(ctx context.Context, s *stage, a api.Artifact) (*version, error) {
	v, err := client.Call(ctx, s.client, api.GetVersion, latest(a.ID))
	return &version{Artifact: a, manifest: v.Manifest, stage: s}, err
}

// visit renders the page at the path first, and then the others.
func (c *Checker) visit(ctx context.Context, v *version, network http.Handler, first string) (*Report, error) {
	tab, err := c.browser.Open(ctx, network)
	if err != nil {
		return nil, err
	}
	// The tab ends with the browser, which need not wait for a page that hangs.
	r, start := &c.report, time.Now()
	shown, _ := v.manifest.Locate(first)
	paths := []string{first}
	for _, f := range v.manifest.Files {
		if artifact.IsPage(f.Type) && f.Path != shown.Path {
			paths = append(paths, f.Path)
		}
	}
	for i, path := range paths {
		if i == maxPages || time.Since(start) > maxTime {
			break
		}
		seen, err := tab.Visit(ctx, v.URL+(&url.URL{Path: "/" + path}).EscapedPath(), inspect.Options{
			Width: width, Height: height, MaxHeight: maxHeight, Screenshot: c.Screenshot && i == 0, Phone: true, Timeout: c.Timeout,
		})
		if err := cmp.Or(ctx.Err(), err); err != nil {
			return nil, err
		}
		page, _ := v.manifest.Locate(path)
		if r.Pages = append(r.Pages, page.Path); i == 0 {
			r.Screenshot = seen.Screenshot
		}
		if seen.Stopped != nil {
			seen.Problems = slices.Insert(seen.Problems, 0, *seen.Stopped)
		}
		for _, p := range seen.Problems {
			if found, ok := v.place(ctx, page, p); ok && !slices.Contains(r.Errors, found) {
				r.Errors = append(r.Errors, found)
			}
		}
		if seen.Stopped != nil {
			break
		}
	}
	if c.Screenshot && r.Screenshot == nil {
		c.leaveOut("no screenshot was taken, since the page had to be given up on; fix that error and check again")
	}
	if rest := paths[len(r.Pages):]; len(rest) > 0 {
		c.leaveOut(unvisited(rest, len(paths)))
	}
	r.OK = len(r.Errors) == 0
	return r, nil
}
