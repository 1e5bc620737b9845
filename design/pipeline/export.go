package pipeline

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/design"
)

// Exported is what Export wrote.
type Exported struct {
	ID      string `json:"id"`
	Version int    `json:"version"`
	Dir     string `json:"dir"`
	Files   int    `json:"files"`
	Bytes   int64  `json:"bytes"`
}

// Export writes the files of a project's version into dir. It replaces files only of an earlier export.
func Export(ctx context.Context, r *Remote, at api.VersionInput, dir string) (*Exported, error) {
	project, err := describe(ctx, r.Client, at)
	if err != nil {
		return nil, err
	}
	if at.Proposal == 0 {
		at.Version = project.Version
	}
	from, err := openStored(ctx, r.Client, at)
	if err != nil {
		return nil, err
	}
	// The server has checked these paths, but this is not the server's disk.
	if err := from.manifest.Check(artifact.KindDesign); err != nil {
		return nil, err
	}
	if dir, err = filepath.Abs(dir); err == nil {
		err = os.MkdirAll(dir, 0o777)
	}
	if err != nil {
		return nil, artifact.Errorf(artifact.CodeFailed, "cannot export into %q: %w", dir, err).WithHint("Give a folder, which need not exist yet.")
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	files, err := outstanding(root, from.manifest.Files)
	if err != nil {
		return nil, err
	}
	err = from.each(ctx, files, func(f artifact.File, data []byte) error {
		temp := path.Join(path.Dir(f.Path), ".offprint-"+artifact.NewID())
		if err := cmp.Or(root.MkdirAll(path.Dir(f.Path), 0o777), root.WriteFile(temp, data, 0o666)); err != nil {
			_ = root.Remove(temp)
			return err
		}
		return root.Rename(temp, f.Path)
	})
	return &Exported{ID: project.ID, Version: at.Version, Dir: dir, Files: len(from.manifest.Files), Bytes: from.manifest.Size()}, err
}

// outstanding returns the files that the folder lacks, having checked that all can be written safely.
func outstanding(root *os.Root, files []artifact.File) ([]artifact.File, error) {
	const hint = "Nothing was written. Export into a new folder."
	_, err := root.Lstat(design.SidecarPath)
	earlierExport := err == nil
	files = slices.Clone(files)
	lacking := files[:0]
	for _, f := range files {
		// No sync makes a top-level dotfile, and editors and shells run what some of them hold.
		if _, err := filepath.Localize(f.Path); err != nil || strings.HasPrefix(f.Path, ".") {
			return nil, artifact.Errorf(artifact.CodeUnsafePath, "the project holds %q, which is not safe to write here", f.Path).WithHint("Nothing was written.")
		}
		for folder := path.Dir(f.Path); folder != "."; folder = path.Dir(folder) {
			if info, err := root.Lstat(folder); err == nil && !info.IsDir() {
				return nil, artifact.Errorf(artifact.CodeUnsafePath, "cannot write %q: %q is a symlink or a file", f.Path, folder).WithHint(hint)
			}
		}
		info, err := root.Lstat(f.Path)
		if err == nil && !info.Mode().IsRegular() {
			return nil, artifact.Errorf(artifact.CodeUnsafePath, "cannot write %q: a symlink or a folder is there", f.Path).WithHint(hint)
		}
		if err == nil && info.Size() == f.Size {
			if data, _ := root.ReadFile(f.Path); artifact.Sum(data) == f.Digest {
				continue
			}
		}
		if err == nil && !earlierExport {
			return nil, artifact.Errorf(artifact.CodeConflict, "the export would replace your %q", f.Path).WithHint(hint)
		}
		lacking = append(lacking, f)
	}
	return lacking, nil
}
