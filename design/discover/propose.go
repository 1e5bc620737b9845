package discover

import (
	"context"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/offprint-dev/offprint/design"
	"github.com/offprint-dev/offprint/design/config"
	"github.com/offprint-dev/offprint/design/props"
)

// Propose is the folder's config with what discovery would otherwise guess filled in. It saves nothing.
func Propose(ctx context.Context, o Options) (*config.Config, error) {
	f, err := newFinder(o)
	if err != nil {
		return nil, err
	}
	if _, err := f.survey(ctx); err != nil {
		return nil, err
	}
	c := new(*f.Config)
	if f.sys.Shape == design.Package {
		exports, err := f.packageExports(ctx)
		if err != nil {
			return nil, err
		}
		c = f.guess(exports)
	} else if main, _ := f.findMain(); main != "" && c.Storybook == "" && within(f.subject, main) { // survey has seen its error
		c.Storybook = relative(f.Dir, filepath.Dir(main))
	}
	c.Package = f.Package
	return c, nil
}

// guess completes the config of a package. One that lists styles has said all that previews need.
func (f *finder) guess(exports []props.Export) *config.Config {
	c := *f.Config
	if c.Styles == nil {
		c.Styles = f.guessStyles()
		if c.Provider == nil {
			c.Provider = f.guessProvider(exports)
		}
	}
	return &c
}

// guessStyles finds the one sheet that a package tells its users to import.
func (f *finder) guessStyles() []string {
	m := f.manifest(f.subject)
	sheets := []string{"styles.css", "style.css", "index.css", "globals.css", "global.css", "theme.css", "tokens.css", path.Base(m.Name) + ".css"}
	var names []string
	for _, folder := range []string{"src", "src/styles", ".", "styles", "css", "dist", "dist/css", "lib", "build"} {
		if folder == "." && m.Style != "" {
			names = append(names, m.Style)
		}
		for _, sheet := range sheets {
			names = append(names, path.Join(folder, sheet))
		}
	}
	if !f.isInstalled() {
		for _, name := range names {
			if file := filepath.Join(f.subject, name); isFile(file) && f.holds(file) {
				return []string{importPath(f.Dir, file)}
			}
		}
		return nil
	}
	exported, _ := m.Exports.(map[string]any)
	names = slices.DeleteFunc(names, func(name string) bool { return strings.HasPrefix(name, "src/") })
	names = append(names, slices.DeleteFunc(slices.Sorted(maps.Keys(exported)), func(key string) bool {
		return !slices.Contains([]string{"./styles", "./style", "./css"}, key)
	})...)
	var requests []request
	for _, name := range names {
		if exported["./"+name] != nil || exported[name] != nil || isFile(filepath.Join(f.subject, name)) {
			requests = append(requests, request{f.Dir, path.Join(f.Package, name)})
		}
	}
	for i, file := range f.resolve(requests) {
		if strings.HasSuffix(file, ".css") {
			return []string{requests[i].name}
		}
	}
	return nil
}

// guessProvider finds the component that a package's users put around their application. It must need no props.
func (f *finder) guessProvider(exports []props.Export) *design.Provider {
	var names []string
	words := strings.FieldsFunc(f.sys.Name, func(r rune) bool { return strings.ContainsRune("@/-_.", r) })
	for i := range words {
		for j := len(words); j > i; j-- {
			names = append(names, strings.Join(words[i:j], "")+"Provider")
		}
	}
	names = append(names, "ThemeProvider", "Theme", "DesignSystemProvider", "UIProvider", "AppProvider", "ConfigProvider", "Provider")
	usable := slices.DeleteFunc(slices.Clone(exports), func(e props.Export) bool {
		return slices.ContainsFunc(e.Doc.Props, func(p design.Prop) bool { return p.Required && p.Name != "children" })
	})
	isProvider := func(e props.Export) bool {
		return strings.HasSuffix(e.Name, "Provider") && !strings.Contains(e.Name, ".")
	}
	if first := slices.IndexFunc(exports, isProvider); first >= 0 && !slices.ContainsFunc(exports[first+1:], isProvider) {
		names = append(names, exports[first].Name)
	}
	for _, name := range names {
		if at := slices.IndexFunc(usable, func(e props.Export) bool { return strings.EqualFold(e.Name, name) }); at >= 0 {
			return &design.Provider{Import: f.importOf(f.Dir, usable[at].Module), Export: usable[at].Name}
		}
	}
	return nil
}
