package publish

import (
	"context"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/artifact/render"
	"github.com/offprint-dev/offprint/internal/secret"
)

// headSize is how much of a file tells its type, and whether it is a key.
const headSize = 512

// inspection is what parsing a file found.
type inspection struct {
	info   render.Info
	failed error
}

func inspect(f artifact.File, data []byte) inspection {
	info, err := render.Inspect(f.Path, f.Type, data)
	return inspection{info, err}
}

// readAll hashes the files, then those that they embed, and so on. Each round is checked against the limits first.
func (c *collector) readAll(ctx context.Context) error {
	for done := 0; done < len(c.files); {
		if err := c.checkLimits(done); err != nil {
			return err
		}
		if err := readEach(ctx, c.files[done:]); err != nil {
			return err
		}
		c.dropKeys()
		round := c.files[done:]
		done = len(c.files)
		for _, s := range round {
			if s.failed != nil && s.Path == c.entry {
				return s.failed
			} else if s.failed != nil {
				c.warn(WarnUnreadable, s.Path, 0, "what this file embeds is not known: %v", s.failed)
			}
			if err := c.addEmbeds(s); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkLimits goes by sizes alone. Before it refuses, it looks at the start of
// the files from done on, as a key does not count and the limit depends on the type.
func (c *collector) checkLimits(done int) error {
	if c.limits.Check(c.entry, c.listing()) == nil {
		return nil
	}
	for _, s := range c.files[done:] {
		if s.pinned == nil {
			continue
		}
		head, err := s.pinned.Head(headSize)
		if err != nil {
			return err
		}
		s.sniff(head)
	}
	c.dropKeys()
	return c.limits.Check(c.entry, c.listing())
}

func readEach(ctx context.Context, files []*source) error {
	var next atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	for range min(runtime.GOMAXPROCS(0), len(files), 8) {
		group.Go(func() (err error) {
			var buf []byte
			for i := next.Add(1) - 1; i < int64(len(files)) && err == nil; i = next.Add(1) - 1 {
				if err = ctx.Err(); err == nil && files[i].pinned != nil {
					buf, err = files[i].read(buf)
				}
			}
			return err
		})
	}
	return group.Wait()
}

// read hashes the file, and returns a buffer that can be used again.
func (s *source) read(buf []byte) ([]byte, error) {
	parse := artifact.MayRefer(s.Type)
	into := buf
	if parse {
		into = nil
	}
	data, err := s.pinned.Read(into)
	if err != nil {
		return nil, err
	}
	s.Digest = artifact.Sum(data)
	s.sniff(data)
	if !parse {
		return data, nil
	}
	s.data, s.inspection = data, inspect(s.File, data)
	return buf, nil
}

// sniff settles what the name did not. No file becomes a page by its content.
func (s *source) sniff(head []byte) {
	s.isKey = secret.IsKeyContent(head)
	if s.Type != "" {
		return
	}
	if s.Type, _, _ = strings.Cut(http.DetectContentType(head), ";"); strings.HasPrefix(s.Type, "text/") {
		s.Type = artifact.TypeText
	}
}

// dropKeys leaves out the files that turned out to be keys.
func (c *collector) dropKeys() {
	c.files = slices.DeleteFunc(c.files, func(s *source) bool {
		// Whoever else edits the artifact must not be able to pick which of our keys is sent.
		if s.kept != nil && !s.Digest.IsZero() && s.Digest != s.kept.Digest && (s.isKey || hiddenByName(s.Path, false) == reasonKey) {
			c.leave(s.Path, false, reasonKey+"; the published one stays")
			*s = source{File: *s.kept}
		}
		if !s.isKey || s.named {
			return false
		}
		c.leave(s.Path, false, reasonKey)
		delete(c.byPath, s.Path)
		return true
	})
}
