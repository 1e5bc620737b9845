package capture

import (
	"bytes"
	"context"
	"slices"
)

// guard is how many rows at each cut of a band must be alike. web/capture/ink.ts leaves room for them.
const guard = 4

// band is the rows of a viewport that a story draws on.
// Those above it look like its first, and those below like its last.
type band struct {
	Top    int `json:"top"`
	Height int `json:"height"`
}

func (b band) within(viewport int) bool {
	return b.Top >= 0 && b.Height >= guard && b.Top+b.Height <= viewport
}

// slide is a story that has been shown, and waits in its frame for its picture.
type slide struct {
	task
	result Result
	band   band
	// content is the height of the whole story.
	content int
}

// sheet is the slides in a tab. A screenshot costs more than most stories do, so those that fit share one.
type sheet []slide

func (s sheet) height() (sum int) {
	for _, slide := range s {
		sum += slide.band.Height
	}
	return sum
}

// photograph returns a picture for each of the tab's oldest slides, or nil for one that draws beyond its band.
func (t *tab) photograph(ctx context.Context, s sheet) ([]picture, error) {
	if s[0].content > t.height {
		p, err := t.tall(ctx, s[0].content)
		return []picture{p}, err
	}
	bands := make([]band, len(s))
	for i, slide := range s {
		bands[i] = slide.band
	}
	if err := t.call(ctx, "arrange", bands, new(int)); err != nil {
		return nil, err
	}
	rest, err := t.screenshot(ctx)
	if err != nil {
		return nil, err
	}
	pictures := make([]picture, len(s))
	for i, b := range bands {
		pictures[i], rest = b.restore(rest[:b.Height], t.height), rest[b.Height:]
	}
	return pictures, nil
}

// restore makes a whole viewport of the band's rows. It returns nil if something is drawn across a cut.
func (b band) restore(rows picture, viewport int) picture {
	above, below := b.Top, viewport-b.Top-b.Height
	alike := func(rows picture) bool {
		return !slices.ContainsFunc(rows, func(row []byte) bool { return !bytes.Equal(row, rows[0]) })
	}
	if above > 0 && !alike(rows[:guard]) || below > 0 && !alike(rows[len(rows)-guard:]) {
		return nil
	}
	return slices.Concat(slices.Repeat(rows[:1], above), rows, slices.Repeat(rows[len(rows)-1:], below))
}
