package capture

import (
	"os"
	"strconv"
	"strings"

	"github.com/chromedp/chromedp"
)

func tune(name string, v int) int {
	if n, err := strconv.Atoi(os.Getenv("CAP_" + name)); err == nil {
		return n
	}
	return v
}

func tuneFlags() (all []chromedp.ExecAllocatorOption) {
	for _, f := range strings.Fields(os.Getenv("CAP_FLAGS")) {
		if k, v, ok := strings.Cut(f, "="); ok {
			all = append(all, chromedp.Flag(k, v))
		} else {
			all = append(all, chromedp.Flag(strings.TrimPrefix(f, "!"), f[0] != '!'))
		}
	}
	if os.Getenv("CAP_LOG") != "" {
		all = append(all, chromedp.CombinedOutput(os.Stderr))
	}
	return all
}
