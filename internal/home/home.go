// Package home lays out the folder that holds one user's credentials,
// remembered versions and local server.
package home

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/offprint-dev/offprint/artifact"
)

// Variable names the home in the environment.
const Variable = "OFFPRINT_HOME"

// Home is the absolute path of a home. It may not exist yet.
type Home string

// Find returns the home that the environment names, or the default one. It touches no disk.
func Find(getenv func(string) string) (Home, error) {
	if dir := getenv(Variable); dir != "" {
		abs, err := filepath.Abs(dir)
		return Home(abs), err
	}
	data := dataFolder(runtime.GOOS, getenv)
	if !filepath.IsAbs(data) {
		return "", artifact.Errorf(artifact.CodeFailed, "cannot find your data folder").
			WithHint("Set %s to a folder for Offprint's data.", Variable)
	}
	return Home(filepath.Join(data, "offprint")), nil
}

func dataFolder(goos string, getenv func(string) string) string {
	switch xdg := getenv("XDG_DATA_HOME"); {
	case goos == "windows":
		return getenv("LOCALAPPDATA")
	case filepath.IsAbs(xdg):
		return xdg
	case goos == "darwin":
		return filepath.Join(getenv("HOME"), "Library", "Application Support")
	}
	return filepath.Join(getenv("HOME"), ".local", "share")
}

// Path returns the path of a file in the home.
func (h Home) Path(name string) string { return filepath.Join(string(h), name) }

// BasesDir holds the version that each local path was last published as, or pulled from.
func (h Home) BasesDir() string { return h.Path("bases") }

// DataDir holds the local server's database and files.
func (h Home) DataDir() string { return h.Path("data") }

// LogFile is where the background server writes.
func (h Home) LogFile() string { return h.Path("server.log") }

// Create makes the home, closed to other users. A folder that already holds
// something keeps its mode, since it may have other uses; what Offprint puts
// in it is private either way.
func (h Home) Create() error {
	entries, err := os.ReadDir(string(h))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = os.MkdirAll(string(h), 0o700)
	case err == nil && len(entries) == 0:
		// A mounted volume may be writable without being ours to change.
		_ = os.Chmod(string(h), 0o700)
	}
	if err != nil {
		return artifact.Errorf(artifact.CodeFailed, "cannot use %s as Offprint's home: %w", h, err).
			WithHint("Set %s to a folder that you can write to.", Variable)
	}
	return nil
}

// Write replaces a file in the home, all at once, readable by its owner alone.
func (h Home) Write(name string, data []byte) error {
	f, err := os.CreateTemp(string(h), name+".*")
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	if err = errors.Join(err, f.Sync(), f.Close()); err == nil {
		err = os.Rename(f.Name(), h.Path(name))
	}
	if err != nil {
		_ = os.Remove(f.Name())
	}
	return err
}
