package props

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/offprint-dev/offprint/design"
)

// runtimeExports lists what a module's code exports. complete is false if there may be more, as from CommonJS.
func runtimeExports(module string) (names []string, complete bool) {
	skipAssets := api.Plugin{Name: "assets", Setup: func(b api.PluginBuild) {
		b.OnResolve(api.OnResolveOptions{Filter: `\?|\.(s?css|sass|less|svg|png|jpe?g|gif|webp|avif|woff2?|md)$`},
			func(api.OnResolveArgs) (api.OnResolveResult, error) { return api.OnResolveResult{External: true}, nil })
	}}
	built := api.Build(api.BuildOptions{
		EntryPoints: []string{module}, Plugins: []api.Plugin{skipAssets}, Loader: map[string]api.Loader{".js": api.LoaderJSX},
		Bundle: true, Packages: api.PackagesExternal, Format: api.FormatESModule, Metafile: true,
	})
	var meta struct {
		Outputs map[string]struct{ Exports []string }
	}
	if json.Unmarshal([]byte(built.Metafile), &meta) != nil || len(built.OutputFiles) != 1 {
		return nil, false // the build stage reports why
	}
	for _, output := range meta.Outputs {
		names = output.Exports
	}
	code := built.OutputFiles[0].Contents
	return names, len(names) > 1 && !bytes.Contains(code, []byte("export * from")) && !bytes.Contains(code, []byte("__reExport("))
}

// guessExports lists the entries' exports that are named like components, for want of the checker.
func guessExports(sys *design.System) []Export {
	var exports []Export
	for _, entry := range sys.Entries {
		names, _ := runtimeExports(absolute(sys, entry))
		for _, name := range names {
			if likelyComponent(name) {
				exports = append(exports, Export{Name: name, Module: entry, Doc: design.Doc{Props: []design.Prop{}}})
			}
		}
	}
	slices.SortStableFunc(exports, func(a, b Export) int { return strings.Compare(a.Name, b.Name) })
	return slices.CompactFunc(exports, func(a, b Export) bool { return a.Name == b.Name })
}

// realNames starts to read a module's code, and returns a filter that drops the names which only its declarations have.
func realNames(module string) func(declared []string) []string {
	read := sync.OnceValues(func() ([]string, bool) { return runtimeExports(module) })
	go func() { _, _ = read() }()
	return func(declared []string) []string {
		names, complete := read()
		return slices.DeleteFunc(declared, func(name string) bool {
			root, _, _ := strings.Cut(name, ".")
			return complete && !slices.Contains(names, root)
		})
	}
}

// likelyComponent judges by name alone.
func likelyComponent(name string) bool {
	return capitalized(name) && (len(name) <= len("SVG") || name != strings.ToUpper(name)) && !strings.HasSuffix(name, "Context")
}
