// Package capture renders previews in Chromium, offline and the same way on
// every run, and takes their pictures.
//
// Each tab has a profile and a process of its own, and runs one story at a
// time in a new frame. Small stories then share a screenshot. What makes a story repeatable is in web/capture.
package capture

import (
	"cmp"
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/design"
)

// Settings changes whenever capture could give other pixels. It is part of every render key.
const Settings = "capture-2"

// MaxHeight is where the picture of a tall story is cut off.
const MaxHeight = 8000

const (
	defaultTimeout = 15 * time.Second
	// maxTabs bounds memory: with large stories, a tab takes about 250 MB.
	maxTabs = 4
)

// Source reads a project's file, or returns fs.ErrNotExist. It is called concurrently.
type Source func(ctx context.Context, path string) ([]byte, error)

// Job is one picture to take.
type Job struct {
	// URL is a design.Shot's Live: a page's path, and the query that names a story.
	URL     string
	Variant design.Variant
	// Files is the project. Jobs that are given copies of one value share the browser's cache.
	Files Source
}

// Result is how a job went.
type Result struct {
	Status         design.Status
	Message, Stack string
	// Skip says that the story asks not to be compared.
	Skip bool
	// PNG is nil after an error. It lacks the empty space to the right of and below the content.
	PNG []byte
	// Pixels digests the picture's size and colours, however they are encoded.
	Pixels        artifact.Digest
	Width, Height int
	// Blocked lists the outside URLs that the story asked for.
	Blocked []string
}

// Options configures a Browser.
type Options struct {
	// Timeout is how long one story may take. Zero means 15 seconds.
	Timeout time.Duration
}

// Browser takes pictures.
type Browser struct {
	timeout time.Duration
	stop    context.CancelFunc
	// started is closed once root and err are set, and stopped once the browser has gone.
	started, stopped chan struct{}
	root             context.Context
	err              error
	// spare delivers a tab that was opened ahead of need, if that worked, and is then closed.
	spare   chan *tab
	claimed atomic.Bool
}

// Capture runs the jobs, and calls done for each, one call at a time and in no
// fixed order. A story's failure is in its Result: an error is the browser's or a Source's.
func (b *Browser) Capture(ctx context.Context, jobs []Job, done func(i int, r Result)) error {
	if len(jobs) == 0 {
		return nil
	}
	if err := b.wait(ctx); err != nil {
		return err
	}
	var reporting sync.Mutex
	report := func(i int, r Result) {
		reporting.Lock()
		defer reporting.Unlock()
		done(i, r)
	}
	pending := newQueue(jobs)
	group, ctx := errgroup.WithContext(ctx)
	for range tabsFor(len(jobs)) {
		group.Go(func() error {
			w := worker{browser: b, done: report}
			if err := w.work(ctx, pending.take); err != nil {
				return cmp.Or(ctx.Err(), err)
			}
			return nil
		})
	}
	return group.Wait()
}

// tabsFor weighs the cost of opening a tab against keeping every core busy, which takes
// two tabs each, since a tab waits while the browser's other processes draw and encode.
func tabsFor(jobs int) int {
	return min(1+jobs/8, 2*runtime.GOMAXPROCS(0), maxTabs)
}
