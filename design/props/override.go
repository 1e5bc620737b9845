package props

import (
	"context"

	"github.com/offprint-dev/offprint/design"
	"github.com/offprint-dev/offprint/design/override"
)

// Override stands in for Extract in a repo that declares the props override. dir holds .design-sync.
func Override(ctx context.Context, dir string, sys *design.System) (map[string]design.Doc, error) {
	var docs map[string]design.Doc
	err := override.Run(ctx, dir, override.Props, sys, &docs)
	return docs, err
}
