package props

import (
	"bytes"
	"encoding/gob"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/offprint-dev/offprint/design/config"
	"github.com/offprint-dev/offprint/design/props/tsc"
)

// cacheFormat changes whenever the same source would get other answers.
const cacheFormat = "4"

// record is the answers of one program, and all that they depend on.
type record struct {
	// Key covers the settings and the questions.
	Key     string
	Answers []answer
	// Sources are the repo's own files. An edit to one affects only the files that reach it.
	Sources map[string]source
	// Ambient files affect all others, and are in every program.
	Ambient []string
	// Stamps of installed files and Layouts of the repo's packages affect everything.
	Stamps, Layouts map[string]string
}

type source struct {
	Digest  string
	Imports []string
	// Missing are the packages that it imports, but that have no types.
	Missing []string
}

// loadRecord returns a record that holds for all but edits to its Sources, or nil.
func loadRecord(file, key string) *record {
	content, err := os.ReadFile(file)
	var r record
	if err != nil || gob.NewDecoder(bytes.NewReader(content)).Decode(&r) != nil || r.Key != key {
		return nil
	}
	if len(changed(r.Stamps, stamp)) > 0 || len(changed(r.Layouts, layout)) > 0 {
		return nil
	}
	return &r
}

func changed(before map[string]string, now func(string) string) (files []string) {
	for file, was := range before {
		if now(file) != was {
			files = append(files, file)
		}
	}
	return files
}

// save may fail: the next run is then slower, and no less right.
func (r *record) save(file string) {
	var content bytes.Buffer
	if gob.NewEncoder(&content).Encode(r) == nil {
		_ = config.WriteFile(file, content.Bytes())
	}
}

// edited lists the sources that differ from the record.
func (r *record) edited() []string {
	digests := make(map[string]string, len(r.Sources))
	for file, s := range r.Sources {
		digests[file] = s.Digest
	}
	return changed(digests, digest)
}

// reaching returns the files, and all that import them by any route.
func (r *record) reaching(files []string) map[string]bool {
	importers := map[string][]string{}
	for file, s := range r.Sources {
		for _, imported := range s.Imports {
			importers[imported] = append(importers[imported], file)
		}
	}
	reached := map[string]bool{}
	for queue := slices.Clone(files); len(queue) > 0; queue = queue[1:] {
		if !reached[queue[0]] {
			reached[queue[0]] = true
			queue = append(queue, importers[queue[0]]...)
		}
	}
	return reached
}

// describe notes what a file holds, and imports.
func describe(q *tsc.Query, file string, since time.Time) (s source) {
	s.Digest = digest(file)
	if info, err := os.Stat(file); err == nil && info.ModTime().After(since) && info.ModTime().Before(time.Now()) {
		s.Digest = "edited while the compiler ran"
	}
	for _, specifier := range q.File(file).Imports() {
		name := strings.Trim(specifier.Text(), "\"'`")
		if resolved := q.Resolve(specifier); resolved != "" {
			s.Imports = append(s.Imports, resolved)
		} else if !strings.HasPrefix(name, ".") {
			parts := strings.Split(name, "/")
			s.Missing = append(s.Missing, path.Join(parts[:min(len(parts), 1+strings.Count(parts[0], "@"))]...))
		}
	}
	return s
}

// survey fills in what the program's answers depend on.
func (r *record) survey(program *tsc.Program, probe string, since time.Time) error {
	q := &tsc.Query{Program: program}
	r.Sources, r.Stamps, r.Layouts = map[string]source{}, map[string]string{}, map[string]string{}
	var own []string
	for _, file := range q.FileNames() {
		if file == probe || strings.HasPrefix(path.Base(file), "lib.") && strings.Contains(file, "/tools/typescript-") {
			continue
		}
		if isInstalled(file) {
			r.Stamps[file] = stamp(file)
		} else {
			own = append(own, file)
		}
		if !slices.Contains(r.Ambient, file) && isAmbient(file) {
			r.Ambient = append(r.Ambient, file)
		}
	}
	sources := make([]source, len(own))
	errs := each(program, len(own), func(q *tsc.Query, i int) { sources[i] = describe(q, own[i], since) })

	packages := map[string]string{path.Dir(probe): path.Dir(probe)} // by folder
	for i, file := range own {
		if errs[i] != nil {
			return errs[i]
		}
		r.Sources[file] = sources[i]
		dir := path.Dir(file)
		if packages[dir] == "" {
			packages[dir] = packageOf(dir)
		}
		for _, name := range sources[i].Missing {
			// A sibling in the workspace may get its types from a later build.
			if sibling := installed(packages[dir], name); sibling != "" && !isInstalled(sibling) {
				packages[sibling] = sibling
			}
		}
	}
	for _, root := range slices.Compact(slices.Sorted(maps.Values(packages))) {
		r.Layouts[root] = layout(root)
		for dir := range upward(root) {
			// Package managers leave one of these marks of each install.
			for _, mark := range []string{"", "@types", ".package-lock.json", ".modules.yaml", ".yarn-state.yml", ".yarn-integrity"} {
				file := path.Join(dir, "node_modules", mark)
				r.Stamps[file] = stamp(file)
			}
		}
	}
	return q.Err
}
