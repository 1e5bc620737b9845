package discover

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/offprint-dev/offprint/design"
	"github.com/offprint-dev/offprint/design/config"
)

// manifest is a package.json.
type manifest struct {
	Name, Source, Module, Main, Style string
	Exports                           any
	Workspaces                        json.RawMessage
	Scripts                           map[string]string
	Dependencies, DevDependencies     map[string]string
	PeerDependencies                  map[string]string
}

// manifest reads a folder's package.json. It is empty if there is none.
func (w *workspace) manifest(dir string) *manifest {
	if w.manifests[dir] == nil {
		m := new(manifest)
		if text, err := config.ReadText(filepath.Join(dir, "package.json")); err == nil {
			_ = json.Unmarshal(text, m) // a field of an odd type is left empty; the build reports broken JSON with its line
		}
		w.manifests[dir] = m
	}
	return w.manifests[dir]
}

func (m *manifest) dependencies() []string {
	return slices.Concat(slices.Sorted(maps.Keys(m.Dependencies)), slices.Sorted(maps.Keys(m.DevDependencies)), slices.Sorted(maps.Keys(m.PeerDependencies)))
}

// targets lists the files that the package names as its main one, source first.
func (m *manifest) targets() []string {
	all := append(append([]string{m.Source}, exportTargets(m.Exports)...), m.Module, m.Main)
	return slices.DeleteFunc(all, func(target string) bool { return target == "" })
}

func exportTargets(exports any) (targets []string) {
	switch e := exports.(type) {
	case string:
		return []string{e}
	case map[string]any:
		for _, condition := range []string{".", "source", "development", "import", "module", "default", "require"} {
			targets = append(targets, exportTargets(e[condition])...)
		}
	}
	return targets
}

// sourceEntry is the source of a package's main module, or "". Built files are a last resort: they may be stale.
func (w *workspace) sourceEntry(dir string) string {
	var bases, built []string
	for _, target := range w.manifest(dir).targets() {
		target = path.Clean(target)
		parts := strings.Split(strings.TrimSuffix(target, path.Ext(target)), "/")
		output := slices.IndexFunc(parts, func(part string) bool {
			return !slices.Contains([]string{"dist", "lib", "build", "out", "es", "esm", "cjs", "mjs", "module"}, part)
		})
		if output == 0 {
			bases = append(bases, path.Join(parts...))
			continue
		}
		bases = append(bases, "src/"+path.Join(parts[max(output, 0):]...))
		built = append(built, path.Join(parts...))
	}
	bases = append(bases, "src/index", "index", "src/main", "lib/main", "lib/index", "src/lib/index", "src/components/index", "components/index")
	for _, base := range append(bases, built...) {
		if file := withExtension(filepath.Join(dir, base)); file != "" && w.holds(file) && isLibrary(file) {
			return file
		}
	}
	return ""
}

// isLibrary tells a module that exports something from an application's index, which only mounts itself.
func isLibrary(file string) bool {
	text, err := os.ReadFile(file)
	return err == nil && strings.Contains(string(text), "export")
}

// storyEntries takes the entry of each package that has stories or, if it has none, the modules of its components.
func (f *finder) storyEntries() {
	entries, byOwner := map[string]bool{}, map[string]string{}
	for _, c := range f.sys.Components {
		owner := f.owner(f.abs(c.Previews[0].File))
		entry, known := byOwner[owner]
		if !known {
			entry = f.sourceEntry(owner)
			byOwner[owner] = entry
		}
		switch {
		case entry != "":
			entries[f.rel(entry)] = true
		case c.Module != "" && !inNodeModules(c.Module):
			entries[c.Module] = true
		}
	}
	f.sys.Entries = append(f.sys.Entries, slices.Sorted(maps.Keys(entries))...)
}

// nameSystem names the system after the one package that its entries are in, else after the one being synced.
func (f *finder) nameSystem() {
	owners, only := map[string]bool{}, ""
	for _, entry := range f.sys.Entries {
		only = f.manifest(f.owner(f.abs(entry))).Name
		owners[only] = true
	}
	if len(owners) > 1 {
		only = ""
	}
	// Not the folder's name, which differs between clones.
	f.sys.Name = cmp.Or(f.Package, only, f.manifest(f.subject).Name, f.manifest(f.root).Name, "design-system")
}

// aliasUnbuilt points imports of a monorepo's packages at their source where they
// name built files, which a fresh clone lacks and an old one has stale.
func (f *finder) aliasUnbuilt() {
	for _, dir := range f.members {
		m := f.manifest(dir)
		targets := append(exportTargets(m.Exports), m.Module, m.Main)
		declared := filepath.Join(dir, cmp.Or(targets...))
		if m.Name == "" || declared == dir || within(filepath.Join(dir, "src"), declared) {
			continue
		}
		if entry := f.sourceEntry(dir); entry != "" && entry != declared {
			f.sys.Aliases = append(f.sys.Aliases, design.Alias{Find: "^" + regexp.QuoteMeta(m.Name) + "$", Regexp: true, Replacement: importPath(f.root, entry)})
		}
	}
}
