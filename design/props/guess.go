package props

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/offprint-dev/offprint/design"
)

// guessExports lists the entries' exports that are named like components, for want of the checker.
func guessExports(sys *design.System) []Export {
	skipAssets := api.Plugin{Name: "assets", Setup: func(b api.PluginBuild) {
		b.OnResolve(api.OnResolveOptions{Filter: `\?|\.(s?css|sass|less|svg|png|jpe?g|gif|webp|avif|woff2?|md)$`},
			func(api.OnResolveArgs) (api.OnResolveResult, error) { return api.OnResolveResult{External: true}, nil })
	}}
	var exports []Export
	for _, entry := range sys.Entries {
		built := api.Build(api.BuildOptions{
			AbsWorkingDir: sys.Workspace, EntryPoints: []string{absolute(sys, entry)}, Plugins: []api.Plugin{skipAssets},
			Bundle: true, Packages: api.PackagesExternal, Format: api.FormatESModule, Metafile: true,
			Loader: map[string]api.Loader{".js": api.LoaderJSX},
		})
		var meta struct {
			Outputs map[string]struct{ Exports []string }
		}
		if json.Unmarshal([]byte(built.Metafile), &meta) != nil {
			continue // the build stage reports why
		}
		for _, output := range meta.Outputs {
			for _, name := range output.Exports {
				if likelyComponent(name) {
					exports = append(exports, Export{name, entry, design.Doc{Props: []design.Prop{}}})
				}
			}
		}
	}
	slices.SortStableFunc(exports, func(a, b Export) int { return strings.Compare(a.Name, b.Name) })
	return slices.CompactFunc(exports, func(a, b Export) bool { return a.Name == b.Name })
}

// likelyComponent judges by name alone.
func likelyComponent(name string) bool {
	return capitalized(name) && (len(name) <= len("SVG") || name != strings.ToUpper(name)) && !strings.HasSuffix(name, "Context")
}
