//go:build unix

package assets_test

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/assets"
	"github.com/offprint-dev/offprint/internal/assert"
)

func TestSourcesThatAreRefused(t *testing.T) {
	outside := filepath.Join(t.TempDir(), "outside.txt")
	t.Chdir(t.TempDir())
	assert.OK(t, os.Mkdir("home", 0o700))
	for name, text := range map[string]string{
		outside: "text", "id_rsa": "text", ".env.local": "A=1", "home/token": "text", "empty.txt": "", "big.txt": "", "fine.txt": "text",
		"notes.txt": "-----BEGIN OPENSSH PRIVATE KEY-----\n",
	} {
		assert.OK(t, os.WriteFile(name, []byte(text), 0o600))
	}
	assert.OK(t, os.Truncate("big.txt", assets.MaxSize+1))
	assert.OK(t, syscall.Mkfifo("pipe", 0o600))
	for link, target := range map[string]string{"out.txt": outside, "key.txt": "id_rsa", "link.txt": "fine.txt"} {
		assert.OK(t, os.Symlink(target, link))
	}
	for path, want := range map[string]artifact.Code{
		"fine.txt": "", "link.txt": "", outside: "",
		"pipe": artifact.CodeInvalid, os.DevNull: artifact.CodeInvalid, "home": artifact.CodeInvalid, "empty.txt": artifact.CodeInvalid,
		"id_rsa": artifact.CodeUnsafePath, ".env.local": artifact.CodeUnsafePath, "notes.txt": artifact.CodeUnsafePath,
		"key.txt": artifact.CodeUnsafePath, "out.txt": artifact.CodeUnsafePath, "home/token": artifact.CodeUnsafePath,
		"big.txt": artifact.CodeLimit, "missing": artifact.CodeNotFound, "missing/file": artifact.CodeNotFound,
	} {
		s, err := assets.Open(path, "home")
		if err == nil {
			_, err = s.Read()
			assert.OK(t, s.Close())
		}
		if want == "" && err != nil || want != "" && !artifact.Is(err, want) {
			t.Errorf("%s: %v; want %q", path, err, want)
		}
	}
}

func TestASourceThatIsSwappedIsNotRead(t *testing.T) {
	t.Chdir(t.TempDir())
	assert.OK(t, os.WriteFile("a.txt", []byte("one"), 0o600))
	assert.OK(t, os.WriteFile("b.txt", []byte("two"), 0o600))
	s, err := assets.Open("a.txt")
	assert.OK(t, err)
	defer s.Close()
	assert.OK(t, os.Rename("b.txt", "a.txt"))
	if data, err := s.Read(); !artifact.Is(err, artifact.CodeFileChanged) {
		t.Errorf("read %q, %v", data, err)
	}
}
