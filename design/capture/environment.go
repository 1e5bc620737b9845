package capture

import (
	"context"
	"fmt"
	"runtime"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/chromedp"

	"github.com/offprint-dev/offprint/artifact"
)

// Environment digests what decides pixels apart from the project: the browser, the platform and its fonts.
func (b *Browser) Environment(ctx context.Context) (string, error) {
	if err := b.wait(ctx); err != nil {
		return "", err
	}
	version, err := cdp.Call(ctx, chromedp.FromContext(b.root).Browser, browser.GetVersion, cdp.Empty{})
	if err != nil {
		return "", fmt.Errorf("ask the browser for its version: %w", err)
	}
	return artifact.Sum(fmt.Appendln(nil, version.Product, version.Revision, runtime.GOOS, runtime.GOARCH)).String()[:16], nil
}
