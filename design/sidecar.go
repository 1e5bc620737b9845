package design

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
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
