package assets_test

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/assets"
	"github.com/offprint-dev/offprint/internal/assert"
)

const png = "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR"

func archive(t *testing.T, entry string) string {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	_, err := w.Create(entry)
	assert.OK(t, err)
	assert.OK(t, w.Close())
	return out.String()
}

func TestSniff(t *testing.T) {
	for _, c := range []struct{ name, data, want string }{
		{"notes.txt", png, "image/png"},
		{"photo.png", "only words", "text/plain"},
		{"photo.png", "<!doctype html><script></script>", "text/html"},
		{"page.html", "only words", "text/plain"},
		{"a.svg", "\ufeff<?xml version=\"1.0\"?>\r\n<svg xmlns=\"http://www.w3.org/2000/svg\"/>", "image/svg+xml"},
		{"a", "%PDF-1.7\n", "application/pdf"},
		{"a", "a,b\r\n1,2\r\n3,4\r\n", "text/csv"},
		{"ONE.CSV", "name\nZoë\n", "text/csv"},
		{"a.csv", "\xff\xfea\x00,\x00b\x00", "text/csv"},
		{"a", `{"a": 1}`, "application/json"},
		{"a.md", "<div>Hello</div>\n\n# Title", "text/markdown"},
		{"a.css", "a { color: red }", "text/css"},
		{"a", "wOF2\x00\x01\x00\x00", "font/woff2"},
		{"a", "fLaC\x00\x00\x00\x22", "audio/flac"},
		{"a", "\x00\x00\x00\x18ftypmp42\x00\x00\x00\x00mp42isom", "video/mp4"},
		{"a", archive(t, "a.txt"), "application/zip"},
		{"a.zip", archive(t, "META-INF/MANIFEST.MF"), ""},
		{"a.png", "\x7fELF\x02\x01\x01" + strings.Repeat("\x00", 60), ""},
		{"a.png", "MZ\x90\x00\x03\x00", ""},
		{"a.png", "\xcf\xfa\xed\xfe\x07\x00\x00\x01", ""},
		{"a.txt", "#!/bin/sh\necho hello\n", ""},
		{"RUN.BAT", "echo hello", ""},
		{"a.png", "\x01\x02\x00\x03", ""},
	} {
		got, err := assets.Sniff(c.name, []byte(c.data))
		if got != c.want || c.want == "" && !artifact.Is(err, artifact.CodeInvalid) {
			t.Errorf("%s holding %.20q: %q, %v; want %q", c.name, c.data, got, err, c.want)
		}
	}
}

func TestLimitsAreInclusive(t *testing.T) {
	assert.OK(t, assets.CheckSize("a", assets.MaxSize))
	assert.OK(t, assets.CheckRoom(assets.MaxCount-1, assets.MaxBytes-5, 5))
	for i, err := range []error{assets.CheckSize("a", assets.MaxSize+1), assets.CheckRoom(assets.MaxCount, 0, 1), assets.CheckRoom(1, assets.MaxBytes-5, 6)} {
		if !artifact.Is(err, artifact.CodeLimit) {
			t.Errorf("case %d: %v", i, err)
		}
	}
}

func TestSafeName(t *testing.T) {
	for name, want := range map[string]string{
		"../../.bashrc": "bashrc", `C:\tmp\a.png`: "a.png", "..": "asset", "-rf": "rf", "con.txt": "_con.txt", "COM1": "_COM1",
		"a\u202egnp.txt": "a_gnp.txt", "a\x1b[2J\x00.txt": "a_[2J_.txt", "cafe\u0301 50%.png": "café 50%.png",
		strings.Repeat("é", 300) + ".png": strings.Repeat("é", 98) + ".png",
	} {
		if got := assets.SafeName(name); got != want {
			t.Errorf("%q gives %q, not %q", name, got, want)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		name := assets.SafeName(strings.Repeat(rapid.String().Draw(t, "text"), rapid.IntRange(1, 30).Draw(t, "times")))
		if artifact.CheckPath("in/"+name) != nil || strings.Contains(name, "/") || name[0] == '.' || !utf8.ValidString(name) || assets.SafeName(name) != name {
			t.Fatalf("%q is not safe", name)
		}
	})
}

func save(dir, name, data string) (string, error) {
	return assets.Save(dir, artifact.File{Path: name, Size: int64(len(data)), Digest: artifact.Sum([]byte(data))}, strings.NewReader(data))
}

func TestSaveWritesNothingUnverified(t *testing.T) {
	dir := t.TempDir()
	f := artifact.File{Path: "a.txt", Size: 5, Digest: artifact.Sum([]byte("right"))}
	for _, data := range []string{"wrong", "righ", "right!"} {
		if _, err := assets.Save(dir, f, strings.NewReader(data)); !artifact.Is(err, artifact.CodeCorrupt) {
			t.Errorf("%q: %v", data, err)
		}
	}
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("left %v", left)
	}
}

func TestSavesThatRaceKeepEveryFile(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	paths := make([]string, 12)
	var group sync.WaitGroup
	for i := range paths {
		group.Go(func() {
			var err error
			if paths[i], err = save(dir, "../a.txt", strings.Repeat("x", i+1)); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	for i, path := range paths {
		if data, _ := os.ReadFile(path); len(data) != i+1 || filepath.Dir(path) != dir {
			t.Errorf("save %d is at %q, which holds %q", i, path, data)
		}
	}
	if left, _ := os.ReadDir(dir); len(left) != len(paths) {
		t.Errorf("the folder holds %v", left)
	}
}

func TestSaveFollowsNoSymlink(t *testing.T) {
	dir, outside := t.TempDir(), t.TempDir()
	assert.OK(t, os.Symlink(filepath.Join(outside, "made"), filepath.Join(dir, "a.txt")))
	assert.OK(t, os.Symlink("inside", filepath.Join(dir, "a-2.txt")))
	path, err := save(dir, "a.txt", "text")
	assert.OK(t, err)
	link, err := os.Lstat(filepath.Join(dir, "a.txt"))
	assert.OK(t, err)
	if made, _ := os.ReadDir(outside); len(made) > 0 || path != filepath.Join(dir, "a-3.txt") || link.Mode()&fs.ModeSymlink == 0 {
		t.Errorf("saved at %q, and outside made %v", path, made)
	}
}
