package browsertest

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// patience is far above what any step needs, so that a busy machine fails no test.
const patience = 30 * time.Second

// Document is whatever page a tab or a frame holds at the time of each call.
// A script is an expression, and a promise is awaited.
type Document struct {
	tab    *Tab
	parent *Document
}

// lastFrame is the newest frame, where one is replacing another.
const lastFrame = `[...document.querySelectorAll("iframe")].at(-1)`

// Frame is the document in this one's last iframe.
func (d *Document) Frame() *Document { return &Document{tab: d.tab, parent: d} }

// Eval returns a script's value as encoding/json decodes it.
func (d *Document) Eval(script string) any {
	d.tab.t.Helper()
	value, err := d.Try(script)
	if err != nil {
		d.tab.t.Fatalf("%s: %v", script, err)
	}
	return value
}

// Text returns a script's value as text.
func (d *Document) Text(script string) string {
	d.tab.t.Helper()
	return fmt.Sprint(d.Eval(script))
}

// Try is Eval for a script that may fail.
func (d *Document) Try(script string) (any, error) {
	ctx, cancel := context.WithTimeout(d.tab.Ctx, patience)
	defer cancel()
	return evaluate[any](ctx, d, script)
}

// Wait returns once a script is truthy. It carries on through errors and page loads.
func (d *Document) Wait(script string) {
	d.tab.t.Helper()
	d.retry("never true: "+script, func() error {
		value, err := d.Try("(async () => !!(await (" + script + ")))()")
		if err == nil && value != true {
			return errors.New("it is false")
		}
		return err
	})
}

// retry ends the test with a complaint unless step succeeds in time.
func (d *Document) retry(complaint string, step func() error) {
	d.tab.t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(20 * time.Millisecond) {
		err := step()
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			state, _ := d.Try(`location.href + "\n" + document.body?.innerText.slice(0, 500)`)
			d.tab.t.Fatalf("%s\nlast error: %v\nat %v", complaint, err, state)
		}
	}
}

func evaluate[T any](ctx context.Context, d *Document, script string) (value T, err error) {
	world, err := d.world(ctx)
	if err != nil {
		return value, err
	}
	return chromedp.Run(ctx, chromedp.Evaluate[T](script, func(p *runtime.EvaluateParams) {
		p.ContextID, p.AwaitPromise = world, new(true)
	}))
}

// world finds where the document's scripts run. Zero means the top page.
func (d *Document) world(ctx context.Context) (runtime.ExecutionContextID, error) {
	if d.parent == nil {
		return 0, nil
	}
	element, err := evaluate[*runtime.RemoteObject](ctx, d.parent, lastFrame)
	if err != nil {
		return 0, err
	}
	described, err := chromedp.Call(ctx, dom.DescribeNode, dom.DescribeNodeParams{ObjectID: element.ObjectID})
	if err != nil {
		return 0, fmt.Errorf("the page has no frame: %w", err)
	}
	stored, _ := d.tab.worlds.Load(described.Node.FrameID)
	world, ok := stored.(runtime.ExecutionContextID)
	if !ok {
		return 0, errors.New("the frame has not loaded")
	}
	return world, nil
}
