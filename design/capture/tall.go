package capture

import (
	"context"
	"slices"
)

// tall photographs the tab's only story, whose content is higher than its viewport.
func (t *tab) tall(ctx context.Context, content int) (picture, error) {
	height, err := t.fit(ctx, min(content, MaxHeight))
	if err != nil {
		return nil, err
	}
	whole := make(picture, max(height, t.height))
	for top := 0; top < len(whole); top += t.height {
		var reached int
		if err := t.call(ctx, "scroll", top, &reached); err != nil {
			return nil, err
		}
		part, err := t.screenshot(ctx)
		if err != nil {
			return nil, err
		}
		// The last part overlaps the one before, which keeps its rows.
		for y := max(top, reached); y < min(reached+len(part), len(whole)); y++ {
			whole[y] = part[y-reached]
		}
	}
	// A story that will not scroll leaves rows out.
	return slices.DeleteFunc(whole, func(row []byte) bool { return row == nil }), nil
}

// fit makes the viewport as high as the content, and returns the content's height.
// What is sized by the viewport grows with it. Such a story keeps its viewport, and is scrolled instead.
func (t *tab) fit(ctx context.Context, content int) (height int, err error) {
	viewport := t.height
	if content < MaxHeight {
		// Resizing the tab takes several frames each way, so the story's own frame is tried first.
		var grows bool
		if err := t.call(ctx, "grows", content, &grows); err != nil || grows {
			return content, err
		}
	}
	if height, err = t.resize(ctx, content); err == nil && height > content {
		return t.resize(ctx, viewport)
	}
	return height, err
}

// resize changes the story's viewport, and returns the height of its content, up to MaxHeight.
func (t *tab) resize(ctx context.Context, height int) (content int, err error) {
	if err := t.emulate(ctx, t.width, height, t.dark); err != nil {
		return 0, err
	}
	err = t.call(ctx, "resize", t.height, &content)
	return min(content, MaxHeight), err
}
