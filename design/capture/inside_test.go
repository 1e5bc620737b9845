package capture

import (
	"bytes"
	"context"
	"image"
	"image/png"
	"net/http"
	"net/http/httptest"
	"net/url"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/cdproto/page"
	"pgregory.net/rapid"

	"github.com/offprint-dev/offprint/design"
)

func pictures() *rapid.Generator[picture] {
	return rapid.Custom(func(t *rapid.T) picture {
		p := make(picture, rapid.IntRange(1, 70).Draw(t, "height"))
		width := rapid.IntRange(1, 90).Draw(t, "width")
		for y := range p {
			p[y] = bytes.Repeat([]byte{250, 251, 252}, width)
		}
		for range rapid.IntRange(0, 5).Draw(t, "marks") {
			p[rapid.IntRange(0, len(p)-1).Draw(t, "y")][rapid.IntRange(0, 3*width-1).Draw(t, "x")] = rapid.Byte().Draw(t, "value")
		}
		return p
	})
}

func TestPixelsSurviveEitherEncoding(t *testing.T) {
	var e encoder
	rapid.Check(t, func(t *rapid.T) {
		p := pictures().Draw(t, "picture")
		ours := e.encode(p)
		img, err := png.Decode(bytes.NewReader(ours))
		if err != nil || img.Bounds() != image.Rect(0, 0, p.width(), len(p)) {
			t.Fatalf("image/png cannot read it: %v", err)
		}
		var theirs bytes.Buffer
		_ = png.Encode(&theirs, img)
		if again, err := decode(theirs.Bytes()); err != nil || again.digest() != p.digest() || !reflect.DeepEqual(decodeQuickly(ours), p) {
			t.Fatalf("the pixels changed: %v", err)
		}
	})
}

func TestTrimmingLosesOnlyBackground(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := pictures().Draw(t, "picture")
		kept, background := p.trim(), p[len(p)-1][3*p.width()-3:]
		for y, row := range p {
			for x := range p.width() {
				want := background
				if y < len(kept) && x < kept.width() {
					want = kept[y][3*x:][:3]
				}
				if !bytes.Equal(row[3*x:][:3], want) {
					t.Fatalf("lost the pixel at %d,%d", x, y)
				}
			}
		}
	})
}

func TestProxyWantsItsPassword(t *testing.T) {
	p, err := startProxy(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()
	p.serve(func(context.Context, string) ([]byte, error) { return []byte("private"), nil })
	for user, want := range map[*url.Userinfo]int{
		nil: http.StatusProxyAuthRequired,
		url.UserPassword(p.URL().User.Username(), "guess"): http.StatusProxyAuthRequired,
		p.URL().User: http.StatusOK,
	} {
		request := httptest.NewRequest(http.MethodGet, origin+"/a.js", nil)
		request.RequestURI = ""
		answer, err := (&http.Transport{Proxy: http.ProxyURL(&url.URL{Host: p.URL().Host, User: user})}).RoundTrip(request)
		if err != nil {
			t.Fatal(err)
		}
		if answer.Body.Close(); answer.StatusCode != want {
			t.Errorf("as %v: %s", user, answer.Status)
		}
	}
}

func started(t *testing.T) *Browser {
	t.Helper()
	b, err := Start(t.Context(), Options{Timeout: time.Minute})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(b.Close)
	if err := b.wait(t.Context()); err != nil {
		t.Fatal(err)
	}
	return b
}

func TestACrashedTabIsReplaced(t *testing.T) {
	t.Parallel()
	var messages []string
	w := worker{browser: started(t), done: func(_ int, r Result) { messages = append(messages, r.Message) }}
	files := Source(func(ctx context.Context, path string) ([]byte, error) {
		if path == "crash" {
			_ = w.tab.send(ctx, command{page.Crash.Method, nil}) // it never answers
		}
		return []byte(`<p>x<script>__offprintStory = Promise.resolve(location.search ? fetch("crash") : 0).then(() => ({ status: "ok" }))</script>`), nil
	})
	var jobs []Job
	for _, url := range []string{"a.html?crash", "a.html"} {
		jobs = append(jobs, Job{URL: url, Variant: design.Variant{Width: 200, Height: 200}, Files: files})
	}
	if err := w.work(t.Context(), newQueue(jobs).take); err != nil || !slices.Equal(messages, []string{errCrashed.Error(), ""}) {
		t.Errorf("got %q, %v", messages, err)
	}
}
