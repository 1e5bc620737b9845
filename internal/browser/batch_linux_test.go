package browser

import (
	"testing"

	"github.com/chromedp/chromedp"
	"golang.org/x/sys/unix"

	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/proctree"
)

func TestThroughputIsFavouredInEveryProcess(t *testing.T) {
	tab, stop, err := Start(t.Context())
	assert.OK(t, err)
	defer stop()
	FavourThroughput(tab)
	children := proctree.Below(chromedp.FromContext(tab).Browser.Process().Pid)
	if len(children) == 0 {
		t.Fatal("the browser has started no process")
	}
	for _, pid := range children {
		if policy, err := unix.SchedGetAttr(pid, 0); err == nil && policy.Policy != unix.SCHED_BATCH {
			t.Errorf("process %d has policy %d", pid, policy.Policy)
		}
	}
}
