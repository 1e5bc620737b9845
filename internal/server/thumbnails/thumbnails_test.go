package thumbnails_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"image/png"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/design"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/browser"
	"github.com/offprint-dev/offprint/internal/browsertest"
	"github.com/offprint-dev/offprint/internal/server"
	"github.com/offprint-dev/offprint/internal/server/thumbnails"
	"github.com/offprint-dev/offprint/internal/testserver"
)

const quiet = 20 * time.Millisecond

func on(c *server.Config) { c.ThumbnailsAfter = quiet }

func painted(colour string) map[string]string {
	return map[string]string{"a.html": `<link rel="stylesheet" href="a.css"><p>Text`, "a.css": "html { background: " + colour + " }"}
}

func get(t *testing.T, s *testserver.Server, token, path string) (status int, header http.Header, body []byte) {
	t.Helper()
	r := assert.Must(http.NewRequestWithContext(t.Context(), http.MethodGet, s.URL+path, nil))
	r.Header.Set("Authorization", "Bearer "+token)
	answer, err := http.DefaultClient.Do(r)
	if err != nil {
		t.Fatal(err)
	}
	defer answer.Body.Close()
	return answer.StatusCode, answer.Header, assert.Must(io.ReadAll(answer.Body))
}

// wantColour waits for a picture, and looks at its middle.
func wantColour(t *testing.T, want string, fetch func() []byte) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(quiet) {
		if data := fetch(); len(data) > 0 {
			picture := assert.Must(jpeg.Decode(bytes.NewReader(data)))
			middle := picture.Bounds().Max.Div(2)
			r, g, b, _ := picture.At(middle.X, middle.Y).RGBA()
			if got := fmt.Sprintf("#%x%x%x", r>>12, g>>12, b>>12); got != want {
				t.Errorf("the picture is %s, not %s", got, want)
			}
			return
		}
	}
	t.Fatal("no picture came")
}

func stored(t *testing.T, s *testserver.Server, id string, version int) func() []byte {
	return func() []byte { return assert.Must(s.Core.Store.Thumbnail(t.Context(), id, version)).Image }
}

func TestTheHeadIsPicturedForThoseWhoMayOpenIt(t *testing.T) {
	s := testserver.Start(t, on)
	id := s.Publish(t, "", "a.html", painted("#f00")).ID
	wantColour(t, "#f00", stored(t, s, id, 1))
	s.Publish(t, id, "a.html", painted("#00f"))
	wantColour(t, "#00f", stored(t, s, id, 2))

	tab := browsertest.Open(t, s.SignInURL(t, s.Client, ""))
	tab.Wait(`document.querySelector(".thumbnail img.loaded")?.naturalWidth > 0`)

	path := "/thumbnails/" + id
	_, ann := s.User(t, "ann")
	if status, _, _ := get(t, s, ann, path+"/2"); status != http.StatusNotFound {
		t.Errorf("a stranger got %d", status)
	}
	s.Share(t, id, "ann", artifact.RoleViewer)
	if status, header, _ := get(t, s, ann, path+"/2"); status != http.StatusOK || !strings.HasPrefix(header.Get("Cache-Control"), "private, max-age") {
		t.Errorf("a viewer got %d, %v", status, header)
	}
	if status, header, _ := get(t, s, ann, path+"/1"); status != http.StatusNoContent || header.Get("Cache-Control") != "no-store" {
		t.Errorf("an old version gave %d, %v", status, header)
	}
}

