package edits

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/internal/service"
)

// presenceLifetime outlasts a few of the editor's heartbeats.
const presenceLifetime = 10 * time.Second

// presence records which file the caller has open, and lists who else has one.
func (h handlers) presence(ctx context.Context, call service.Call, in api.EditingInput) (api.List[api.Editor], error) {
	own, lifetime := api.Editor{User: call.Actor.User, Path: fmt.Sprintf("%.1024s", in.Path)}, presenceLifetime
	if in.Leaving {
		lifetime = 0
	}
	others, err := h.Store.SetPresence(ctx, in.Artifact, own, lifetime)
	slices.SortFunc(others, func(a, b api.Editor) int {
		return cmp.Or(strings.Compare(a.User.Name, b.User.Name), strings.Compare(a.User.ID, b.User.ID))
	})
	return api.List[api.Editor]{Items: others}, err
}
