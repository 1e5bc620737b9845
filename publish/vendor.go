package publish

import (
	"context"
	"slices"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/artifact/render"
	"github.com/offprint-dev/offprint/csp"
	"github.com/offprint-dev/offprint/publish/vendored"
)

// vendor adds copies of what the policy would block. The files that refer to them change in memory only.
func (c *collector) vendor(ctx context.Context) error {
	var files []vendored.File
	for _, s := range c.files {
		if slices.ContainsFunc(s.info.Refs, func(ref render.Ref) bool { return csp.Blocked(ref, nil) }) {
			files = append(files, vendored.File{Path: s.Path, Type: s.Type, Data: s.data, Refs: s.info.Refs})
		}
	}
	rewritten, copies, warnings, err := vendored.Localize(ctx, files, c.limits)
	if err != nil {
		return err
	}
	c.warnings = append(c.warnings, warnings...)
	for _, f := range rewritten {
		if err := c.byPath[f.Path].hold(f); err != nil {
			return err
		}
	}
	for _, f := range copies {
		if c.byPath[f.Path] != nil {
			continue // an earlier copy, which a pull brought
		}
		s := &source{}
		if err := s.hold(f); err != nil {
			return err
		}
		c.put(s)
	}
	return nil
}

func (s *source) hold(f vendored.File) error {
	s.File = artifact.File{Path: f.Path, Size: int64(len(f.Data)), Type: f.Type, Digest: artifact.Sum(f.Data)}
	s.data, s.inspection = f.Data, inspect(s.File, f.Data)
	return s.failed
}
