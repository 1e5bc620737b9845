package bundle

import (
	"fmt"
	"regexp"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/offprint-dev/offprint/design/harness"
)

// standIns asks the harness's plugin about imports, as esbuild would if it did the linking.
type standIns struct {
	resolver  *resolver
	resolvers []hook[api.OnResolveArgs, api.OnResolveResult]
	loaders   []hook[api.OnLoadArgs, api.OnLoadResult]
}

type hook[Args, Result any] struct {
	filter    *regexp.Regexp
	namespace string
	call      func(Args) (Result, error)
}

func (h hook[Args, Result]) applies(namespace, path string) bool {
	return (h.namespace == "" || h.namespace == namespace) && h.filter.MatchString(path)
}

func newStandIns(r *resolver) *standIns {
	s := &standIns{resolver: r}
	harness.Plugin(r.dir).Setup(api.PluginBuild{
		OnResolve: func(o api.OnResolveOptions, call func(api.OnResolveArgs) (api.OnResolveResult, error)) {
			s.resolvers = append(s.resolvers, hook[api.OnResolveArgs, api.OnResolveResult]{regexp.MustCompile(o.Filter), o.Namespace, call})
		},
		OnLoad: func(o api.OnLoadOptions, call func(api.OnLoadArgs) (api.OnLoadResult, error)) {
			s.loaders = append(s.loaders, hook[api.OnLoadArgs, api.OnLoadResult]{regexp.MustCompile(o.Filter), o.Namespace, call})
		},
		Resolve: func(spec string, o api.ResolveOptions) api.ResolveResult {
			to, err := r.resolve(o.ResolveDir, spec, byImport)
			if err != nil {
				return api.ResolveResult{Errors: []api.Message{{Text: err.Error()}}}
			}
			return api.ResolveResult{Path: to.path, Namespace: "file"}
		},
	})
	return s
}

// resolve gives the harness the first word on an import, and the resolver the last.
func (s *standIns) resolve(importer ref, dir, spec string, k kind) (ref, error) {
	args := api.OnResolveArgs{Path: spec, Importer: importer.path, Namespace: importer.namespace, ResolveDir: dir, Kind: api.ResolveJSImportStatement}
	if args.Namespace == "" {
		args.Namespace = "file"
	}
	for _, h := range s.resolvers {
		if !h.applies(args.Namespace, spec) {
			continue
		}
		switch to, err := h.call(args); {
		case err != nil:
			return ref{}, err
		case len(to.Errors) > 0:
			return ref{}, fmt.Errorf("%s", to.Errors[0].Text)
		case to.Namespace != "" && to.Namespace != "file":
			return ref{namespace: to.Namespace, path: to.Path}, nil
		case to.Path != "":
			return ref{path: to.Path}, nil
		}
	}
	return s.resolver.resolve(dir, spec, k)
}

// load returns a stand-in's TypeScript, and the folder from which its imports are resolved.
func (s *standIns) load(r ref) (text, dir string, err error) {
	for _, h := range s.loaders {
		if h.applies(r.namespace, r.path) {
			if loaded, err := h.call(api.OnLoadArgs{Path: r.path, Namespace: r.namespace}); err != nil {
				return "", "", err
			} else if loaded.Contents != nil {
				return *loaded.Contents, loaded.ResolveDir, nil
			}
		}
	}
	return "", "", fmt.Errorf("the harness has no module %q", r.path)
}
