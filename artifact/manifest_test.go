package artifact_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/offprint-dev/offprint/artifact"
)

func file(path string, size int64) artifact.File {
	f := artifact.File{Path: path, Size: size, Type: artifact.TypeByName(path), Digest: artifact.Sum([]byte(path))}
	if f.Type == "" {
		f.Type = artifact.TypeBinary
	}
	return f
}

func check(files ...artifact.File) error {
	m := artifact.Manifest{Entry: "index.html", Title: "T", Files: files}
	if len(files) == 0 || files[0].Path != m.Entry {
		m.Files = append(m.Files, file(m.Entry, 1))
	}
	m.Sort()
	return m.Check(artifact.KindPage)
}

func TestLimitsPassExactlyAndRefuseOneOver(t *testing.T) {
	const mib = artifact.MiB
	for mentions, files := range map[string]func(over int64) []artifact.File{
		`"index.html" is 16 MiB (16777217 bytes)`: func(over int64) []artifact.File { return []artifact.File{file("index.html", 16*mib+over)} },
		"text file is 16 MiB":                     func(over int64) []artifact.File { return []artifact.File{file("a.css", 16*mib+over)} },
		"binary file is 15 MiB":                   func(over int64) []artifact.File { return []artifact.File{file("a.png", 15*mib+over)} },
		`64 MiB (67108864 bytes) (most is in "big/": 48 MiB`: func(over int64) []artifact.File {
			return []artifact.File{file("big/a.js", 16*mib), file("big/b.js", 16*mib), file("big/c.js", 16*mib), file("d.js", 16*mib), file("e", over)}
		},
		`256 supporting files; the limit is 255 (most are in "img/": 256`: func(over int64) (files []artifact.File) {
			for i := range 255 + over {
				files = append(files, file(fmt.Sprint("img/", i), 1))
			}
			return files
		},
	} {
		if err := check(files(0)...); err != nil {
			t.Errorf("at the limit: %v", err)
		}
		if err := check(files(1)...); !artifact.Is(err, artifact.CodeLimit) || !strings.Contains(err.Error(), mentions) {
			t.Errorf("one over gave %v, want a mention of %s", err, mentions)
		}
	}
}

func TestUnsafePaths(t *testing.T) {
	for _, paths := range [][]string{
		{""}, {"."}, {"../a"}, {"a/../../b"}, {"/etc/passwd"}, {"a//b"}, {"a/"}, {`..\a`}, {"a\x00"}, {"a\nb"}, {"\xff"},
		{".git/config"}, {"a/.GiT/x"}, {".git"}, {".git./x"}, {".git /x"}, {"GIT~1/x"}, {".g\u200cit/x"}, {".git::$INDEX_ALLOCATION/x"},
		{"_offprint/runtime.js"}, {"_OffPrint"}, {strings.Repeat("a", 256)},
		{"a", "a"}, {"a", "a/b"}, {"caf\u00e9.png", "cafe\u0301.png"}, {"caf\u00e9", "cafe\u0301/x"},
	} {
		var files []artifact.File
		for _, path := range paths {
			files = append(files, file(path, 1))
		}
		if err := check(files...); !artifact.Is(err, artifact.CodeUnsafePath) {
			t.Errorf("%q gave %v", paths, err)
		}
	}
	if err := check(file("50%-0.txt", 1), file("a b/.gitignore", 0), file("a/_offprint", 1), file("git", 1)); err != nil {
		t.Error(err)
	}
}

func TestAcceptedPathsStayInside(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		parts := rapid.SliceOfN(rapid.SampledFrom([]string{"a", ".", "..", "/", "/", `\`, ".git", " "}), 1, 8).Draw(t, "parts")
		path := strings.Join(parts, "")
		if artifact.CheckPath(path) == nil && (!filepath.IsLocal(path) || strings.Contains("/"+path+"/", "/.git/")) {
			t.Fatalf("%q was accepted", path)
		}
	})
}

func TestFindIgnoresHowAccentsAreEncoded(t *testing.T) {
	m := artifact.Manifest{Files: []artifact.File{file("cafe\u0301.png", 1)}}
	if f, ok := m.Find("caf\u00e9.png"); !ok || f != m.Files[0] {
		t.Errorf("found %+v", f)
	}
}

// A changed encoding would make every stored version differ from its own content.
func TestManifestEncodingIsStable(t *testing.T) {
	m := artifact.Manifest{Entry: "a.md", Title: "T", Files: []artifact.File{{Path: "a.md", Size: 1, Type: artifact.TypeMarkdown}}}
	want := `{"entry":"a.md","title":"T","files":[{"path":"a.md","size":1,"type":"text/markdown","sha256":"` + strings.Repeat("0", 64) + `"}]}`
	if got, _ := m.Encode(); string(got) != want {
		t.Errorf("got %s", got)
	}
}
