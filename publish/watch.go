package publish

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/artifact/pin"
)

const (
	// settle is the quiet that ends one save, which editors and builds make of several steps.
	settle = 60 * time.Millisecond
	// maxSettle keeps a file that never rests from putting off every publish.
	maxSettle = 2 * time.Second
)

// survey is where a plan looked, whether or not it found anything.
type survey struct {
	files   []string
	folders []string
	// leavesOut has, for each walk, whether it would pass a path by.
	leavesOut []func(file string, isDir bool) bool
}

// matters reports whether a change at the path could change the plan.
func (s *survey) matters(file string) bool {
	info, err := os.Lstat(file)
	isDir := err == nil && info.IsDir()
	holds := func(other string) bool {
		_, ok := pin.Under(file, other)
		return ok
	}
	return slices.ContainsFunc(s.files, holds) || slices.ContainsFunc(s.folders, holds) ||
		slices.ContainsFunc(s.leavesOut, func(out func(string, bool) bool) bool { return !out(file, isDir) }) ||
		strings.Contains(filepath.Base(file), sideTag)
}

// Watch calls run with a plan, or with why there is none, now and after each
// save, until ctx ends or run fails. It closes each plan when run returns.
// New, Base and Force hold only until a plan has been sent.
func Watch(ctx context.Context, o Options, run func(*Plan, error) error) error {
	at, err := locate(o.WorkDir, o.Path)
	if err != nil {
		return err
	}
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return artifact.Errorf(artifact.CodeFailed, "cannot watch for changes: %w", err)
	}
	defer watcher.Close()
	var lastFailure string
	for {
		// The folder counts too, as a build may delete it and make it again.
		seen := &survey{files: []string{at.folder, at.own(at.name)}}
		plan, failure := newPlan(ctx, o, seen)
		added, err := watchAll(watcher, seen)
		// A save in a folder that was not yet watched could have been missed, so then plan again.
		if err == nil && !added && ctx.Err() == nil && (failure == nil || failure.Error() != lastFailure) {
			if lastFailure = ""; failure != nil {
				lastFailure = failure.Error()
			}
			err = run(plan, failure)
		}
		if plan != nil {
			if _ = plan.Close(); plan.sent {
				o.New, o.Base, o.Force = false, 0, false
			}
		}
		if err == nil && !added {
			err = awaitSave(ctx, watcher, seen)
		}
		if err != nil {
			return err
		}
	}
}

// watchAll watches folders and not files, since most editors save by replacing the file.
func watchAll(watcher *fsnotify.Watcher, seen *survey) (added bool, err error) {
	// Each is added again, as the name may now belong to another folder.
	before, watched := watcher.WatchList(), map[string]bool{}
	folders := slices.Clone(seen.folders)
	for _, file := range seen.files {
		folders = append(folders, filepath.Dir(file))
	}
	for _, folder := range folders {
		for ; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
			if target, err := filepath.EvalSymlinks(folder); err == nil {
				folder = target
				break
			}
		}
		if watched[folder] {
			continue
		}
		watched[folder] = true
		if err := watcher.Add(folder); err == nil {
			added = added || !slices.Contains(before, folder) && slices.Contains(watcher.WatchList(), folder)
		} else if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
			return false, artifact.Errorf(artifact.CodeFailed, "cannot watch %q for changes: %w", folder, err)
		}
	}
	return added, nil
}

func awaitSave(ctx context.Context, watcher *fsnotify.Watcher, seen *survey) error {
	var quiet, latest <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-quiet:
			return nil
		case <-latest:
			return nil
		case <-watcher.Errors: //nolint:errcheck // events were lost or a folder went away, and planning again mends both
		case event := <-watcher.Events:
			if !seen.matters(event.Name) {
				continue
			}
		}
		if quiet = time.After(settle); latest == nil {
			latest = time.After(maxSettle)
		}
	}
}
