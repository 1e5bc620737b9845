package capture

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"slices"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/design"
)

// tabLife is how many stories a tab shows. A renderer's memory grows with each.
const tabLife = 150

// task is a job, and what an earlier try has taught about it.
type task struct {
	Job
	index int
	// alone has its picture taken before another story can spoil the tab, and whole leaves no row out.
	alone, whole bool
}

// worker shows one story after another, in a tab that it replaces whenever that could affect the next.
type worker struct {
	browser *Browser
	done    func(index int, r Result)
	todo    []task

	tab     *tab
	files   Source
	shown   int
	sheet   sheet
	encoder encoder
}

// work does the tasks that take returns, until it returns none.
func (w *worker) work(ctx context.Context, take func() []task) (err error) {
	defer w.discard()
	for err == nil {
		if len(w.todo) == 0 {
			w.todo = take()
		}
		switch {
		case len(w.sheet) > 0 && (len(w.todo) == 0 || !w.joins(w.todo[0].Job)):
			err = w.develop(ctx, len(w.sheet))
		case len(w.todo) > 0:
			next := w.todo[0]
			w.todo = w.todo[1:]
			err = w.show(ctx, next)
		default:
			return nil
		}
	}
	return err
}

// suits reports whether the job can be shown in the present tab, and joins whether it can share the sheet too.
func (w *worker) suits(job Job) bool {
	return w.tab != nil && w.shown < tabLife && job.Files.identity() == w.files.identity()
}

func (w *worker) joins(job Job) bool {
	v := job.Variant
	return w.suits(job) && v.Width == w.tab.width && v.Height == w.tab.height && v.Dark == w.tab.dark
}

// discard closes the tab. The stories that waited in it are shown again.
func (w *worker) discard() {
	if w.tab != nil {
		w.tab.close()
	}
	for _, s := range slices.Backward(w.sheet) {
		s.alone = true
		w.todo = slices.Insert(w.todo, 0, s.task)
	}
	w.tab, w.shown, w.sheet = nil, 0, nil
}

// show renders a story, and either reports its failure or adds it to the sheet.
func (w *worker) show(ctx context.Context, t task) error {
	name, err := url.PathUnescape(t.page())
	if err != nil {
		return err
	}
	html, err := t.Files(ctx, name)
	if errors.Is(err, fs.ErrNotExist) {
		w.done(t.index, Result{Status: design.Error, Message: "the project has no page " + name})
		return nil
	} else if err != nil {
		return fmt.Errorf("read %s: %w", name, err)
	}
	if !w.suits(t.Job) {
		w.discard()
		if w.tab, err = w.browser.tab(); err != nil {
			return artifact.Errorf(artifact.CodeFailed, "the browser stopped working: %w", err).
				WithHint("Check that the machine has memory to spare, and run the command again.")
		}
		w.files = t.Files
		w.tab.proxy.serve(t.Files)
	}
	w.shown++

	var s shown
	refused, fault, err := w.use(ctx, func(ctx context.Context) (err error) {
		s, err = w.tab.show(ctx, t.Job, string(html))
		return err
	})
	if err != nil {
		return err
	}
	if fault != nil && len(w.sheet) > 0 { // a story that waits may be the cause
		w.todo = slices.Insert(w.todo, 0, t)
		w.discard()
		return nil
	} else if fault != nil {
		s = shown{Status: design.Error, Message: fault.Error()}
	}
	result := Result{Status: s.Status, Message: s.Message, Stack: s.Stack, Skip: s.Skip, Blocked: mergeBlocked(s.Outside, refused)}
	if s.Status == design.Error {
		w.fail(t, result)
		return nil
	}

	if !s.Band.within(t.Variant.Height) || t.whole {
		s.Band, s.Waits = band{Height: t.Variant.Height}, false
	}
	w.sheet = append(w.sheet, slide{task: t, result: result, band: s.Band, content: s.Content})
	if w.sheet.height() > t.Variant.Height {
		err = w.develop(ctx, len(w.sheet)-1)
	}
	if err == nil && len(w.sheet) > 0 && (t.alone || !s.Waits) {
		err = w.develop(ctx, len(w.sheet))
	}
	return err
}

// fail reports a story as broken, unless it is the browser that has gone.
func (w *worker) fail(t task, r Result) {
	w.discard() // a navigation that it began could still arrive, and fail the next story
	if w.browser.root.Err() != nil {
		w.todo = append(w.todo, t)
	} else {
		w.done(t.index, r)
	}
}

// develop reports the sheet's oldest stories, with their pictures, and removes them from the tab.
func (w *worker) develop(ctx context.Context, count int) error {
	var pictures []picture
	refused, fault, err := w.use(ctx, func(ctx context.Context) (err error) {
		pictures, err = w.tab.photograph(ctx, w.sheet[:count])
		return err
	})
	if err != nil {
		return err
	}
	// The stories before the last were at rest.
	last := &w.sheet[len(w.sheet)-1]
	last.result.Blocked = mergeBlocked(last.result.Blocked, refused)
	switch {
	case fault != nil && last.alone && w.shown == 1:
		w.sheet = nil
		w.fail(last.task, Result{Status: design.Error, Message: fault.Error(), Blocked: last.result.Blocked})
		return nil
	case fault != nil:
		w.discard()
		return nil
	}
	for i, p := range pictures {
		s := w.sheet[i]
		if p == nil {
			s.whole = true
			w.todo = slices.Insert(w.todo, 0, s.task)
			continue
		}
		p = p.trim()
		s.result.PNG, s.result.Pixels, s.result.Width, s.result.Height = w.encoder.encode(p), p.digest(), p.width(), len(p)
		w.done(s.index, s.result)
	}
	w.sheet = w.sheet[count:]
	if _, fault, err = w.use(ctx, func(ctx context.Context) error { return w.tab.remove(ctx, count) }); fault != nil {
		w.discard()
	}
	return err
}

// use gives a step in the tab its time limit. A fault is the tab's or a story's, and an error ends the capture.
func (w *worker) use(ctx context.Context, step func(context.Context) error) (refused []string, fault, err error) {
	limited, cancel := context.WithTimeoutCause(w.tab.alive, w.browser.timeout,
		fmt.Errorf("the story did not finish within %s", w.browser.timeout))
	defer cancel()
	defer context.AfterFunc(ctx, cancel)()
	if fault = step(limited); fault != nil && limited.Err() != nil {
		fault = context.Cause(limited)
	}
	refused, err = w.tab.proxy.report()
	return refused, fault, errors.Join(err, ctx.Err())
}
