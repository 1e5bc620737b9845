package pipeline

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/design"
)

// fetchBytes bounds the screenshots that a run downloads only so that its verdict can point at them.
const fetchBytes = 256 * artifact.MiB

// album is the screenshots on this machine, and the captures that made them.
type album struct {
	dir string
	// captures are by render key, and read at first need.
	captures map[artifact.Digest]take
}

// take is one rendering of a shot.
type take struct {
	design.Rendering
	Environment string   `json:"environment"`
	Blocked     []string `json:"blocked,omitempty"`
	// fresh says that this run made it.
	fresh bool
}

// localPath is where a screenshot lies, from the synced folder. The name changes with the content.
func localPath(s design.Screenshot) string {
	return fmt.Sprintf("%s/%s.%x.png", screenshotsDir, strings.TrimSuffix(filepath.Base(s.Path), ".png"), s.Digest[:6])
}

func (a *album) file(s design.Screenshot) string { return filepath.Join(a.dir, localPath(s)) }

// has goes by the size, which a write that was cut short gets wrong.
func (a *album) has(s design.Screenshot) bool {
	info, err := os.Lstat(a.file(s))
	return err == nil && info.Size() == s.Size
}

func (a *album) read(s design.Screenshot) ([]byte, error) {
	data, err := os.ReadFile(a.file(s))
	if err != nil || artifact.Sum(data) != s.Digest {
		return nil, artifact.Errorf(artifact.CodeFileChanged, "%s was changed or removed during the sync", localPath(s)).WithHint("Sync again.")
	}
	return data, nil
}

func (a *album) put(s design.Screenshot, png []byte) error {
	err := os.WriteFile(a.file(s), png, 0o666)
	if os.IsNotExist(err) && os.MkdirAll(filepath.Join(a.dir, screenshotsDir), 0o777) == nil {
		err = os.WriteFile(a.file(s), png, 0o666)
	}
	return err
}

func (a *album) open() {
	if a.captures == nil {
		if a.captures, _ = load[map[artifact.Digest]take](filepath.Join(a.dir, capturesPath)); a.captures == nil {
			a.captures = map[artifact.Digest]take{}
		}
	}
}

// recall returns an earlier capture that still stands. A failure that blocks is always tried again.
func (a *album) recall(shot design.Record, environment string) (take, bool) {
	a.open()
	t, ok := a.captures[shot.Key]
	switch {
	case !ok || shot.Key.IsZero() || t.Environment != environment:
		return t, false
	case t.Screenshot == nil:
		return t, t.Status != design.OK && (shot.Generated || t.fresh)
	}
	_, err := a.read(*t.Screenshot)
	return t, err == nil
}

func (a *album) remember(key artifact.Digest, t take) {
	if a.open(); !key.IsZero() {
		a.captures[key] = t
	}
}

// fetch downloads the current screenshots that are not here. The verdict does without those that it cannot get.
func (a *album) fetch(ctx context.Context, from *stored, shots []design.Record) {
	var files []artifact.File
	var size int64
	wanted := map[string]design.Screenshot{}
	for _, r := range shots {
		if s := r.Current(); s != nil && size+s.Size <= fetchBytes && !a.has(*s) {
			if f, _ := from.manifest.Find(s.Path); f.Digest == s.Digest {
				files, size, wanted[f.Path] = append(files, f), size+f.Size, *s
			}
		}
	}
	_ = from.each(ctx, files, func(f artifact.File, png []byte) error { return a.put(wanted[f.Path], png) })
}

// tidy keeps the captures and images of these shots, and drops the rest.
func (a *album) tidy(lists ...[]design.Record) error {
	if a.captures == nil {
		return nil
	}
	captures, keep := map[artifact.Digest]take{}, map[string]bool{}
	for _, shots := range lists {
		for _, r := range shots {
			if r.Screenshot != nil {
				keep[path.Base(localPath(*r.Screenshot))] = true
			}
			if t, ok := a.captures[r.Key]; ok {
				if captures[r.Key] = t; t.Screenshot != nil {
					keep[path.Base(localPath(*t.Screenshot))] = true
				}
			}
		}
	}
	images, _ := os.ReadDir(filepath.Join(a.dir, screenshotsDir))
	for _, image := range images {
		if !keep[image.Name()] {
			_ = os.Remove(filepath.Join(a.dir, screenshotsDir, image.Name())) // the next run tries again
		}
	}
	return save(filepath.Join(a.dir, capturesPath), captures)
}
