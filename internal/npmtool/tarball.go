package npmtool

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha512"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// download returns the package's tarball, once it has matched the pinned hash.
// It goes through npm, which knows the user's registry, proxy and certificates.
func (t Tool) download(ctx context.Context, work string) ([]byte, error) {
	npm := exec.CommandContext(ctx, "npm", "pack", t.spec(), //nolint:gosec // the package is pinned in this source
		"--ignore-scripts", "--prefer-offline", "--fetch-retries=0", "--no-update-notifier", "--loglevel=error")
	npm.Dir, npm.WaitDelay = work, time.Second
	npm.Env = slices.DeleteFunc(npm.Environ(), func(v string) bool { return strings.HasPrefix(v, "OFFPRINT_") })
	var stderr bytes.Buffer
	npm.Stderr = &stderr
	stdout, err := npm.Output()
	if err != nil {
		reason, _, _ := strings.Cut(strings.TrimSpace(stderr.String()), "\n")
		return nil, errors.Join(ctx.Err(), fmt.Errorf("npm pack: %w %s", err, reason))
	}
	tarball, err := os.ReadFile(filepath.Join(work, filepath.Base(strings.TrimSpace(string(stdout)))))
	if err != nil {
		return nil, err
	}
	sum := sha512.Sum512(tarball)
	if got := "sha512-" + base64.StdEncoding.EncodeToString(sum[:]); got != t.Integrity {
		return nil, fmt.Errorf("the download has the integrity hash %s, not the pinned %s", got, t.Integrity)
	}
	return tarball, nil
}

// unpack writes a tarball's regular files into dir, without the folder that npm wraps them in.
func unpack(tarball []byte, dir string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	unzipped, err := gzip.NewReader(bytes.NewReader(tarball))
	if err != nil {
		return err
	}
	for archive := tar.NewReader(unzipped); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if header.Typeflag != tar.TypeReg {
			continue
		}
		_, name, _ := strings.Cut(header.Name, "/")
		content, err := io.ReadAll(archive)
		if err != nil {
			return err
		}
		if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
			return err
		}
		if err := root.WriteFile(name, content, 0o644|header.FileInfo().Mode()&0o111); err != nil {
			return err
		}
	}
}
