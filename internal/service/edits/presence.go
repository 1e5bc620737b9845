package edits

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/internal/service"
)

// presenceLifetime outlasts a few of the editor's heartbeats.
const presenceLifetime = 10 * time.Second

// presence knows who has which file open. It is in memory, since it is out of date within seconds.
type presence struct {
	mu     sync.Mutex
	visits []visit
}

type visit struct {
	api.Editor
	artifact string
	until    time.Time
}

func (p *presence) update(_ context.Context, call service.Call, in api.EditingInput) (api.List[api.Editor], error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	now, others := time.Now(), []api.Editor{}
	p.visits = slices.DeleteFunc(p.visits, func(v visit) bool {
		return now.After(v.until) || v.artifact == in.Artifact && v.User.ID == call.Actor.User.ID
	})
	for _, v := range p.visits {
		if v.artifact == in.Artifact {
			others = append(others, v.Editor)
		}
	}
	if !in.Leaving {
		own := api.Editor{User: call.Actor.User, Path: fmt.Sprintf("%.1024s", in.Path)}
		p.visits = append(p.visits, visit{own, in.Artifact, now.Add(presenceLifetime)})
	}
	slices.SortFunc(others, func(a, b api.Editor) int {
		return cmp.Or(strings.Compare(a.User.Name, b.User.Name), strings.Compare(a.User.ID, b.User.ID))
	})
	return api.List[api.Editor]{Items: others}, nil
}
