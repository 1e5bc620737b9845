package design

import (
	"encoding/json"
	"path"
	"strings"

	"github.com/offprint-dev/offprint/artifact"
)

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
