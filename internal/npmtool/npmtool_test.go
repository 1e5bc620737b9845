package npmtool_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha512"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/offprint-dev/offprint/internal/npmtool"
)

// localTool makes a package that the real npm finds with no registry, and an empty cache for it.
func localTool(t *testing.T, file string) npmtool.Tool {
	t.Helper()
	home := t.TempDir()
	for _, name := range []string{"HOME", "XDG_CACHE_HOME", "LocalAppData", "npm_config_cache"} {
		t.Setenv(name, home)
	}
	t.Setenv("npm_config_offline", "true")
	var tarball bytes.Buffer
	zipped := gzip.NewWriter(&tarball)
	archive := tar.NewWriter(zipped)
	for name, content := range map[string]string{"package.json": `{"name": "sample", "version": "1.0.0"}`, file: "content"} {
		err := archive.WriteHeader(&tar.Header{Name: "package/" + name, Mode: 0o644, Size: int64(len(content))})
		if _, writeErr := archive.Write([]byte(content)); err != nil || writeErr != nil {
			t.Fatal(err, writeErr)
		}
	}
	path := filepath.Join(home, "sample.tgz")
	if err := errors.Join(archive.Close(), zipped.Close(), os.WriteFile(path, tarball.Bytes(), 0o600)); err != nil {
		t.Fatal(err)
	}
	sum := sha512.Sum512(tarball.Bytes())
	return npmtool.Tool{Name: "sample", Package: "sample", Version: "file:" + path, Integrity: "sha512-" + base64.StdEncoding.EncodeToString(sum[:])}
}

func TestFetchesOnceForAllCallers(t *testing.T) {
	tool := localTool(t, "dist/a.js")
	read := func() {
		dir, err := tool.Dir(t.Context())
		if got, _ := os.ReadFile(filepath.Join(dir, "dist", "a.js")); err != nil || string(got) != "content" {
			t.Errorf("got %q, %v", got, err)
		}
	}
	var callers sync.WaitGroup
	for range 4 {
		callers.Go(read)
	}
	callers.Wait()
	t.Setenv("PATH", "")
	read()
}

func refused(t *testing.T, tool npmtool.Tool, reason string) {
	t.Helper()
	if _, err := tool.Dir(t.Context()); !strings.Contains(fmt.Sprint(err), reason) {
		t.Errorf("got %v, want %q", err, reason)
	}
	if dir, ok := tool.Installed(); ok {
		t.Errorf("installed in %s", dir)
	}
}

func TestRefusesAnotherHash(t *testing.T) {
	tool := localTool(t, "a.js")
	tool.Integrity = npmtool.Mermaid().Integrity
	refused(t, tool, "not the pinned")
}

func TestRefusesAPathOutOfThePackage(t *testing.T) {
	refused(t, localTool(t, "../a.js"), "escapes")
}

func TestSaysThatNpmIsMissing(t *testing.T) {
	tool := localTool(t, "a.js")
	t.Setenv("PATH", "")
	refused(t, tool, `"npm": executable file not found`)
}
