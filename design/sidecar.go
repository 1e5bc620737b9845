package design

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/offprint-dev/offprint/artifact"
)

const sidecarFormat = 1

// Sidecar holds the hashes of a sync. It names no time and no commit, so the same repo gives the same bytes.
type Sidecar struct {
	Format int `json:"format"`
	// Files digests the list of every other file of the version.
	Files artifact.Digest `json:"files"`
	// Content digests the list of files that come from the repo without a browser.
	Content artifact.Digest `json:"content"`
	// Docs digests each component's declarations, sheet and props, by its name.
	Docs  map[string]artifact.Digest `json:"docs"`
	Shots []Record                   `json:"shots"`
}

// Record is what a sync knows of one shot.
type Record struct {
	ID        string  `json:"id"`
	Component string  `json:"component"`
	Name      string  `json:"name"`
	File      string  `json:"file"`
	Variant   Variant `json:"variant"`
	Live      string  `json:"live,omitempty"`
	// Key digests all that decides how it renders, apart from the machine.
	Key       artifact.Digest `json:"key"`
	Generated bool            `json:"generated,omitempty"`
	// Placeholder says that it stands for a story file that could not be read.
	Placeholder bool `json:"placeholder,omitempty"`

	Status  Status   `json:"status"`
	Problem *Problem `json:"problem,omitempty"`
	// Unverified says that nothing rendered it under Key.
	Unverified bool `json:"unverified,omitempty"`
	// Screenshot is its last accepted look. It outlasts syncs in which the shot
	// was broken or not rendered, so that neither is a way around review.
	Screenshot *Screenshot `json:"screenshot,omitempty"`
	// Lost is that look in place of Screenshot, if the project no longer holds the image.
	Lost Look `json:"lost,omitzero"`
}

// Current returns the screenshot, if that shows the shot as it is now.
func (r Record) Current() *Screenshot {
	if r.Status != OK || r.Unverified {
		return nil
	}
	return r.Screenshot
}

func (r Record) broken() bool { return r.Status == Error || r.Status == Blank }

// Screenshot is an image with its file, and the machine that made it.
type Screenshot struct {
	Image
	Digest artifact.Digest `json:"sha256"`
	Size   int64           `json:"size"`
	// Environment stands for the browser, the fonts and the capture settings.
	Environment string `json:"environment"`
	// Origin is set once the shot has moved on from what the image shows.
	Origin *Origin `json:"origin,omitempty"`
}

// File is the screenshot's entry in a manifest.
func (s Screenshot) File() artifact.File {
	return artifact.File{Path: s.Path, Size: s.Size, Type: artifact.TypeByName(s.Path), Digest: s.Digest}
}

// Origin says how to render a stored screenshot again. The zero value says that this is lost.
type Origin struct {
	Version int     `json:"version"`
	Live    string  `json:"live"`
	Variant Variant `json:"variant"`
}

// ScreenshotPath is where a project keeps the shot's image. Ids that are no safe file names get a digest.
func ScreenshotPath(id string) string {
	const longest = 150
	name := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' || r == '-' || r == '@' {
			return r
		}
		return '_'
	}, id)
	if name != id || len(name) > longest || strings.Contains(name, "_") {
		name = fmt.Sprintf("%.*s_%.12s", longest, name, artifact.Sum([]byte(id)).String())
	}
	return ScreenshotsDir + name + ".png"
}

// Listing digests the paths and content of sorted files, leaving out the sidecar.
func Listing(files []artifact.File) artifact.Digest {
	h := sha256.New()
	for _, f := range files {
		if f.Path != SidecarPath {
			h.Write([]byte(f.Path + "\x00"))
			h.Write(f.Digest[:])
		}
	}
	return artifact.Digest(h.Sum(nil))
}

// Encode returns the sidecar of a version with these sorted files.
func (s Sidecar) Encode(files []artifact.File) []byte {
	s.Format, s.Files = sidecarFormat, Listing(files)
	data, _ := json.Marshal(s) // all of it is plain data, or came from JSON
	return data
}

