package capture

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"unsafe"
)

// identity is equal for copies of one Source, and otherwise not. Go cannot
// compare functions, but a function value is a pointer to its closure.
func (s Source) identity() unsafe.Pointer { return *(*unsafe.Pointer)(unsafe.Pointer(&s)) }

// queue hands out jobs in runs that share a page, whose files a tab then loads and compiles once.
type queue struct {
	mu    sync.Mutex
	jobs  []Job
	order []int
}

func newQueue(jobs []Job) *queue {
	q := &queue{jobs: jobs, order: make([]int, len(jobs))}
	sources := map[unsafe.Pointer]int{}
	for i, job := range jobs {
		q.order[i] = i
		if _, ok := sources[job.Files.identity()]; !ok {
			sources[job.Files.identity()] = i
		}
	}
	slices.SortStableFunc(q.order, func(a, b int) int {
		return cmp.Or(cmp.Compare(sources[jobs[a].Files.identity()], sources[jobs[b].Files.identity()]),
			cmp.Compare(jobs[a].page(), jobs[b].page()), cmp.Compare(jobs[a].Variant.Name, jobs[b].Variant.Name))
	})
	return q
}

// take returns the next run, or none. Runs shorten toward the end, so that the tabs finish together.
func (q *queue) take() []int {
	q.mu.Lock()
	defer q.mu.Unlock()
	n := 0
	for n < (len(q.order)+7)/8 && q.jobs[q.order[n]].page() == q.jobs[q.order[0]].page() {
		n++
	}
	run := q.order[:n]
	q.order = q.order[n:]
	return run
}

// page is the escaped path of the job's page.
func (j Job) page() string {
	path, _, _ := strings.Cut(strings.TrimPrefix(j.URL, "/"), "?")
	return path
}
