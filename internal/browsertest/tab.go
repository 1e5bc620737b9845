// Package browsertest drives a real browser from tests. Any failure ends the test.
package browsertest

import (
	"context"
	"encoding/json"
	"os"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/offprint-dev/offprint/internal/browser"
)

// Tab is a browser's tab. The methods of Document act on its top page.
type Tab struct {
	Document
	// Ctx runs chromedp's own actions in the tab.
	Ctx context.Context

	t      testing.TB
	worlds sync.Map // cdp.FrameID to the runtime.ExecutionContextID of its scripts
}

// Open starts a browser of the test's own, and loads url in it.
func Open(t testing.TB, url string, options ...chromedp.ExecAllocatorOption) *Tab {
	t.Helper()
	ctx, stop, err := browser.Start(context.Background(), append([]chromedp.ExecAllocatorOption{
		chromedp.WindowSize(1280, 800),
		// With every frame in the tab's process, one connection reaches them all.
		// What a page may do is the same.
		chromedp.Flag("disable-site-isolation-trials", true),
		chromedp.Flag("disable-features", "IsolateSandboxedIframes"),
	}, options...)...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(stop)
	return attach(ctx, t, url)
}

// NewTab loads url in another tab of the same browser.
func (tab *Tab) NewTab(url string) *Tab {
	tab.t.Helper()
	ctx, closeTab := chromedp.NewContext(tab.Ctx)
	tab.t.Cleanup(closeTab)
	return attach(ctx, tab.t, url)
}

func attach(ctx context.Context, t testing.TB, url string) *Tab {
	t.Helper()
	tab := &Tab{Ctx: ctx, t: t}
	tab.Document = Document{tab: tab}
	created := chromedp.Events(ctx, runtime.ExecutionContextCreated)
	go func() {
		for event, err := range created {
			if err != nil {
				return
			}
			var world struct {
				FrameID   cdp.FrameID `json:"frameId"`
				IsDefault bool        `json:"isDefault"`
			}
			if json.Unmarshal(event.Context.AuxData, &world) == nil && world.IsDefault {
				tab.worlds.Store(world.FrameID, event.Context.ID)
			}
		}
	}()
	tab.Goto(url)
	return tab
}

// Goto loads url, and waits for the top page's load event.
func (tab *Tab) Goto(url string) {
	tab.t.Helper()
	tab.Do(chromedp.Navigate(url))
}

// Do runs chromedp actions.
func (tab *Tab) Do(actions ...chromedp.Action[chromedp.Void]) {
	tab.t.Helper()
	ctx, cancel := context.WithTimeout(tab.Ctx, patience)
	defer cancel()
	if err := chromedp.Do(ctx, actions...); err != nil {
		tab.t.Fatal(err)
	}
}

// Screenshot writes what the tab shows to a PNG file.
func (tab *Tab) Screenshot(file string) {
	tab.t.Helper()
	png, err := chromedp.Run(tab.Ctx, chromedp.CaptureScreenshot())
	if err == nil {
		err = os.WriteFile(file, png, 0o600)
	}
	if err != nil {
		tab.t.Fatal(err)
	}
}
