// Package browser finds Chromium and starts it headless, able to reach this machine only.
package browser

import (
	"context"
	"slices"

	"github.com/chromedp/chromedp"

	"github.com/offprint-dev/offprint/artifact"
)

// loopbackOnly applies to numeric addresses as well as to names.
const loopbackOnly = "MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE *.localhost, EXCLUDE 127.0.0.1, EXCLUDE ::1"

// Start runs a browser with an empty profile, and returns the chromedp context
// of its first tab. The browser ends with stop, with ctx, or with this process:
// it is driven through a pipe, and exits when that closes. Its sandbox is on
// unless the user is root, for whom Chromium cannot start one.
func Start(ctx context.Context, extra ...chromedp.ExecAllocatorOption) (tab context.Context, stop func(), err error) {
	path, err := Find()
	if err != nil {
		return nil, nil, err
	}
	ctx, stopAllocator := chromedp.NewExecAllocator(ctx, slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(path),
		chromedp.Flag("host-resolver-rules", loopbackOnly),
		// A proxy, and WebRTC's own sockets, would each get round the resolver.
		chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("force-webrtc-ip-handling-policy", "disable_non_proxied_udp"),
		chromedp.Flag("disable-component-update", true),
		// With partial raster, the same page does not always give the same pixels.
		chromedp.Flag("disable-partial-raster", true),
	}, extra)...)
	// chromedp would log each event that a newer browser sends and it cannot decode.
	tab, closeTab := chromedp.NewContext(ctx, chromedp.WithErrorf(func(string, ...any) {}))
	stop = func() {
		closeTab()
		stopAllocator()
	}
	if err := chromedp.Do(tab); err != nil {
		stop()
		return nil, nil, artifact.Errorf(artifact.CodeFailed, "start %s: %w", path, err).
			WithHint("Set %s to the path of a working Chrome or Chromium.", PathVariable)
	}
	return tab, stop, nil
}
