package browsertest

import (
	"context"
	"errors"
	"fmt"

	"github.com/chromedp/chromedp"
)

// aim gives an element's middle, if it has stood still for a frame and nothing covers it. The page may yet shift
// before the mouse arrives, so until endClick it also swallows a click that lands elsewhere.
const aim = `async (selector) => {
	window.endClick?.();
	const find = () => document.querySelector(selector);
	const middle = async () => {
		await new Promise(requestAnimationFrame);
		if (!find()?.checkVisibility()) throw new Error("it is not visible");
		find().scrollIntoView({block: "nearest", behavior: "instant"});
		const box = find().getClientRects()[0];
		return [box.x + box.width / 2, box.y + box.height / 2];
	};
	const before = await middle(), point = await middle();
	if (String(before) !== String(point)) throw new Error("it is moving");
	const hit = document.elementFromPoint(...point);
	if (!find().contains(hit)) throw new Error("it is under " + hit?.cloneNode().outerHTML);

	let missed = false;
	const watching = new AbortController();
	const judge = (event) => {
		// A press may rightly remove the element before the click.
		const due = event.type === "pointerdown" || event.type === "click" && find()?.checkVisibility();
		if (due && !event.composedPath().includes(find())) missed = true;
		if (event.type === "click") watching.abort();
		if (!missed) return;
		event.preventDefault();
		event.stopImmediatePropagation();
	};
	for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
		addEventListener(type, judge, {capture: true, signal: watching.signal});
	}
	window.endClick = () => (watching.abort(), delete window.endClick, missed);
	return point;
}`

// aimThrough turns a point in a frame into one in the document around it, if nothing covers it there.
const aimThrough = `(frame, x, y) => {
	const box = frame.getBoundingClientRect(), point = [box.x + x, box.y + y];
	const hit = document.elementFromPoint(...point);
	if (hit !== frame) throw new Error("its frame is under " + hit?.cloneNode().outerHTML);
	return point;
}`

// Click waits for an element to be visible, still and uncovered, and clicks it with the mouse.
func (d *Document) Click(selector string) {
	d.tab.t.Helper()
	d.retry("cannot click "+selector, func() error { return d.tryClick(selector) })
}

func (d *Document) tryClick(selector string) error {
	ctx, cancel := context.WithTimeout(d.tab.Ctx, patience)
	defer cancel()
	point, err := evaluate[[2]float64](ctx, d, fmt.Sprintf("(%s)(%q)", aim, selector))
	for outer := d.parent; outer != nil && err == nil; outer = outer.parent {
		point, err = evaluate[[2]float64](ctx, outer, fmt.Sprintf("(%s)(%s, %v, %v)", aimThrough, lastFrame, point[0], point[1]))
	}
	if err != nil {
		return err
	}
	d.tab.Do(chromedp.MouseClickXY(point[0], point[1]))
	// No answer means that the click led to another page.
	if missed, _ := d.Try("window.endClick?.()"); missed == true {
		return errors.New("it moved from under the mouse")
	}
	return nil
}
