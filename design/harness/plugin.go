package harness

import (
	"path"
	"strings"

	"github.com/evanw/esbuild/pkg/api"

	source "github.com/offprint-dev/offprint/web/harness"
)

// Plugin resolves Module, and stands in for Storybook's own modules. React and the
// test utilities are the copies that resolveDir, an absolute folder, would import.
func Plugin(resolveDir string) api.Plugin {
	return api.Plugin{Name: Namespace, Setup: func(build api.PluginBuild) {
		p := plugin{build: build, dir: resolveDir}
		build.OnResolve(api.OnResolveOptions{Filter: "^" + Module + "(/testing)?$"}, p.resolveEntry)
		build.OnResolve(api.OnResolveOptions{Filter: `^\.`, Namespace: Namespace}, p.resolveSibling)
		build.OnLoad(api.OnLoadOptions{Filter: ".", Namespace: Namespace}, p.load)
	}}
}

type plugin struct {
	build api.PluginBuild
	dir   string
}

func own(name string) api.OnResolveResult { return api.OnResolveResult{Path: name, Namespace: Namespace} }

func (p plugin) resolveEntry(args api.OnResolveArgs) (api.OnResolveResult, error) {
	if strings.HasSuffix(args.Path, "/testing") {
		return own("testing.ts"), nil
	}
	return own("run.ts"), nil
}

func (p plugin) resolveSibling(args api.OnResolveArgs) (api.OnResolveResult, error) {
	name := path.Join(path.Dir(args.Importer), args.Path)
	if name == "root.ts" && !p.installed("react-dom/client") {
		name = "root17.ts"
	}
	return own(name), nil
}

func (p plugin) installed(module string) bool {
	return len(p.build.Resolve(module, api.ResolveOptions{ResolveDir: p.dir, Kind: api.ResolveJSImportStatement}).Errors) == 0
}

func (p plugin) load(args api.OnLoadArgs) (api.OnLoadResult, error) {
	text, err := source.Files.ReadFile(args.Path)
	return api.OnLoadResult{Contents: new(string(text)), Loader: api.LoaderTS, ResolveDir: p.dir}, err
}
