//go:build !linux

package browser

import "context"

// FavourThroughput does nothing where the scheduler has no policy for batch work.
func FavourThroughput(context.Context) {}
