package discover

import (
	"context"
	"errors"

	"github.com/offprint-dev/offprint/design/config"
)

func (f *finder) findPackage(ctx context.Context, own []storyFile) error { return errors.ErrUnsupported }

// Propose is the config that init writes.
func Propose(ctx context.Context, o Options) (*config.Config, error) { return o.Config, nil }

// Promote makes a generated preview the user's.
func Promote(dir, name string) (string, error) { return "", errors.ErrUnsupported }
