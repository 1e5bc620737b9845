package browser

import (
	"context"
	"fmt"
	"os"
	"strconv"

	"github.com/chromedp/chromedp"
	"golang.org/x/sys/unix"

	"github.com/offprint-dev/offprint/internal/proctree"
)

// FavourThroughput asks the system not to interrupt one of the browser's threads for each message
// that wakes another. On busy cores, those switches cost a sixth of the time. New threads inherit the policy.
func FavourThroughput(root context.Context) {
	first := chromedp.FromContext(root).Browser.Process().Pid
	for _, pid := range append(proctree.Below(first), first) {
		threads, _ := os.ReadDir(fmt.Sprintf("/proc/%d/task", pid)) // it may have ended
		for _, thread := range threads {
			id, _ := strconv.Atoi(thread.Name())
			if policy, err := unix.SchedGetAttr(id, 0); err == nil && policy.Policy == unix.SCHED_NORMAL {
				policy.Policy = unix.SCHED_BATCH
				_ = unix.SchedSetAttr(id, policy, 0) // a refusal costs only speed
			}
		}
	}
}
