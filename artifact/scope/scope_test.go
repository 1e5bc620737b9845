package scope_test

import (
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/artifact/pin"
	"github.com/offprint-dev/offprint/artifact/scope"
	"github.com/offprint-dev/offprint/internal/assert"
)

const key = "-----BEGIN PRIVATE KEY-----\nMARKER\n-----END PRIVATE KEY-----\n"

// tree makes the files, and the symlinks written as "-> TARGET", and returns the scope of the folder work.
func tree(t *testing.T, files map[string]string) (s *scope.Scope, top string) {
	top, err := filepath.EvalSymlinks(t.TempDir())
	assert.OK(t, err)
	assert.OK(t, os.Mkdir(filepath.Join(top, "work"), 0o700))
	for name, text := range files {
		file := filepath.Join(top, name)
		assert.OK(t, os.MkdirAll(filepath.Dir(file), 0o700))
		if target, ok := strings.CutPrefix(text, "-> "); ok {
			assert.OK(t, os.Symlink(target, file))
		} else {
			assert.OK(t, os.WriteFile(file, []byte(text), 0o600))
		}
	}
	return &scope.Scope{Roots: []string{filepath.Join(top, "work")}}, top
}

func refuses(t *testing.T, s *scope.Scope, why string, paths ...string) {
	t.Helper()
	for _, path := range paths {
		err := s.Check(path)
		if !artifact.Is(err, artifact.CodeUnsafePath) || !strings.Contains(err.Error(), why) || strings.Contains(err.Error(), "MARKER") {
			t.Errorf("%q: got %v, want a refusal for %q", path, err, why)
		}
	}
}

func allows(t *testing.T, s *scope.Scope, paths ...string) {
	t.Helper()
	for _, path := range paths {
		if err := s.Check(path); err != nil {
			t.Errorf("%q: %v", path, err)
		}
	}
}

func TestLinksAndBounds(t *testing.T) {
	s, top := tree(t, map[string]string{
		"out/a": "x", "work/a": "x", "work/.env": "x", "work/state/token": "x", "alias": "-> work", "home": "-> work/state",
		"work/in": "-> a", "work/file": "-> ../out/a", "work/dir": "-> ../out", "work/dangling": "-> ../out/new",
		"work/notes": "-> .env", "work/loop": "-> loop", "work/share": "-> //files.invalid/share",
	})
	s.Private = []string{filepath.Join(top, "home")}
	allows(t, s, ".", "a", "in", "new/folder/file", "stately", filepath.Join(top, "alias/a"), "a:b.md")
	refuses(t, s, "outside", "..", "../out/a", "../out/none", "../workshop", "file", "dir/a", "dir/new", "dangling")
	refuses(t, s, "symlink", "notes", "loop")
	refuses(t, s, "own data", "state", "state/token", "STATE/token")
	refuses(t, s, "network", "share/a", "//files.invalid/a", `\\files.invalid\a`, `\\?\C:\a`, `\\.\pipe\a`, "smb://files.invalid/a", "file:/a")
	s.Roots = append(s.Roots, filepath.Join(top, "out"))
	allows(t, s, "file", "../out/a")
	allows(t, nil, "../anything/.env")
}

func TestDenyRules(t *testing.T) {
	s, top := tree(t, nil)
	refuses(t, s, "credentials", ".env", "a/b/.ENV.local", "prod.env", ".env~", ".env.", ".env::$DATA", ".ｅｎｖ", ".g\u200cit/config",
		"a/.Git/HEAD", ".ssh/config", ".ſſh/x", "a/.aws/credentials", ".npmrc", ".netrc", "tls.\u212aEY", "id_ed25519", ".docker/config.json")
	allows(t, s, "environment.md", "keys.html", ".github/logo.png", ".gitignore", ".storybook/main.ts", "id_rsa.md", ".docker/Dockerfile")
	s.Deny = []string{"*.CSV", "docs/privé/", "/top.md", filepath.Join(top, "work/abs")}
	assert.OK(t, scope.CheckDeny(s.Deny))
	refuses(t, s, "deny rule", "a/b.csv", "docs/prive\u0301/a/b.md", "top.md", "abs/a.md")
	allows(t, s, "a/docs/privé/b.md", "a/top.md", "a.csv.md")
	s.Deny = []string{"[a"}
	refuses(t, s, "deny rule", "b")
	if scope.CheckDeny(s.Deny) == nil {
		t.Error("a malformed glob was accepted")
	}
}

func TestKeysUnderOtherNames(t *testing.T) {
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(key)) {
		wide = append(wide, byte(unit), 0)
	}
	s, _ := tree(t, map[string]string{
		"work/a.txt": key, "work/a.md": "\ufeff" + key, "work/wide.txt": string(wide), "work/bundle.crt": "Bag Attributes\r\n" + key,
		"work/guide.md": "# Keys\n\n" + key,
	})
	refuses(t, s, "private key", "a.txt", "a.md", "wide.txt", "bundle.crt")
	allows(t, s, "guide.md")
}

func TestHardLinks(t *testing.T) {
	s, top := tree(t, map[string]string{"store": "x", "work/node_modules/p/.env": "x", "work/node_modules/own": "-> ../a.js"})
	for _, name := range []string{"a.js", "node_modules/p/index.js"} {
		assert.OK(t, os.Link(filepath.Join(top, "store"), filepath.Join(top, "work", name)))
	}
	build := s.WithPackages()
	refuses(t, s, "hard link", "a.js", "node_modules/p/index.js")
	allows(t, build, "node_modules/p/index.js")
	refuses(t, build, "hard link", "a.js", "node_modules/own")
	refuses(t, build, "credentials", "node_modules/p/.env")
}

// In random mazes of symlinks, Path has to agree with the system on where a path leads.
func TestPathAgreesWithTheSystem(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 6))
	names := []string{"a", "b", "l", "m", "f", ".env", "..", "..", "work", "out"}
	anyPath := func() string {
		parts := make([]string, 1+random.IntN(3))
		for i := range parts {
			parts[i] = names[random.IntN(len(names))]
		}
		return strings.Join(parts, "/")
	}
	var allowed, refused int
	for range 25 {
		files := map[string]string{}
		for _, folder := range []string{"work/", "work/a/", "work/a/b/", "out/", "out/a/"} {
			files[folder+"f"], files[folder+".env"], files[folder+"l"], files[folder+"m"] = "x", "x", "-> "+anyPath(), "-> "+anyPath()
		}
		s, _ := tree(t, files)
		for range 150 {
			path := filepath.Join(s.Roots[0], anyPath())
			want, err := filepath.EvalSymlinks(path)
			if err != nil {
				continue
			}
			_, inside := pin.Under(s.Roots[0], want)
			open := inside && filepath.Base(want) != ".env"
			switch got, err := s.Path(path); {
			case open && err == nil && got == want:
				allowed++
			case !open && artifact.Is(err, artifact.CodeUnsafePath) && (!inside || errors.Is(err, scope.ErrDenied)):
				refused++
			default:
				t.Fatalf("%q leads to %q, but Path gave %q, %v", path, want, got, err)
			}
		}
	}
	if allowed < 100 || refused < 100 {
		t.Fatalf("only %d paths were allowed and %d refused", allowed, refused)
	}
}
