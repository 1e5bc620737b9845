package main

import (
	"context"
	"encoding/binary"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/offprint-dev/offprint/artifact"
)

// shape is a kind of site: a 30 kB page, and files of one size beside it.
type shape struct {
	name        string
	files, size int
	// noisy makes every second file incompressible.
	noisy bool
}

var (
	one  = shape{name: "one"}
	mid  = shape{name: "mid", files: 255, size: 10_000}
	full = shape{name: "max", files: 255, size: 250_000, noisy: true}
)

const (
	pageName = "index.html"
	pageText = 30_000
)

// site is a folder, and the digest of each file that it should hold.
type site struct {
	shape
	dir     string
	digests map[string]artifact.Digest
}

// siteMaker never makes the same site twice. Its text is Go's own source, which compresses as real code does.
type siteMaker struct {
	random  *rand.Rand
	sources []string
}

func newSiteMaker(ctx context.Context, random *rand.Rand) (*siteMaker, error) {
	goroot, err := output(exec.CommandContext(ctx, "go", "env", "GOROOT"))
	if err != nil {
		return nil, err
	}
	m := &siteMaker{random: random}
	// The final separator follows the link that some distributions put here.
	src := filepath.Join(strings.TrimSpace(string(goroot)), "src") + string(filepath.Separator)
	return m, filepath.WalkDir(src, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && entry.Name() == "testdata":
			return filepath.SkipDir
		case entry.Type().IsRegular() && strings.HasSuffix(path, ".go"):
			m.sources = append(m.sources, path)
		}
		return nil
	})
}

// make writes a new site in a new folder under parent.
func (m *siteMaker) make(parent string, of shape) (*site, error) {
	dir, err := os.MkdirTemp(parent, of.name)
	if err != nil {
		return nil, err
	}
	s := &site{shape: of, dir: dir, digests: map[string]artifact.Digest{}}
	err = m.write(s, pageName)
	for i := 0; i < of.files && err == nil; i++ {
		extension := "txt"
		if of.noisy && i%2 == 0 {
			extension = "bin"
		}
		err = m.write(s, fmt.Sprintf("f%d.%s", i, extension))
	}
	return s, err
}

// edit gives one text file of the site new content.
func (m *siteMaker) edit(s *site) error {
	name := "f1.txt"
	if s.files == 0 {
		name = pageName
	}
	for before := s.digests[name]; s.digests[name] == before; {
		if err := m.write(s, name); err != nil {
			return err
		}
	}
	return nil
}

func (m *siteMaker) write(s *site, name string) (err error) {
	var content []byte
	switch filepath.Ext(name) {
	case ".bin":
		content = m.noise(s.size)
	case ".txt":
		content, err = m.text(s.size)
	default:
		content, err = m.page()
	}
	if err != nil {
		return err
	}
	s.digests[name] = artifact.Sum(content)
	return os.WriteFile(filepath.Join(s.dir, name), content, 0o644)
}

func (m *siteMaker) page() ([]byte, error) {
	text, err := m.text(pageText)
	if err != nil {
		return nil, err
	}
	escaped := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(string(text))
	return []byte("<!doctype html><title>Bench</title><pre>" + escaped[:pageText]), nil
}

func (m *siteMaker) text(size int) ([]byte, error) {
	text := make([]byte, 0, size)
	for len(text) < size {
		source, err := os.ReadFile(m.sources[m.random.IntN(len(m.sources))])
		if err != nil {
			return nil, err
		}
		for _, c := range source {
			if c <= unicode.MaxASCII && len(text) < size {
				text = append(text, c)
			}
		}
	}
	return text, nil
}

func (m *siteMaker) noise(size int) []byte {
	noise := make([]byte, 0, size+8)
	for len(noise) < size {
		noise = binary.LittleEndian.AppendUint64(noise, m.random.Uint64())
	}
	return noise[:size]
}

// holds checks that dir has these files, byte for byte.
func holds(dir string, digests map[string]artifact.Digest) error {
	for name, want := range digests {
		content, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			return fmt.Errorf("%s did not arrive: %w", name, err)
		}
		if artifact.Sum(content) != want {
			return fmt.Errorf("%s arrived with other bytes", name)
		}
	}
	return nil
}
