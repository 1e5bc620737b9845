// Package override runs the scripts with which a repo replaces a step of design sync.
package override

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/design/nodejs"
)

// The steps that a script can replace.
const (
	Discover = "discover"
	Props    = "props"
)

const (
	folder  = ".design-sync/overrides/"
	timeout = 10 * time.Minute
	// stderrTail is how much of a failed script's complaint is shown.
	stderrTail = 2000
)

// Path is a script's, from the folder that holds .design-sync.
func Path(name string) string { return folder + name + ".mjs" }

// Check fails unless the scripts under dir are exactly those declared, so that no code runs, or is ignored, unawares.
func Check(dir string, declared []string) error {
	for _, name := range declared {
		if name != Discover && name != Props {
			return artifact.Errorf(artifact.CodeInvalid, "config.json declares the override %q, which is not a step", name).
				WithHint("An override replaces %q or %q.", Discover, Props)
		}
		if info, err := os.Stat(filepath.Join(dir, Path(name))); err != nil || info.IsDir() {
			return artifact.Errorf(artifact.CodeInvalid, "config.json declares the override %q, but %s is missing", name, Path(name)).
				WithHint(`Write that script, or take %q out of "overrides".`, name)
		}
	}
	entries, err := os.ReadDir(filepath.Join(dir, folder))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, entry := range entries {
		name, isScript := strings.CutSuffix(entry.Name(), ".mjs")
		if !isScript || strings.HasPrefix(name, ".") || slices.Contains(declared, name) {
			continue
		}
		err := artifact.Errorf(artifact.CodeInvalid, "the override %s is not declared in config.json", Path(name))
		if name != Discover && name != Props {
			return err.WithHint("An override is named %s.mjs or %s.mjs. Move code that they share into a sub-folder.", Discover, Props)
		}
		return err.WithHint(`Add %q to "overrides" in .design-sync/config.json, or delete the script.`, name)
	}
	return nil
}

// Run runs a script in dir with in as JSON on its standard input, and decodes its standard output into out.
func Run(ctx context.Context, dir, name string, in, out any) error {
	input, err := json.Marshal(in)
	if err != nil {
		return err
	}
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	cmd, err := nodejs.Command(limited, dir, filepath.FromSlash(Path(name)))
	if err != nil {
		return err
	}
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &stderr
	output, err := cmd.Output()
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case limited.Err() != nil:
		return artifact.Errorf(artifact.CodeFailed, "the override %s did not end within %v", Path(name), timeout).
			WithHint("It must exit once it has written its answer.")
	case err != nil:
		said := bytes.TrimSpace(stderr.Bytes())
		return artifact.Errorf(artifact.CodeFailed, "the override %s failed (%w): %s", Path(name), err, said[max(0, len(said)-stderrTail):]).
			WithHint(`Fix the script, or take %q out of "overrides" and delete it.`, name)
	}
	if err := decode(output, out); err != nil {
		return artifact.Errorf(artifact.CodeInvalid, "the override %s did not write the %s step's JSON: %w", Path(name), name, err).
			WithHint("Write one JSON object to standard output, and any messages to standard error.")
	}
	return nil
}

func decode(output []byte, out any) error {
	output = bytes.TrimSpace(output)
	if len(output) == 0 || string(output) == "null" {
		return errors.New("its output is empty")
	}
	decoder := json.NewDecoder(bytes.NewReader(output))
	decoder.DisallowUnknownFields() // a misspelt key would silently lose its value
	if err := decoder.Decode(out); err != nil {
		return err
	}
	if decoder.InputOffset() < int64(len(output)) {
		return errors.New("more follows the first value")
	}
	return nil
}
