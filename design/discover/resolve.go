package discover

import (
	"path/filepath"
	"regexp"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
)

// request is an import, and the folder of the file that has it.
type request struct{ dir, name string }

// resolve finds the files that imports mean, through aliases, tsconfig paths and
// packages. A file that is missing, or neither the workspace's nor installed, is "".
func (f *finder) resolve(requests []request) []string {
	files := make([]string, len(requests))
	asked := map[request][]int{}
	alias := f.aliaser()
	for i, r := range requests {
		r = alias(r)
		if isRelative(r.name) {
			base := filepath.Join(r.dir, r.name)
			if files[i] = withExtension(base); files[i] != "" {
				continue
			}
		}
		asked[r] = append(asked[r], i)
	}
	if len(asked) > 0 {
		withResolver(func(build api.PluginBuild) {
			for r, places := range asked {
				found := build.Resolve(r.name, api.ResolveOptions{ResolveDir: r.dir, Kind: api.ResolveJSImportStatement})
				for _, i := range places {
					files[i] = found.Path
				}
			}
		})
	}
	for i, file := range files {
		switch followed := unlinked(file); {
		case !filepath.IsAbs(file):
			files[i] = ""
		case within(f.root, followed):
			files[i] = followed
		case !inNodeModules(f.rel(file)):
			files[i] = ""
		}
	}
	return files
}

// withResolver lends esbuild's resolver, which exists only while a build runs.
func withResolver(use func(api.PluginBuild)) {
	api.Build(api.BuildOptions{
		Stdin: &api.StdinOptions{}, Bundle: true, PreserveSymlinks: true, MainFields: []string{"module", "main"},
		Conditions: []string{"module", "style"},
		Plugins: []api.Plugin{{Name: "resolve", Setup: func(build api.PluginBuild) {
			build.OnStart(func() (api.OnStartResult, error) {
				use(build)
				return api.OnStartResult{}, nil
			})
		}}},
	})
}

// aliaser applies the first of the system's aliases that matches.
func (f *finder) aliaser() func(request) request {
	patterns := make([]*regexp.Regexp, len(f.sys.Aliases))
	for i, a := range f.sys.Aliases {
		if a.Regexp {
			patterns[i], _ = regexp.Compile(a.Find) // checked when it was added
		}
	}
	return func(r request) request {
		for i, a := range f.sys.Aliases {
			switch rest, ok := strings.CutPrefix(r.name, a.Find); {
			case patterns[i] != nil && patterns[i].MatchString(r.name):
				r.name = patterns[i].ReplaceAllString(r.name, a.Replacement)
			case !a.Regexp && ok && (rest == "" || rest[0] == '/' || strings.HasSuffix(a.Find, "/")):
				r.name = a.Replacement + rest
			default:
				continue
			}
			if isRelative(a.Replacement) {
				r.dir = f.root
			}
			break
		}
		return r
	}
}

func isRelative(name string) bool {
	return name == "." || name == ".." || strings.HasPrefix(name, "./") || strings.HasPrefix(name, "../")
}
