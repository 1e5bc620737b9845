package capture

import (
	"context"
	"errors"
	"strings"

	"github.com/chromedp/cdproto/storage"

	"github.com/offprint-dev/offprint/design"
)

// request and shown are the two halves of a call of show in web/capture/host.ts.
type request struct {
	URL    string `json:"url"`
	HTML   string `json:"html"`
	Width  int    `json:"width"`
	Height int    `json:"height"`
}

type shown struct {
	Status         design.Status
	Message, Stack string
	Skip           bool
	Content        int
	Outside        []string
	Band           band
	Waits          bool
}

// show runs a story, whose page is html, until nothing in it will change.
func (t *tab) show(ctx context.Context, job Job, html string) (s shown, err error) {
	v := job.Variant
	if err := t.emulate(ctx, v.Width, v.Height, v.Dark); err != nil {
		return s, err
	}
	err = t.call(ctx, "show", request{"/" + strings.TrimPrefix(job.URL, "/"), html, v.Width, v.Height}, &s)
	return s, err
}

// remove takes the oldest stories away, with all that they stored.
func (t *tab) remove(ctx context.Context, count int) error {
	var leftovers string
	if err := t.call(ctx, "remove", count, &leftovers); err != nil {
		return err
	}
	switch leftovers {
	case "tab":
		return errors.New("a story spoiled the tab")
	case "storage":
		return t.send(ctx, command{"Network.clearBrowserCookies", nil},
			command{storage.ClearDataForOrigin.Method, storage.ClearDataForOriginParams{Origin: origin, StorageTypes: "all"}})
	}
	return nil
}
