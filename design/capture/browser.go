package capture

import (
	"cmp"
	"context"

	"github.com/chromedp/chromedp"

	"github.com/offprint-dev/offprint/internal/browser"
)

// Start returns at once, and starts the browser in the background. It ends with Close or with ctx.
func Start(ctx context.Context, opts Options) (*Browser, error) {
	if _, err := browser.Find(); err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(ctx)
	b := &Browser{
		timeout: cmp.Or(opts.Timeout, defaultTimeout),
		stop:    stop,
		started: make(chan struct{}),
		stopped: make(chan struct{}),
		spare:   make(chan *tab, 1),
	}
	go b.run(ctx)
	return b, nil
}

func (b *Browser) run(ctx context.Context) {
	defer close(b.stopped)
	root, stop, err := browser.Launch(ctx, flags()...)
	b.root, b.err = root, err
	close(b.started)
	if err != nil {
		return
	}
	defer stop()
	browser.FavourThroughput(root)
	// On a failure, whoever needs a tab will try again, and report that.
	if t, err := openTab(root); err == nil {
		b.spare <- t
	}
	close(b.spare)
	<-ctx.Done()
}

func flags() []chromedp.ExecAllocatorOption {
	return []chromedp.ExecAllocatorOption{
		chromedp.DisableGPU,
		chromedp.Flag("block-new-web-contents", true),
		chromedp.Flag("disable-popup-blocking", false),
		// Optimised code dies with its frame, so neither optimiser repays its work.
		chromedp.Flag("js-flags", "--no-maglev --no-turbofan"),
		// A picture takes several frames, and there is no screen to keep pace with.
		chromedp.Flag("disable-frame-rate-limit", true),
		// Pixels that do not depend on the machine's settings, or on timing.
		chromedp.Env("TZ=UTC"),
		chromedp.Flag("lang", locale),
		chromedp.Flag("accept-lang", locale),
		chromedp.Flag("force-device-scale-factor", "1"),
		chromedp.Flag("font-render-hinting", "none"),
		chromedp.Flag("disable-lcd-text", true),
		chromedp.Flag("disable-skia-runtime-opts", true),
		chromedp.Flag("disable-smooth-scrolling", true),
		chromedp.Flag("disable-threaded-animation", true),
		chromedp.Flag("disable-checker-imaging", true),
		chromedp.Flag("disable-image-animation-resync", true),
		chromedp.Flag("blink-settings", "imageAnimationPolicy=2"), // a GIF stays at its first frame
	}
}

func (b *Browser) wait(ctx context.Context) error {
	select {
	case <-b.started:
		return b.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// tab returns a tab that has shown nothing.
func (b *Browser) tab() (*tab, error) {
	if !b.claimed.Swap(true) {
		if t, ok := <-b.spare; ok {
			return t, nil
		}
	}
	return openTab(b.root)
}

// Close ends the browser, and removes its profile.
func (b *Browser) Close() {
	b.stop()
	<-b.stopped
}
