package capture

import (
	"cmp"
	"context"
	"sync"

	"github.com/chromedp/chromedp"

	"github.com/offprint-dev/offprint/internal/browser"
)

// Start returns at once, and starts the browser in the background. It ends with Close or with ctx.
func Start(ctx context.Context, opts Options) (*Browser, error) {
	if _, err := browser.Find(); err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(ctx)
	spares := tune("SPARE", 1)
	b := &Browser{
		timeout: cmp.Or(opts.Timeout, defaultTimeout),
		stop:    stop,
		started: make(chan struct{}),
		stopped: make(chan struct{}),
		spare:   make(chan *tab, spares),
		spares:  make(chan struct{}, spares),
	}
	go b.run(ctx)
	return b, nil
}

func (b *Browser) run(ctx context.Context) {
	defer close(b.stopped)
	root, stop, err := browser.Launch(ctx, append(flags(), tuneFlags()...)...)
	b.root, b.err = root, err
	if err != nil {
		close(b.started)
		return
	}
	var opening sync.WaitGroup
	for range cap(b.spare) {
		b.spares <- struct{}{}
		opening.Go(func() {
			t, _ := openTab(root) // whoever needs it will try again, and report that
			b.spare <- t
		})
	}
	close(b.started)
	<-ctx.Done()
	stop()
	opening.Wait()
}

func flags() []chromedp.ExecAllocatorOption {
	return []chromedp.ExecAllocatorOption{
		chromedp.DisableGPU,
		chromedp.Flag("block-new-web-contents", true),
		chromedp.Flag("disable-popup-blocking", false),
		// Optimised code dies with its frame, so the quicker optimiser never repays its work.
		chromedp.Flag("js-flags", "--no-maglev"),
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
	select {
	case <-b.spares:
		if t := <-b.spare; t != nil {
			return t, nil
		}
	default:
	}
	return openTab(b.root)
}

// Close ends the browser, and removes its profile.
func (b *Browser) Close() {
	b.stop()
	<-b.stopped
}
