package discover

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/design"
	"github.com/offprint-dev/offprint/design/config"
	"github.com/offprint-dev/offprint/design/discover/csf"
	"github.com/offprint-dev/offprint/design/discover/twin"
	"github.com/offprint-dev/offprint/design/props"
)

// findPackage makes a component of each export, previewed by the user's file of its name or else by a twin.
func (f *finder) findPackage(ctx context.Context, own []storyFile) error {
	exports, err := f.packageExports(ctx)
	if err != nil {
		return err
	}
	if len(exports)+len(own) == 0 {
		return artifact.Errorf(artifact.CodeNotFound, "found no stories, and no React component among the exports of %s", strings.Join(f.sys.Entries, ", ")).
			WithHint(`Name the modules that export components under "entries" in %s.`, config.Path)
	}
	if err := f.applyLook(f.guess(exports)); err != nil {
		return err
	}
	components, named := f.exported(exports)
	set := twin.NewSet(named, f.twinImport(exports, named))
	files, twins := make([]storyFile, len(components)), map[string]string{}
	for i, c := range components {
		at := slices.IndexFunc(own, func(file storyFile) bool {
			return strings.EqualFold(strings.TrimSuffix(file.name, path.Ext(file.name)), c.Name)
		})
		if at >= 0 {
			files[i] = own[at]
			own = slices.Delete(own, at, at+1)
			continue
		}
		files[i] = storyFile{path: filepath.Join(f.Dir, config.Twins, c.Name+".tsx"), generated: true}
		twins[c.Name] = set.Source(named[i].Name, c.Title)
	}
	if err := f.writeTwins(twins); err != nil {
		return err
	}
	parsed, err := f.parse(slices.Concat(files, own))
	if err != nil {
		return err
	}
	owners := map[string]string{}
	for i, c := range components {
		if parsed[i].Title != "" {
			c.Title = parsed[i].Title
		}
		c.Previews = f.addFile(files[i], parsed[i], c.Title, owners)
		f.sys.Components = append(f.sys.Components, c)
	}
	f.addStories(own, parsed[len(files):], owners)
	return nil
}

// packageExports settles the entries and the name, and lists the components that they export.
func (f *finder) packageExports(ctx context.Context) ([]props.Export, error) {
	if len(f.sys.Entries) == 0 {
		f.sys.Entries = f.packageEntries()
	}
	if len(f.sys.Entries) == 0 {
		return nil, artifact.Errorf(artifact.CodeNotFound, "found neither stories nor a package's entry module in %s", f.subject).
			WithHint(`Run this in a React repo, name an installed package with --package, or set "entries" in %s.`, config.Path)
	}
	f.nameSystem()
	if f.Exports != nil {
		return f.Exports(ctx, f.sys)
	}
	return props.Exports(ctx, f.sys, f.CacheDir)
}

// packageEntries is the subject's main module or, at a monorepo's root, that of each package which uses React.
func (f *finder) packageEntries() (entries []string) {
	entry := f.sourceEntry(f.subject)
	if f.isInstalled() {
		entry = f.resolve([]request{{f.Dir, f.Package}})[0]
	}
	if entry != "" {
		return []string{f.rel(entry)}
	}
	for _, member := range f.members {
		if within(f.subject, member) && slices.Contains(f.manifest(member).dependencies(), "react") {
			if entry := f.sourceEntry(member); entry != "" {
				entries = append(entries, f.rel(entry))
			}
		}
	}
	return entries
}

// exported lists the components, and beside them their exports under names that JSX can use.
func (f *finder) exported(exports []props.Export) (components []design.Component, named []props.Export) {
	taken := map[string]bool{}
	for _, e := range exports {
		c := design.Component{Module: e.Module, Export: e.Name}
		if first, _, _ := strings.Cut(e.Name, "."); first == "default" {
			name := e.Declared
			if name == "" || slices.ContainsFunc(exports, func(other props.Export) bool { return strings.HasPrefix(other.Name+".", name+".") }) {
				name = f.defaultName(e.Module)
			}
			e.Name = name + strings.TrimPrefix(e.Name, first)
		}
		// Names that differ only in case would share a file, and some an id.
		for c.Name = e.Name; taken[csf.Slug(c.Name)]; {
			c.Name += "2"
		}
		taken[csf.Slug(c.Name)] = true
		c.Title = strings.ReplaceAll(c.Name, ".", "/")
		components, named = append(components, c), append(named, e)
	}
	return components, named
}

// defaultName names a module's default export after its file or, for an index, after the package.
func (f *finder) defaultName(module string) string {
	name, _, _ := strings.Cut(path.Base(module), ".")
	if name == "index" || f.isInstalled() {
		name = f.sys.Name
	}
	if name = shortName(name, 1); name[0] < 'A' || name[0] > 'Z' {
		return "Component" + name
	}
	return name
}

func (f *finder) twinImport(exports, named []props.Export) func(props.Export) (module, export string) {
	original := map[string]string{}
	for i, e := range named {
		original[e.Name], _, _ = strings.Cut(exports[i].Name, ".")
	}
	return func(e props.Export) (string, string) {
		return f.importOf(filepath.Join(f.Dir, config.Twins), e.Module), original[e.Name]
	}
}

// importOf is how a file in dir imports one of the entries.
func (f *finder) importOf(dir, module string) string {
	if f.isInstalled() && len(f.Config.Entries) == 0 {
		return f.Package
	}
	return importPath(dir, f.abs(module))
}
