package publish

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/textdiff"
)

const (
	localLabel = "local"
	// sideTag and a version's number go before the extension of a side file.
	sideTag = ".remote-v"
)

func remoteLabel(version int) string { return fmt.Sprint("version ", version) }

// conflict is an overlap that a pull left for a person. It stands until its markers or its side file are gone.
type conflict struct {
	Artifact string `json:"artifact"`
	Version  int    `json:"version"`
	File     string `json:"file"`           // the local one: from the folder, or absolute if outside it
	Side     string `json:"side,omitempty"` // the remote one, from the folder; "" if File has markers
}

func (c conflict) stands(folder string) bool {
	if c.Side != "" {
		_, err := os.Lstat(filepath.Join(folder, c.Side))
		return err == nil
	}
	data, ok := readRegular(filepath.Join(folder, c.File))
	return ok && textdiff.HasMarkers(data, localLabel, remoteLabel(c.Version))
}

func (c conflict) describe(folder string) string {
	if c.Side == "" {
		return fmt.Sprintf("%q has conflict markers", c.File)
	}
	file, side := absolute(folder, c.File), absolute(folder, c.Side)
	if filepath.IsAbs(c.File) {
		return fmt.Sprintf("version %d has another %q, but pull never writes outside the folder, so it is saved as %q", c.Version, file, side)
	}
	return fmt.Sprintf("%q differs from version %d's, saved as %q", file, c.Version, side)
}

// readRegular reads a file that could be part of a version.
func readRegular(file string) ([]byte, bool) {
	info, err := os.Stat(file)
	if err != nil || !info.Mode().IsRegular() || info.Size() > 3*artifact.KindPage.Limits().TextFile {
		return nil, false
	}
	data, err := os.ReadFile(file)
	return data, err == nil
}

// checkConflicts forgets the conflicts that are resolved, and fails if one that matters is not.
func (s *folderState) checkConflicts(matters func(conflict) bool) error {
	s.Conflicts = slices.DeleteFunc(s.Conflicts, func(c conflict) bool { return !c.stands(string(s.Folder)) })
	return conflictError(string(s.Folder), slices.DeleteFunc(slices.Clone(s.Conflicts), func(c conflict) bool { return !matters(c) }))
}

func conflictError(folder string, conflicts []conflict) error {
	if len(conflicts) == 0 {
		return nil
	}
	list := make([]string, len(conflicts))
	var steps []string
	for i, c := range conflicts {
		list[i] = c.describe(folder)
		if c.Side != "" {
			steps = append(steps, fmt.Sprintf("To take version %d's, move %q over %q; to keep yours, delete that copy.",
				c.Version, absolute(folder, c.Side), absolute(folder, c.File)))
		}
	}
	if len(steps) < len(conflicts) {
		steps = append(steps, "Make each marked file what it should be, and remove the <<<<<<<, ======= and >>>>>>> markers.")
	}
	return artifact.Errorf(artifact.CodeConflict, "unresolved conflict in %q: %s", folder, strings.Join(list, "; ")).
		WithHint("%s\nThen publish.", strings.Join(steps, "\n"))
}

// touches reports whether publishing the plan over l would carry or skip the conflict.
func (p *Plan) touches(c conflict, l *link) bool {
	file := absolute(p.place.folder, c.File)
	return p.place.isFolder() || l != nil && l.Base.Artifact == c.Artifact ||
		slices.ContainsFunc(p.files, func(s *source) bool { return s.pinned != nil && s.pinned.Real == file })
}

// sideName is the nth choice of a name for the remote copy of a file. It keeps
// the extension, so that the copy opens, and is never a dot-path.
func sideName(published string, version, nth int) string {
	if isDotPath(published) {
		published = "dot-" + strings.TrimLeft(path.Base(published), ".")
	}
	folder, name := path.Split(published)
	ext := path.Ext(name)
	if len(ext) > 20 {
		ext = ""
	}
	tag := fmt.Sprint(sideTag, version)
	if nth > 1 {
		tag += fmt.Sprint("-", nth)
	}
	stem := strings.TrimSuffix(name, ext)
	stem = strings.ToValidUTF8(stem[:min(len(stem), artifact.MaxSegmentLength-len(tag)-len(ext))], "")
	return folder + stem + tag + ext
}
