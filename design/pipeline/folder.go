package pipeline

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/design"
	"github.com/offprint-dev/offprint/design/config"
)

// VerdictPath is where the last check or sync left its verdict, from the synced folder.
const VerdictPath = config.Folder + "/" + verdictName

const (
	verdictName     = ".resync-verdict.json"
	conventionsPath = config.Folder + "/conventions.md"
	notesPath       = config.Folder + "/NOTES.md"
	learningsDir    = config.Folder + "/learnings"
	baselinePath    = config.Cache + "/baseline.json"
	capturesPath    = config.Cache + "/captures.json"
	screenshotsDir  = config.Cache + "/screenshots"
)

// realFolder returns the absolute path of an existing folder, free of symlinks.
func realFolder(dir string) (string, error) {
	found, err := filepath.Abs(dir)
	if err == nil {
		found, err = filepath.EvalSymlinks(found)
	}
	if info, statErr := os.Stat(found); err != nil || statErr != nil || !info.IsDir() {
		return "", artifact.Errorf(artifact.CodeNotFound, "there is no folder %q", dir).WithHint("Give the folder of a repo or a package.")
	}
	return found, nil
}

// lock waits until no other run works in the folder. It ends with the process, however that ends.
func lock(ctx context.Context, dir string) (unlock func(), err error) {
	if err := config.MakeCache(config.CacheDir(dir)); err != nil {
		return nil, err
	}
	held := flock.New(filepath.Join(config.CacheDir(dir), "lock"))
	if _, err := held.TryLockContext(ctx, 25*time.Millisecond); err != nil {
		return nil, err
	}
	// Ignoring itself, the file leaves a repo with no config as clean as it was.
	ignore := filepath.Join(dir, config.Folder, ".gitignore")
	if _, err := os.Lstat(ignore); errors.Is(err, fs.ErrNotExist) {
		_ = config.WriteFile(ignore, []byte("/.gitignore\n/.cache/\n/"+verdictName+"\n")) // the verdict's own write will say what is wrong
	}
	return func() { _ = held.Close() }, nil
}

// untouched reports whether no run and no person has made Offprint's folder in dir.
func untouched(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, config.Folder))
	return errors.Is(err, fs.ErrNotExist)
}

// withdraw removes what lock and the discovery made. The folder stays if anything else has come into it.
func withdraw(dir string) {
	_ = os.RemoveAll(config.CacheDir(dir))
	_ = os.Remove(filepath.Join(dir, config.Folder, ".gitignore"))
	_ = os.Remove(filepath.Join(dir, config.Folder))
}

// load reads a JSON file of the pipeline's own. One that is missing or damaged is as good as none.
func load[T any](file string) (value T, ok bool) {
	data, err := os.ReadFile(file)
	if err != nil || json.Unmarshal(data, &value) != nil {
		return *new(T), false
	}
	return value, true
}

// save writes a JSON file, unless it says that already.
func save(file string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	if was, err := os.ReadFile(file); err == nil && bytes.Equal(was, data) {
		return nil
	}
	return config.WriteFile(file, data)
}

func saveVerdict(dir string, v *design.Verdict) error {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(v); err != nil {
		return err
	}
	return config.WriteFile(filepath.Join(dir, VerdictPath), text.Bytes())
}

// notes finds what people and agents left for the next sync, as paths from dir.
func notes(dir string) (summary string, learnings []string) {
	if _, err := os.Stat(filepath.Join(dir, notesPath)); err == nil {
		summary = notesPath
	}
	learnings = []string{}
	_ = fs.WalkDir(os.DirFS(dir), learningsDir, func(file string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.HasPrefix(path.Base(file), ".") {
			learnings = append(learnings, file)
		}
		return nil
	})
	return summary, learnings
}

// cachedBaseline is the last baseline seen, for a check that cannot reach the server.
type cachedBaseline struct {
	// Of names the config's project and the package at the time.
	Of       [2]string       `json:"of"`
	Baseline design.Baseline `json:"baseline"`
}
