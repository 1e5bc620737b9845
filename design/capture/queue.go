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
	tasks []task
}

func newQueue(jobs []Job) *queue {
	q := &queue{tasks: make([]task, len(jobs))}
	sources := map[unsafe.Pointer]int{}
	for i, job := range jobs {
		q.tasks[i] = task{Job: job, index: i}
		if _, ok := sources[job.Files.identity()]; !ok {
			sources[job.Files.identity()] = i
		}
	}
	slices.SortStableFunc(q.tasks, func(a, b task) int {
		return cmp.Or(cmp.Compare(sources[a.Files.identity()], sources[b.Files.identity()]),
			cmp.Compare(a.Variant.Name, b.Variant.Name), cmp.Compare(a.page(), b.page()))
	})
	return q
}

// take returns the next run, or none. Runs shorten toward the end, so that the tabs finish together.
func (q *queue) take() []task {
	q.mu.Lock()
	defer q.mu.Unlock()
	n := 0
	for n < (len(q.tasks)+7)/8 && q.tasks[n].page() == q.tasks[0].page() {
		n++
	}
	run := q.tasks[:n:n]
	q.tasks = q.tasks[n:]
	return run
}

// page is the escaped path of the job's page.
func (j Job) page() string {
	path, _, _ := strings.Cut(strings.TrimPrefix(j.URL, "/"), "?")
	return path
}
