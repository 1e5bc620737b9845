package pipeline

import (
	"slices"
	"sync"
	"time"

	"github.com/offprint-dev/offprint/design"
)

// start runs work in the background, and returns a function that waits for its result.
func start[T any](r *run, work func() (T, error)) func() (T, error) {
	result := sync.OnceValues(work)
	r.background.Go(func() { _, _ = result() })
	return result
}

// stage times a step. One that runs again adds to its time.
func (r *run) stage(name string, step func() error) error {
	r.report(Progress{Stage: name})
	began := time.Now()
	err := step()
	r.mark(name, err == nil, time.Since(began))
	return err
}

func (r *run) mark(name string, ok bool, took time.Duration) {
	r.mu.Lock()
	defer r.mu.Unlock()
	i := slices.IndexFunc(r.verdict.Stages, func(s design.Stage) bool { return s.Name == name })
	if i < 0 {
		i, r.verdict.Stages = len(r.verdict.Stages), append(r.verdict.Stages, design.Stage{Name: name})
	}
	r.verdict.Stages[i].OK = ok
	r.verdict.Stages[i].MS += took.Milliseconds()
}

func (r *run) report(p Progress) {
	if r.Progress != nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.Progress(p)
	}
}
