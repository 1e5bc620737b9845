//go:build unix

package main

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/npmtool"
	"github.com/offprint-dev/offprint/internal/testbin"
)

const (
	root = "../.."
	// findTools makes the test binary a stand-in for an installed command.
	findTools = "RELEASE_TEST_FIND_TOOLS"
)

func TestMain(m *testing.M) {
	if os.Getenv(findTools) == "" {
		os.Exit(m.Run())
	}
	for _, tool := range npmtool.All("linux", "amd64") {
		dir, _ := tool.Installed()
		fmt.Println(dir)
	}
}

func put(t *testing.T, path, content string, mode fs.FileMode) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), mode); err != nil {
		t.Fatal(err)
	}
}

func run(t *testing.T, program string, args ...string) string {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), program, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", program, err, out)
	}
	return string(out)
}

// packed makes a release for one target under a strict umask, with small stand-ins for the commands and npm tools.
func packed(t *testing.T, platform, formats string) (*release, payload) {
	t.Helper()
	defer syscall.Umask(syscall.Umask(0o077))
	// Go's own folders stay where they are when the user's move.
	for _, name := range []string{"GOCACHE", "GOMODCACHE", "GOENV"} {
		t.Setenv(name, strings.TrimSpace(run(t, "go", "env", name)))
	}
	home := t.TempDir()
	if runtime.GOOS == "darwin" {
		t.Setenv("HOME", home)
	}
	t.Setenv("XDG_CACHE_HOME", home)
	r := assert.Must(parse(t.Context(), root, []string{"--version=v1.2.3-rc.1", "--target", platform, "--format", formats, "--out", t.TempDir()}))
	target := r.targets[0]
	for _, tool := range npmtool.All(target.os, target.arch) {
		dir := filepath.Join(assert.Must(os.UserCacheDir()), "offprint", tool.Folder())
		for name, mode := range map[string]fs.FileMode{"package.json": 0o600, "LICENSE": 0o600, "require.js": 0o600, "lib/a.js.map": 0o600, "unpacked/a.js": 0o600, "lib/tsc": 0o700} {
			put(t, filepath.Join(dir, name), name, mode)
		}
	}
	p := assert.Must(r.companions(t.Context(), target))
	put(t, filepath.Join(home, "bin/publisher"), "command", 0o700)
	p.program = append(p.program, assert.Must(tree(filepath.Join(home, "bin")))...)
	if err := r.pack(t.Context(), target, p); err != nil {
		t.Fatal(err)
	}
	return r, p
}

func TestArchiveIsWholeAndRepeatable(t *testing.T) {
	r, p := packed(t, "darwin/arm64", "archive")
	const name = "offprint_1.2.3-rc.1_darwin_arm64"
	archive, dir := filepath.Join(r.out, name+".tar.gz"), t.TempDir()
	run(t, "tar", "-xpzf", archive, "-C", dir)
	var listing string
	for _, f := range assert.Must(tree(filepath.Join(dir, name))) {
		listing += fmt.Sprintf("%o %s\n", assert.Must(os.Stat(f.source)).Mode(), f.name)
	}
	testbin.Contains(t, listing, "755 publisher\n", "644 LICENSE\n", "644 docs/commands.md\n", "755 tools/typescript-darwin-arm64-",
		"644 licenses/npm/mermaid/LICENSE\n", "644 licenses/go/std/LICENSE\n", "644 licenses/go/modernc.org/sqlite/LICENSE\n",
		"644 licenses/npm/requirejs/require.js\n", "644 licenses/go/github.com/evanw/esbuild/internal/xxhash/LICENSE.txt\n")
	if strings.Contains(listing, ".map") || strings.Contains(listing, "unpacked") || strings.Contains(listing, "testscript") {
		t.Errorf("the archive holds what no command uses:\n%s", listing)
	}

	first := assert.Must(os.ReadFile(archive))
	if err := r.pack(t.Context(), r.targets[0], p); err != nil || !bytes.Equal(first, assert.Must(os.ReadFile(archive))) {
		t.Errorf("a second run gave other bytes: %v", err)
	}
	put(t, filepath.Join(r.out, "offprint_1.2.2_darwin_arm64.tar.gz"), "an earlier release", 0o600)
	if err := r.writeChecksums(); err != nil {
		t.Fatal(err)
	}
	want := fmt.Sprintf("%x  %s.tar.gz\n", sha256.Sum256(first), name)
	if got := assert.Must(os.ReadFile(filepath.Join(r.out, "SHA256SUMS"))); string(got) != want {
		t.Errorf("the checksums are %q, want %q", got, want)
	}
}

