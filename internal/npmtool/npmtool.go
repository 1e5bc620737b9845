// Package npmtool finds the pinned npm packages that Offprint uses, and fetches each at first need.
package npmtool

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/offprint-dev/offprint/artifact"
)

// Tool is one version of an npm package.
type Tool struct {
	Name      string // what Offprint calls it, in folders and URLs
	Package   string
	Version   string
	Integrity string // of the tarball, as npm states it
}

// Mermaid draws diagrams.
func Mermaid() Tool {
	return Tool{"mermaid", "mermaid", "12.4.1",
		"sha512-8uCLCSeow+N6CrNzAB54lbNFipC1DOPXZeOTeSlfvJaNUohg0A9eebmJNxs4Ik/OyEDqmF2thvyCzkwkmNnTtg=="}
}

// Highlight colours code.
func Highlight() Tool {
	return Tool{"highlight", "@highlightjs/cdn-assets", "11.13.0",
		"sha512-MLjGCvvXhQmBPuCFA0UWl7FGwL8mAsHASG6XJ2PdEq2ZGy/bVwEZRejnUIWzvfbtxUFR0ULNYU0jaw6pHjYJPg=="}
}

// MathJax typesets the maths of pages that ask for its second major version, as notebooks do.
func MathJax() Tool {
	return Tool{"mathjax", "mathjax", "2.7.9",
		"sha512-NOGEDTIM9+MrsqnjPEjVGNx4q0GQxqm61yQwSK+/5S59i26wId5IC5gNu9/bu8+CCVl5p9G2IHcAl/wJa+5+BQ=="}
}

// RequireJS loads the modules of a notebook's interactive outputs.
func RequireJS() Tool {
	return Tool{"requirejs", "requirejs", "2.3.8",
		"sha512-7/cTSLOdYkNBNJcDMWf+luFvMriVm7eYxp4BcFCsAX0wF421Vyce5SXP17c+Jd5otXKGNehIonFlyQXSowL6Mw=="}
}

// ForPages returns the libraries that pages may load.
func ForPages() []Tool { return []Tool{Mermaid(), Highlight(), MathJax(), RequireJS()} }

// All returns every tool that Offprint uses on a platform.
func All(goos, goarch string) []Tool {
	return append(ForPages(), typeScriptFor(goos, goarch))
}

// fetchTimeout bounds a download, with the wait for another process's.
const fetchTimeout = 2 * time.Minute

func (t Tool) spec() string { return t.Package + "@" + t.Version }

// Folder is the tool's place under the binary's folder or the cache.
func (t Tool) Folder() string { return filepath.Join("tools", t.Name+"-"+t.Version) }

// Installed returns the folder of the unpacked package, if it is beside the binary or in the user's cache.
func (t Tool) Installed() (string, bool) {
	for _, locate := range []func() (string, error){binaryDir, cacheDir} {
		base, err := locate()
		if dir := filepath.Join(base, t.Folder()); err == nil && isUnpacked(dir) {
			return dir, true
		}
	}
	return "", false
}

// Dir returns the folder of the unpacked package, which it fetches into the user's cache if need be.
func (t Tool) Dir(ctx context.Context) (string, error) {
	if dir, ok := t.Installed(); ok {
		return dir, nil
	}
	dir, err := t.install(ctx)
	if err != nil {
		return "", artifact.Errorf(artifact.CodeFailed, "%s is not installed and could not be fetched: %w", t.spec(), err).
			WithHint("Install npm and check that `npm pack %s` works, or unpack that package into %s beside the binary.", t.spec(), t.Folder())
	}
	return dir, nil
}

func (t Tool) install(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	cache, err := cacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, t.Folder())
	if err := os.MkdirAll(filepath.Dir(dir), 0o750); err != nil {
		return "", err
	}
	lock := flock.New(dir + ".lock")
	if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		return "", fmt.Errorf("waiting for another download: %w", err)
	}
	defer lock.Close()
	if isUnpacked(dir) {
		return dir, nil
	}

	// The package appears by one rename, so nobody sees a part of it.
	work := dir + ".partial"
	for _, leftover := range []string{work, dir} {
		if err := os.RemoveAll(leftover); err != nil {
			return "", err
		}
	}
	unpacked := filepath.Join(work, "package")
	if err := os.MkdirAll(unpacked, 0o750); err != nil {
		return "", err
	}
	defer os.RemoveAll(work)
	tarball, err := t.download(ctx, work)
	if err != nil {
		return "", err
	}
	if err := unpack(tarball, unpacked); err != nil {
		return "", err
	}
	return dir, os.Rename(unpacked, dir)
}

func isUnpacked(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, "package.json"))
	return err == nil
}

func binaryDir() (string, error) {
	binary, err := os.Executable()
	if err == nil {
		binary, err = filepath.EvalSymlinks(binary)
	}
	return filepath.Dir(binary), err
}

func cacheDir() (string, error) {
	cache, err := os.UserCacheDir()
	return filepath.Join(cache, "offprint"), err
}
