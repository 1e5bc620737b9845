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
		build.OnResolve(api.OnResolveOptions{Filter: "^" + Module + "(/|$)"}, p.resolveEntry)
		build.OnResolve(api.OnResolveOptions{Filter: `^\.`, Namespace: Namespace}, p.resolveSibling)
		build.OnResolve(api.OnResolveOptions{Filter: storybookModules}, p.resolveStorybook)
		build.OnLoad(api.OnLoadOptions{Filter: ".", Namespace: Namespace}, p.load)
	}}
}

type plugin struct {
	build api.PluginBuild
	dir   string
}

// wantInstalled marks a lookup that must not get a stand-in.
type wantInstalled struct{}

func own(name string) api.OnResolveResult {
	return api.OnResolveResult{Path: name, Namespace: Namespace}
}

func (p plugin) resolveEntry(args api.OnResolveArgs) (api.OnResolveResult, error) {
	switch strings.TrimPrefix(args.Path, Module) {
	case "":
		return own("run.ts"), nil
	case "/testing":
		return own("testing.ts"), nil
	case "/installed-testing":
		if module, found := p.testUtilities(); module != "" {
			return found, nil
		}
		return own("standins/open.cts"), nil
	}
	return api.OnResolveResult{}, nil
}

func (p plugin) resolveSibling(args api.OnResolveArgs) (api.OnResolveResult, error) {
	name := path.Join(path.Dir(args.Importer), args.Path)
	if name == "root.ts" {
		if _, ok := p.installed("react-dom/client", p.dir); !ok {
			name = "root17.ts"
		}
	}
	return own(name), nil
}

func (p plugin) resolveStorybook(args api.OnResolveArgs) (api.OnResolveResult, error) {
	if _, ok := args.PluginData.(wantInstalled); ok {
		return api.OnResolveResult{}, nil
	}
	wanted := importedBy(args.Importer, args.Path)
	if name := standIn(args.Path, wanted); name != "" {
		return own(name), nil
	}
	switch bareName(args.Path) {
	case "test":
		usual := wanted.only("fn", "expect", "fireEvent", "screen", "userEvent", "waitFor", "waitForElementToBeRemoved", "within")
		if module, _ := p.testUtilities(); usual && module == args.Path {
			return own("standins/test.ts"), nil
		}
	case "theming":
		// The same themes, without the CSS-in-JS library.
		if wanted.only("create", "themes", "ThemeVars") {
			found, _ := p.installed(args.Path+"/create", args.ResolveDir)
			return found, nil
		}
	}
	return api.OnResolveResult{}, nil
}

// testUtilities finds the newest kind that the repo has. The module is empty if it has none.
func (p plugin) testUtilities() (module string, found api.OnResolveResult) {
	for _, module := range []string{"storybook/test", "@storybook/test", "@storybook/testing-library"} {
		if found, ok := p.installed(module, p.dir); ok {
			return module, found
		}
	}
	return "", api.OnResolveResult{}
}

func (p plugin) installed(module, dir string) (api.OnResolveResult, bool) {
	r := p.build.Resolve(module, api.ResolveOptions{ResolveDir: dir, Kind: api.ResolveJSImportStatement, PluginData: wantInstalled{}})
	if len(r.Errors) > 0 {
		return api.OnResolveResult{}, false
	}
	return api.OnResolveResult{Path: r.Path, Namespace: r.Namespace, External: r.External, PluginData: r.PluginData}, true
}

func (p plugin) load(args api.OnLoadArgs) (api.OnLoadResult, error) {
	text, err := source.Files.ReadFile(args.Path)
	return api.OnLoadResult{Contents: new(string(text)), Loader: api.LoaderTS, ResolveDir: p.dir}, err
}