func TestWindowsGetsAZipAndItsOwnCompiler(t *testing.T) {
	r, _ := packed(t, "windows/amd64", "archive,deb")
	const name = "offprint_1.2.3-rc.1_windows_amd64"
	if made := assert.Must(os.ReadDir(r.out)); len(made) != 1 {
		t.Errorf("made %v", made)
	}
	archive := assert.Must(zip.OpenReader(filepath.Join(r.out, name+".zip")))
	defer archive.Close()
	compiler := name + "/tools/typescript-win32-x64-" + npmtool.TypeScript().Version + "/lib/tsc"
	if got, err := fs.ReadFile(archive, compiler); string(got) != "lib/tsc" {
		t.Errorf("got %q, %v", got, err)
	}
	// Only the Windows build links this module.
	if _, err := fs.Stat(archive, name+"/licenses/go/github.com/danieljoos/wincred/LICENSE"); err != nil {
		t.Error(err)
	}
}

func TestDebInstallsForEveryUser(t *testing.T) {
	if _, err := exec.LookPath("dpkg-deb"); err != nil {
		t.Skip("dpkg-deb is not installed")
	}
	r, _ := packed(t, "linux/amd64", "deb")
	deb := filepath.Join(r.out, "offprint_1.2.3-rc.1_linux_amd64.deb")
	testbin.Contains(t, run(t, "dpkg-deb", "--field", deb), "Version: 1.2.3~rc.1\n", "Architecture: amd64\n")
	listing := run(t, "dpkg-deb", "--contents", deb)
	testbin.Contains(t, listing, "./usr/lib/systemd/system/offprint.service\n", "./usr/share/doc/offprint/copyright\n", "./etc/offprint/offprint.env\n")
	for line := range strings.Lines(listing) {
		fields := strings.Fields(line)
		mode, owner, name := fields[0], fields[1], fields[5]
		if owner != "root/root" || (mode[7] == 'r') == strings.HasSuffix(name, ".env") || mode[3] == 'x' && mode[9] != 'x' {
			t.Errorf("wrong owner or mode: %s", line)
		}
	}

	dir := assert.Must(filepath.EvalSymlinks(t.TempDir()))
	run(t, "dpkg-deb", "--extract", deb, dir)
	run(t, "cp", assert.Must(os.Executable()), filepath.Join(dir, "usr/lib/offprint/publisher"))
	t.Setenv(findTools, "1")
	found := run(t, filepath.Join(dir, "usr/bin/publisher"))
	for _, tool := range npmtool.All("linux", "amd64") {
		testbin.Contains(t, found, filepath.Join(dir, "usr/lib/offprint", tool.Folder())+"\n")
	}
}

func TestRefusesBeforeBuilding(t *testing.T) {
	for args, reason := range map[string]string{
		"--target linux/386":                 `no target "linux/386"`,
		"--format rpm":                       `no format "rpm"`,
		"--format deb --target darwin/arm64": "takes a linux target",
		"--format archive --version ../1":    "is not a version",
		"1.2.3":                              "unexpected argument",
	} {
		_, err := parse(t.Context(), root, strings.Fields(args))
		testbin.Contains(t, fmt.Sprint(err), reason)
	}
}

func TestRefusesCodeWithNoLicence(t *testing.T) {
	dir := t.TempDir()
	put(t, filepath.Join(dir, "license.go"), "package license", 0o600)
	_, err := requireLicences("example.com/m", dir)
	testbin.Contains(t, fmt.Sprint(err), "example.com/m has no licence")
}
