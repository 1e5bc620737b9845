package publish_test

import (
	"context"
	"errors"
	"os"
	"testing"
	"time"

	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/testserver"
	"github.com/offprint-dev/offprint/publish"
)

func TestWatchFollowsSaves(t *testing.T) {
	s := testserver.Start(t)
	type step struct {
		want string // the files, or "" for a failure
		then func(*desk)
	}
	for path, steps := range map[string][]step{
		"s/p.md": {
			{"p.md", func(d *desk) { d.write(files{"s/img/a.png": "x"}) }},
			{"img/a.png p.md", func(d *desk) { d.write(files{"s/p.md": ""}) }},
			{"", func(d *desk) {
				d.write(files{"s/.swap": "saved by renaming"})
				assert.OK(t, os.Rename(d.path("s/.swap"), d.path("s/p.md")))
			}},
			{"p.md", nil},
		},
		"s": {
			{"p.md", func(d *desk) { d.write(files{"s/d/e/a.txt": "x"}) }},
			{"d/e/a.txt p.md", func(d *desk) {
				assert.OK(t, os.Rename(d.path("s"), d.path("old")))
				d.write(files{"s/d/e/b.txt": "x"})
			}},
			{"d/e/b.txt", func(d *desk) { d.write(files{"s/d/e/c.txt": "x"}) }},
			{"d/e/b.txt d/e/c.txt", func(d *desk) { d.remove("s") }},
			{"", func(d *desk) { d.write(files{"s/index.md": "rebuilt"}) }},
			{"index.md", nil},
		},
	} {
		d := newDesk(t, s, files{"s/p.md": "![](img/a.png)"})
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		finished, ids := errors.New("finished"), map[string]bool{}
		err := publish.Watch(ctx, opts{Path: path, WorkDir: d.dir, Bases: d.bases, New: true}, func(p *publish.Plan, err error) error {
			got := ""
			if err == nil {
				r, err := d.send(p)
				assert.OK(t, err)
				got, ids[r.ID] = paths(p), true
			}
			if got != steps[0].want {
				return nil // a state part of the way through a step
			}
			if steps[0].then == nil {
				return finished
			}
			steps[0].then(d)
			steps = steps[1:]
			return nil
		})
		cancel()
		equal(t, err, finished)
		equal(t, len(ids), 1)
	}
}
