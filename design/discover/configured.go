package discover

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/design"
	"github.com/offprint-dev/offprint/design/config"
)

// applyConfig copies what config.json says into the system.
func (f *finder) applyConfig() (err error) {
	c := f.Config
	// The longest prefix first, as JSON objects have no order.
	for _, find := range slices.SortedFunc(maps.Keys(c.Aliases), func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) }) {
		to, err := f.configImport("aliases", c.Aliases[find])
		if err != nil {
			return err
		}
		f.sys.Aliases = append(f.sys.Aliases, design.Alias{Find: find, Replacement: to})
	}
	if f.sys.Entries, err = f.configFiles("entries", c.Entries); err != nil {
		return err
	}
	return f.applyLook(c)
}

// applyLook sets the provider and the styles.
func (f *finder) applyLook(c *config.Config) (err error) {
	if f.sys.Styles, err = f.configFiles("styles", c.Styles); err != nil || c.Provider == nil {
		return err
	}
	f.sys.Provider = new(*c.Provider)
	f.sys.Provider.Import, err = f.configImport("provider", c.Provider.Import)
	return err
}

// configPath resolves a path of the config, and refuses one that leaves the workspace.
func (f *finder) configPath(key, name string) (string, error) {
	path := join(f.Dir, strings.ReplaceAll(name, `\`, "/"))
	if !within(f.root, path) || !f.holds(path) && !inNodeModules(f.rel(path)) {
		return "", artifact.Errorf(artifact.CodeUnsafePath, "%s: %s has %q, which is outside the workspace %s", config.Path, key, name, f.root).
			WithHint("Move it into the workspace, or install it as a package.")
	}
	return path, nil
}

// configImport leaves a package's name as it is, and spells a path from the workspace.
func (f *finder) configImport(key, name string) (string, error) {
	if !isRelative(name) && !filepath.IsAbs(name) {
		return name, nil
	}
	path, err := f.configPath(key, name)
	return importPath(f.root, path) + trailingSlash(name), err
}

func trailingSlash(name string) string {
	if strings.HasSuffix(name, "/") {
		return "/"
	}
	return ""
}

// configFiles finds files that the config names by path, or as an import.
func (f *finder) configFiles(key string, names []string) ([]string, error) {
	files := []string{}
	for _, name := range names {
		file, err := f.configPath(key, name)
		if err != nil {
			return nil, err
		}
		if !isFile(file) {
			file = f.resolve([]request{{f.Dir, name}})[0]
		}
		if file == "" {
			return nil, artifact.Errorf(artifact.CodeInvalid, "%s: %s has %q, which is neither a file nor part of an installed package", config.Path, key, name).
				WithHint("Paths there start from %s.", f.Dir)
		}
		files = append(files, f.rel(file))
	}
	return files, nil
}