// ParseSidecar reads a sidecar, and fails unless it agrees with the version's files.
func ParseSidecar(data []byte, m *artifact.Manifest) (Sidecar, error) {
	var s Sidecar
	if err := json.Unmarshal(data, &s); err != nil {
		return s, fmt.Errorf("is corrupt (%w)", err)
	}
	if s.Format != sidecarFormat {
		return s, fmt.Errorf("has the format %d, not %d", s.Format, sidecarFormat)
	}
	if s.Files != Listing(m.Files) {
		return s, errors.New("describes other files than the project holds")
	}
	unclaimed := map[artifact.File]bool{}
	for _, f := range m.Files {
		if strings.HasPrefix(f.Path, ScreenshotsDir) {
			unclaimed[f] = true
		}
	}
	for _, r := range s.Shots {
		if r.Screenshot == nil && (r.Status != OK || r.Unverified) {
			continue
		}
		if r.Screenshot == nil || r.Screenshot.Path != ScreenshotPath(r.ID) || !unclaimed[r.Screenshot.File()] {
			return s, fmt.Errorf("disagrees with the project on the screenshot of %q", r.ID)
		}
		delete(unclaimed, r.Screenshot.File())
	}
	if len(unclaimed) > 0 {
		return s, errors.New("leaves out screenshots that the project holds")
	}
	return s, nil
}

// Baseline is the version that a run is compared with. Its zero value is that of a first sync.
type Baseline struct {
	Sidecar
	Version int `json:"version"`
	// Salvaged says that the version's sidecar was of no use, so nothing is known to be unchanged.
	Salvaged bool `json:"salvaged,omitempty"`
}

// Salvage makes a baseline from a version's other files, so that losing the
// sidecar lets no change through. The catalog may be empty or corrupt too.
// The sidecar is believed only about screenshots whose files are gone.
func Salvage(version int, m *artifact.Manifest, catalog, sidecar []byte) Baseline {
	b := Baseline{Version: version, Salvaged: true, Sidecar: Sidecar{Docs: map[string]artifact.Digest{}}}
	images := map[string]*Screenshot{}
	for _, f := range m.Files {
		if path.Dir(f.Path)+"/" == ScreenshotsDir && path.Ext(f.Path) == ".png" {
			// The file's digest identifies the look as well as that of its pixels would.
			images[f.Path] = &Screenshot{Image: Image{Path: f.Path, Look: Look{Pixels: f.Digest}}, Digest: f.Digest, Size: f.Size}
		}
	}
	var stale Sidecar
	_ = json.Unmarshal(sidecar, &stale) // whatever can be read of it will do
	lost := map[string]Look{}
	for _, r := range stale.Shots {
		if r.Screenshot != nil {
			r.Lost = r.Screenshot.Look
		}
		if images[ScreenshotPath(r.ID)] == nil {
			lost[r.ID] = r.Lost
		}
	}
	var c Catalog
	if json.Unmarshal(catalog, &c) != nil {
		c = Catalog{}
	}
	for _, entry := range c.Components {
		b.Docs[entry.Name] = artifact.Digest{}
		for _, shot := range entry.Shots {
			at := ScreenshotPath(shot.ID)
			if images[at] != nil && shot.Image != nil {
				images[at].Width, images[at].Height = shot.Image.Width, shot.Image.Height
			} else if images[at] != nil {
				// It is an earlier look. Rendering this version in its place would accept whatever came since.
				images[at].Origin = &Origin{}
			} else if shot.Image != nil {
				lost[shot.ID] = shot.Image.Look
			}
			b.Shots = append(b.Shots, Record{
				ID: shot.ID, Component: entry.Name, Name: shot.Name, Live: shot.Live, Status: shot.Status, Screenshot: images[at], Lost: lost[shot.ID],
			})
			delete(images, at)
			delete(lost, shot.ID)
		}
	}
	for _, r := range stale.Shots {
		if look := lost[r.ID]; look != (Look{}) {
			b.Shots = append(b.Shots, Record{ID: r.ID, Component: r.Component, Name: r.Name, Status: r.Status, Lost: look})
			delete(lost, r.ID)
		}
	}
	for _, f := range m.Files {
		if image := images[f.Path]; image != nil {
			id := strings.TrimSuffix(path.Base(f.Path), ".png")
			b.Shots = append(b.Shots, Record{ID: id, Component: id, Name: id, Status: OK, Screenshot: image})
		}
	}
	return b
}

// ByID indexes the baseline's shots.
func (b Baseline) ByID() map[string]Record {
	index := make(map[string]Record, len(b.Shots))
	for _, r := range b.Shots {
		index[r.ID] = r
	}
	return index
}

// Origin says how to render the screenshot of old again. now is the same shot
// today, which fills in what a salvaged baseline does not know.
func (b Baseline) Origin(old, now Record) Origin {
	if old.Screenshot != nil && old.Screenshot.Origin != nil {
		return *old.Screenshot.Origin
	}
	origin := Origin{Version: b.Version, Live: old.Live, Variant: old.Variant}
	if origin.Live == "" {
		origin.Live = now.Live
	}
	if origin.Variant.Width == 0 {
		origin.Variant = now.Variant
	}
	return origin
}