func TestThePageReachesOnlyItsOwnFiles(t *testing.T) {
	var reached atomic.Int64
	outside := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Add(1) }))
	defer outside.Close()
	s := testserver.Start(t, on, func(c *server.Config) { c.AllowCDN = []string{outside.URL} })
	page := `<p>Text<img src="` + outside.URL + `/a.png"><script type="module">
		const asked = [fetch("own.txt"), fetch("/api/v1/openapi.json"), fetch("` + outside.URL + `", {mode: "no-cors"})]
		const got = await Promise.all(asked.map((a) => a.then((r) => r.status !== 404, () => false)))
		const refusal = await offprint.db.collection("notes").set("one", {}).catch((e) => e.code)
		document.documentElement.style.background = String([got, refusal]) === "true,false,false,not_allowed" ? "#0f0" : "#f00"
	</script>`
	id := s.Publish(t, "", "a.html", map[string]string{"a.html": page, "own.txt": "own"}, func(m *artifact.Manifest) {
		m.Capabilities.DB = map[string]artifact.Rule{"notes": "editors"}
	}).ID
	wantColour(t, "#0f0", stored(t, s, id, 1))
	if reached.Load() > 0 {
		t.Error("the page reached another server")
	}
}

func TestWhatWasMissedIsMadeWhenAskedFor(t *testing.T) {
	s := testserver.Start(t)
	shot := image.NewRGBA(image.Rect(0, 0, 900, 100))
	draw.Draw(shot, shot.Rect, image.NewUniform(color.RGBA{B: 255, A: 255}), image.Point{}, draw.Src)
	var data bytes.Buffer
	if err := png.Encode(&data, shot); err != nil {
		t.Fatal(err)
	}
	catalog := design.Catalog{Components: []design.Entry{{Shots: []design.Shot{{}, {Image: &design.Image{Path: "a.png"}}}}}}
	in := testserver.Input("", map[string]string{design.CatalogPath: string(assert.Must(json.Marshal(catalog))), "a.png": data.String()})
	in.Kind, in.Key, in.Source = artifact.KindDesign, "key", &api.Source{}
	id := assert.Must(client.Call(t.Context(), s.Client, api.Publish, in)).ID

	maker := thumbnails.New(s.Core, quiet, false)
	defer maker.Start(t.Context())()
	wantColour(t, "#00f", func() []byte { return assert.Must(maker.Image(t.Context(), id, 1)) })
}

func TestAttemptsAreExclusiveAndFew(t *testing.T) {
	s := testserver.Start(t)
	id := s.Publish(t, "", "a.html", painted("red")).ID
	claims := func(version int, hold time.Duration) (granted int) {
		for range 5 {
			if assert.Must(s.Core.Store.ClaimThumbnail(t.Context(), id, version, hold)) {
				granted++
			}
		}
		return granted
	}
	failing := claims(1, -time.Hour)
	s.Publish(t, id, "a.html", painted("blue"))
	if held, old := claims(2, time.Hour), claims(1, -time.Hour); failing != 3 || held != 1 || old != 0 {
		t.Errorf("claims: %d that failed, %d that held, %d on an old version", failing, held, old)
	}
}

func TestNoneWithoutAFitBrowser(t *testing.T) {
	chromium := assert.Must(browser.Find())
	for _, c := range []struct {
		name, script    string
		public, several bool
	}{
		{name: "missing"},
		{name: "broken", script: "exit 1"},
		{name: "public", script: `exec "` + chromium + `" --no-sandbox "$@"`, public: true},
		{name: "several users", script: `exec "` + chromium + `" --no-sandbox "$@"`, several: true},
	} {
		t.Run(c.name, func(t *testing.T) {
			program := filepath.Join(t.TempDir(), "chromium")
			if c.script != "" {
				if err := os.WriteFile(program, []byte("#!/bin/sh\n"+c.script), 0o700); err != nil {
					t.Fatal(err)
				}
			}
			t.Setenv(browser.PathVariable, program)
			s := testserver.Start(t)
			if c.several {
				s.User(t, "ann")
			}
			id := s.Publish(t, "", "a.html", painted("red")).ID
			maker := thumbnails.New(s.Core, quiet, c.public)
			_ = maker.Take(t.Context(), id) // only the broken one is an error
			if maker.Available(t.Context()) || !assert.Must(s.Core.Store.Thumbnail(t.Context(), id, 1)).Due() {
				t.Error("a picture is offered, or was attempted")
			}
		})
	}
}
