package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/browser"
)

var (
	//go:embed peer/package.json
	peerManifest []byte
	//go:embed peer/shots.ts
	shotsScript []byte
)

func newNode() error {
	out, _ := exec.Command("node", "--version").Output()
	var major, minor int
	if _, err := fmt.Sscanf(string(out), "v%d.%d", &major, &minor); err != nil || major < 22 || major == 22 && minor < 12 {
		return errors.New("its peer, Storybook 11, needs Node 22.12 or later on the PATH")
	}
	return nil
}

// storybook is the peer: Storybook's build, then a script that screenshots it in the browser that Offprint uses.
type storybook struct{ dir, chromium string }

// installStorybook puts the peer in the user's cache folder, once for each version of its manifest.
func installStorybook(ctx context.Context) (*storybook, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, err
	}
	s := &storybook{dir: filepath.Join(cache, "offprint-bench", "storybook-"+artifact.DeriveID(string(peerManifest)))}
	if s.chromium, err = browser.Find(); err != nil {
		return nil, err
	}
	if err := errors.Join(
		os.MkdirAll(s.dir, 0o700),
		os.WriteFile(filepath.Join(s.dir, "package.json"), peerManifest, 0o600),
		os.WriteFile(filepath.Join(s.dir, "shots.ts"), shotsScript, 0o600),
	); err != nil {
		return nil, err
	}
	// npm writes this last.
	if _, err := os.Stat(filepath.Join(s.modules(), ".package-lock.json")); err == nil {
		return s, nil
	}
	log.Printf("Installing Storybook in %s", s.dir)
	install := exec.CommandContext(ctx, "npm", "install", "--ignore-scripts", "--no-audit", "--no-fund")
	install.Dir = s.dir
	_, err = output(install)
	return s, err
}

func (s *storybook) modules() string { return filepath.Join(s.dir, "node_modules") }

// storybookDir finds the folder of a repo that holds .storybook.
func storybookDir(repo string) (string, error) {
	for depth := range 3 {
		found, _ := filepath.Glob(filepath.Join(repo, strings.Repeat("*/", depth), ".storybook", "main.*"))
		if len(found) > 0 {
			return filepath.Dir(filepath.Dir(found[0])), nil
		}
	}
	return "", fmt.Errorf("%s has no .storybook folder", repo)
}

// run builds the repo's Storybook with the repo's own copy, and screenshots it. Its own caches stay warm.
func (s *storybook) run(ctx context.Context, repo, scratch string) (shots int, took time.Duration, err error) {
	dir, err := storybookDir(repo)
	if err != nil {
		return 0, 0, err
	}
	out, err := os.MkdirTemp(scratch, "storybook")
	if err != nil {
		return 0, 0, err
	}
	defer os.RemoveAll(out)
	command := filepath.Join(dir, "node_modules", ".bin", "storybook")
	if _, err := os.Stat(command); err != nil {
		command = filepath.Join(repo, "node_modules", ".bin", "storybook")
	}
	built, pictures := filepath.Join(out, "built"), filepath.Join(out, "shots")
	build := exec.CommandContext(ctx, command, "build", "--test", "--quiet", "--disable-telemetry", "--output-dir", built)
	build.Dir, build.Env = dir, append(os.Environ(), "STORYBOOK_DISABLE_TELEMETRY=1", "CI=1")
	capture := exec.CommandContext(ctx, "node", "--experimental-strip-types", "--no-warnings", filepath.Join(s.dir, "shots.ts"), built, pictures, s.chromium)

	start := time.Now()
	for _, cmd := range []*exec.Cmd{build, capture} {
		if _, err := output(cmd); err != nil {
			return 0, 0, err
		}
	}
	took = time.Since(start)
	files, err := os.ReadDir(pictures)
	return len(files), took, err
}
