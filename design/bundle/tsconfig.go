package bundle

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// tsconfig is what a folder's tsconfig.json or jsconfig.json says about building.
type tsconfig struct {
	baseURL, pathsDir string
	paths             map[string][]string
	patterns          []string
	// options holds the compiler's options that change the code that it emits.
	options map[string]any
}

func (r *resolver) tsconfig(dir string) *tsconfig {
	return r.tsconfigs.get(dir, func() *tsconfig {
		t := &tsconfig{options: map[string]any{}}
		for _, name := range []string{"tsconfig.json", "jsconfig.json"} {
			if file := filepath.Join(dir, name); r.disk.isFile(file) {
				r.readTSConfig(file, t, map[string]bool{})
				t.patterns = slices.Sorted(maps.Keys(t.paths))
				return t
			}
		}
		if dir == r.disk.workspace || !under(r.disk.workspace, dir) {
			return t
		}
		return r.tsconfig(filepath.Dir(dir))
	})
}

// A string, then what JSON with comments has beyond JSON.
var jsonExtras = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)("(?:[^"\\]|\\.)*")|//[^\n]*|/\*.*?\*/|,\s*([}\]])|\x{FEFF}`)
})

func (r *resolver) readTSConfig(file string, t *tsconfig, seen map[string]bool) {
	if seen[file] {
		return
	}
	seen[file] = true
	var raw struct {
		Extends         targets
		References      []struct{ Path string }
		Files           []string
		CompilerOptions map[string]json.RawMessage
	}
	data, _ := os.ReadFile(file)
	for range 2 { // a comment may hide a trailing comma
		data = jsonExtras().ReplaceAll(data, []byte("$1$2"))
	}
	_ = json.Unmarshal(data, &raw) // the type checker reports a broken file
	dir := filepath.Dir(file)

	// Vite's templates keep the options in the first project that an otherwise empty file refers to.
	if raw.Files != nil && len(raw.Files) == 0 && len(raw.References) > 0 {
		other := filepath.Join(dir, raw.References[0].Path)
		if r.disk.isDir(other) {
			other = filepath.Join(other, "tsconfig.json")
		}
		r.readTSConfig(other, t, seen)
	}
	for _, base := range raw.Extends.paths([]string{"default"}) {
		for _, name := range []string{base, base + ".json", base + "/tsconfig.json"} {
			if other := r.plain(dir, name, byRequire); filepath.Ext(other) == ".json" {
				r.readTSConfig(other, t, seen)
				break
			}
		}
	}
	for name, value := range raw.CompilerOptions {
		switch name {
		case "baseUrl":
			_ = json.Unmarshal(value, &t.baseURL)
			t.baseURL = filepath.Join(dir, t.baseURL)
		case "paths":
			t.paths, t.pathsDir = nil, dir
			_ = json.Unmarshal(value, &t.paths)
		case "jsxImportSource", "experimentalDecorators", "useDefineForClassFields":
			t.options[name] = value
		}
	}
}

// candidates lists where paths and baseUrl say that an import may be.
func (t *tsconfig) candidates(spec string) []string {
	var all []string
	if i, star := bestPattern(t.patterns, spec); i >= 0 {
		for _, target := range t.paths[t.patterns[i]] {
			all = append(all, filepath.Join(cmp.Or(t.baseURL, t.pathsDir), strings.Replace(target, "*", star, 1)))
		}
	}
	if t.baseURL != "" {
		all = append(all, filepath.Join(t.baseURL, spec))
	}
	return all
}
