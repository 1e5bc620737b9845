// Package testbin builds the real commands and runs them as a user would, each
// test in a home and a working folder of its own.
package testbin

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
)

const commands = "github.com/offprint-dev/offprint/cmd/..."

// Binaries is a folder that holds both commands.
type Binaries string

// Build compiles both commands into dir. The working folder must be inside the module.
func Build(ctx context.Context, dir string) (Binaries, error) {
	// Stamping the commit would link them again after every change to the work tree.
	cmd := exec.CommandContext(ctx, "go", "build", "-buildvcs=false", "-o", dir+string(filepath.Separator), commands)
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("go build: %w\n%s", err, out)
	}
	return Binaries(dir), nil
}

// Path returns the path of one command.
func (b Binaries) Path(name string) string {
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	return filepath.Join(string(b), name)
}
