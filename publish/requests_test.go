package publish_test

import (
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/internal/testserver"
)

func TestRequestsDoNotGrowWithTheFiles(t *testing.T) {
	s := testserver.Start(t)
	each := func(format string) files {
		all := files{"index.md": "page"}
		for i := range 8 {
			all[fmt.Sprint(i, ".txt")] = fmt.Sprintf(format, i)
		}
		return all
	}
	d := newDesk(t, s, each("a\n%d\nb\n"))
	var requests atomic.Int64
	d.client = through(t, s, func(*http.Response) error { requests.Add(1); return nil })
	id := d.publish(opts{Path: "."}, api.Created).ID
	s.Publish(t, id, "index.md", each("A\n%d\nb\n"))
	d.write(each("a\n%d\nB\n"))

	requests.Store(0)
	d.pull(id, ".")
	d.has(".", each("A\n%d\nB\n"))
	equal(t, requests.Swap(0), 5) // the artifact, and the manifest and the files of both versions
	d.publish(opts{Path: "."}, api.Updated)
	equal(t, requests.Load(), 1)
}

func TestPullOfASmallUpdateTakesOneRoundTrip(t *testing.T) {
	s := testserver.Start(t)
	d := newDesk(t, s, files{"index.md": "one", "a.txt": "same", "b.txt": "old"})
	id := d.publish(opts{Path: "."}, api.Created).ID
	next := files{"index.md": "one and two", "a.txt": "same", "b.txt": ""}
	s.Publish(t, id, "index.md", next)

	// No answer leaves until every request has come, so none can have depended on another.
	var requests atomic.Int64
	all := make(chan struct{})
	d.client = through(t, s, func(*http.Response) error {
		if requests.Add(1) == 4 {
			close(all)
		}
		select {
		case <-all:
			return nil
		case <-time.After(time.Minute):
			return errors.New("a request waited for an answer")
		}
	})
	d.pull(id, ".")
	d.has(".", next)
	equal(t, requests.Load(), 4)

	// The guess is wrong when a file has gone, or is new.
	d.client, next = s.Client, files{"index.md": "three", "c.txt": "new"}
	s.Publish(t, id, "index.md", next)
	d.pull(id, ".")
	d.has(".", next)
}
