package discover

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/design/config"
	"github.com/offprint-dev/offprint/design/discover/glob"
)

// workspace is a monorepo, else a git checkout, else one folder.
type workspace struct {
	root string
	// members are the folders of a monorepo's packages.
	members   []string
	manifests map[string]*manifest
}

func openWorkspace(dir string) *workspace {
	w := &workspace{root: dir, manifests: map[string]*manifest{}}
	for at := dir; ; at = filepath.Dir(at) {
		members := w.membersOf(at)
		_, err := os.Lstat(filepath.Join(at, ".git"))
		if err == nil || slices.ContainsFunc(members, func(member string) bool { return at == dir || within(member, dir) }) {
			w.root, w.members = at, members
			return w
		}
		if at == filepath.Dir(at) {
			return w
		}
	}
}

// membersOf reads the list of packages that pnpm, npm or Yarn keeps in a folder.
func (w *workspace) membersOf(dir string) (members []string) {
	var list struct{ Packages []string }
	// A list that cannot be read is the package manager's to report: nothing could have been installed from it.
	if text, err := config.ReadText(filepath.Join(dir, "pnpm-workspace.yaml")); err == nil {
		_ = yaml.Unmarshal(text, &list)
	} else if raw := w.manifest(dir).Workspaces; json.Unmarshal(raw, &list.Packages) != nil {
		_ = json.Unmarshal(raw, &list)
	}
	for _, pattern := range list.Packages {
		pattern, negated := strings.CutPrefix(pattern, "!")
		files, _ := glob.Find(dir, pattern+"/package.json")
		for _, file := range files {
			member := filepath.Join(dir, file, "..")
			members = slices.DeleteFunc(members, func(m string) bool { return m == member })
			if !negated && within(dir, member) {
				members = append(members, member)
			}
		}
	}
	return members
}

func (w *workspace) rel(path string) string { return relative(w.root, path) }

func (w *workspace) abs(path string) string { return join(w.root, path) }

// holds reports whether a path, with its links followed, is in the workspace.
func (w *workspace) holds(path string) bool { return within(w.root, unlinked(path)) }

// owner is the folder of the package that a file of the workspace belongs to.
func (w *workspace) owner(file string) string {
	dir := filepath.Dir(file)
	for dir != w.root && within(w.root, dir) && w.manifest(dir).Name == "" {
		dir = filepath.Dir(dir)
	}
	return dir
}

// findSubject finds the package that was asked for by name.
func (f *finder) findSubject() (string, error) {
	if f.Package == "" {
		return f.Dir, nil
	}
	var names []string
	for _, dir := range append([]string{f.Dir}, f.members...) {
		if f.manifest(dir).Name == f.Package {
			return dir, nil
		}
		names = append(names, f.manifest(dir).Name)
	}
	if dir := f.installedAt(f.Package); dir != "" {
		return dir, nil
	}
	err := artifact.Errorf(artifact.CodeNotFound, "the package %q is neither in this workspace nor installed", f.Package)
	if meant := config.Nearest(f.Package, append(names, f.manifest(f.Dir).dependencies()...)); meant != "" && meant != f.Package {
		return "", err.WithHint("Did you mean %q?", meant)
	}
	return "", err.WithHint("Install it here, with react and react-dom.")
}

// installedAt is the folder where Node would find a package, or "".
func (f *finder) installedAt(name string) string {
	if !filepath.IsLocal(name) || strings.HasPrefix(name, ".") {
		return ""
	}
	for at := f.Dir; ; at = filepath.Dir(at) {
		if dir := filepath.Join(at, "node_modules", name); isFile(filepath.Join(dir, "package.json")) {
			return dir
		}
		if at == filepath.Dir(at) {
			return ""
		}
	}
}

// isInstalled reports whether the system is a package in node_modules, and not source.
func (f *finder) isInstalled() bool { return inNodeModules(relative(f.Dir, f.subject)) }

func inNodeModules(path string) bool {
	return slices.Contains(strings.Split(filepath.ToSlash(path), "/"), "node_modules")
}

func within(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}

func relative(dir, path string) string {
	if rel, err := filepath.Rel(dir, path); err == nil {
		path = rel
	}
	return filepath.ToSlash(path)
}

// importPath spells a path from dir so that it is not taken for a package's name.
func importPath(dir, path string) string {
	rel := relative(dir, path)
	if strings.HasPrefix(rel, "../") {
		return rel
	}
	return "./" + rel
}

// join resolves a path, which may be absolute, from dir.
func join(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// unlinked follows the links in a path, if it exists.
func unlinked(path string) string {
	if followed, err := filepath.EvalSymlinks(path); err == nil {
		return followed
	}
	return path
}

// withExtension is the first of base.tsx, base.ts and so on that exists, or "".
func withExtension(base string) string {
	for _, ext := range []string{".tsx", ".ts", ".jsx", ".js", ".mts", ".mjs", ".cts", ".cjs"} {
		if isFile(base + ext) {
			return base + ext
		}
	}
	return ""
}
