package bundle

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/offprint-dev/offprint/artifact"
)

// source is all that decides a module's compiled code.
type source struct {
	// name is the file's, as the output speaks of it.
	name, text string
	loader     api.Loader
	// options is the JSON of the compiler's options.
	options string
	// minify is for installed code. The repo's own keeps its names, which errors and stories may show.
	minify  bool
	defines map[string]string
}

// script is a compiled module.
type script struct {
	// Code is the body of a CommonJS module, and Digest its sum.
	Code    string
	Digest  artifact.Digest
	Imports []dependency
	Shape   shape
}

// dependency is one of the modules that a script asks for.
type dependency struct {
	Spec string
	Kind kind
	// Names lists what is taken from it, where "*" is everything. With none, it is imported for its effects.
	Names []string
	// Bare says that some import of it takes nothing.
	Bare bool
}

// defines returns the constants of a build. None comes from the environment, which may hold secrets.
func defines(own map[string]string) map[string]string {
	all := map[string]string{
		"process.env":            `{"NODE_ENV":"production","STORYBOOK":"true"}`,
		"process.env.NODE_ENV":   `"production"`,
		"import.meta.env":        `{"MODE":"production","DEV":false,"PROD":true,"SSR":false,"BASE_URL":"./","STORYBOOK":"true"}`,
		"import.meta.env.DEV":    "false",
		"import.meta.hot":        "undefined",
		"import.meta.vitest":     "undefined",
		"import.meta.url":        "document.baseURI",
		"global":                 "globalThis",
		"import.meta.webpackHot": "undefined",
	}
	for name, value := range own {
		// One constant that esbuild cannot take must not fail every module.
		if len(api.Transform("", api.TransformOptions{Define: map[string]string{name: value}}).Errors) == 0 {
			all[name] = value
		}
	}
	return all
}

func (b *builder) compile(s source) (*script, error) {
	key := digest(s.name, s.text, s.options, literal([]any{s.loader, s.minify}))
	return cached(b.cache, b.cache.last.Scripts, b.cache.next.Scripts, key, nil, func() (*script, error) {
		b.slots <- struct{}{}
		defer func() { <-b.slots }()
		return s.compile()
	})
}

func (s source) compile() (*script, error) {
	built, imports := s.build(func(o *api.BuildOptions) { o.Metafile = true })
	if len(built.Errors) > 0 && strings.HasPrefix(built.Errors[0].Text, "Could not resolve") {
		s.text = hideComputedImports(s.text)
		built, imports = s.build(func(o *api.BuildOptions) { o.Metafile = true })
	}
	if len(built.Errors) > 0 {
		return nil, s.fault(built.Errors[0])
	}
	out := &script{Code: strings.TrimSpace(string(built.OutputFiles[0].Contents))}
	for _, spec := range slices.Sorted(maps.Keys(imports)) {
		out.Imports = append(out.Imports, dependency{Spec: spec, Kind: imports[spec], Names: []string{everything}})
	}
	if isESM().MatchString(built.Metafile) {
		out.Code = adaptModule(out.Code)
		module, _ := s.build(func(o *api.BuildOptions) {
			o.Format, o.Charset, o.MinifySyntax, o.MinifyIdentifiers = api.FormatESModule, api.CharsetUTF8, false, false
		})
		if len(module.Errors) == 0 {
			out.readModule(module.OutputFiles[0].Contents)
		}
	} else {
		out.readCommonJS(s.text)
		if strings.Contains(out.Code, "__esModule") {
			out.Code += "\n;__offprint.fillDefault(module.exports);"
		}
	}
	out.Digest = digest(out.Code)
	return out, nil
}

var isESM = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"format":\s*"esm"`) })

// build runs esbuild on the module alone, and returns what it imports too.
func (s source) build(adjust func(*api.BuildOptions)) (api.BuildResult, map[string]kind) {
	imports := map[string]kind{}
	var mu sync.Mutex
	options := api.BuildOptions{
		// Without its extension, the name cannot switch on Node's rules for default imports.
		Stdin:  &api.StdinOptions{Contents: s.text, Loader: s.loader, Sourcefile: strings.TrimSuffix(path.Base(s.name), path.Ext(s.name))},
		Bundle: true,
		Format: api.FormatCommonJS,
		// For a browser esbuild adds a constant, and so rebuilds its table of globals for every module.
		Platform:          api.PlatformNeutral,
		Target:            api.ES2022,
		Supported:         map[string]bool{"dynamic-import": false, "inline-script": true},
		JSX:               api.JSXAutomatic,
		TsconfigRaw:       `{"compilerOptions":` + s.options + `}`,
		Define:            s.usedDefines(),
		MinifyWhitespace:  true,
		MinifySyntax:      s.minify,
		MinifyIdentifiers: s.minify,
		LegalComments:     api.LegalCommentsNone,
		Plugins: []api.Plugin{leaveImports(func(args api.OnResolveArgs) {
			k := byImport
			switch args.Kind {
			case api.ResolveJSDynamicImport:
				k = byDynamicImport
			case api.ResolveJSRequireCall, api.ResolveJSRequireResolve:
				k = byRequire
			}
			mu.Lock()
			defer mu.Unlock()
			if earlier, ok := imports[args.Path]; !ok || k < earlier {
				imports[args.Path] = k
			}
		})},
	}
	if s.minify {
		options.LegalComments = api.LegalCommentsEndOfFile
	}
	adjust(&options)
	return api.Build(options), imports
}

// usedDefines spares esbuild, which prepares every constant anew for each module.
func (s source) usedDefines() map[string]string {
	used := maps.Clone(s.defines)
	maps.DeleteFunc(used, func(name, _ string) bool {
		first, _, _ := strings.Cut(name, ".")
		if first == "import" {
			first = "import.meta"
		}
		return !strings.Contains(s.text, first)
	})
	return used
}

// leaveImports makes esbuild report each import, and follow none.
func leaveImports(seen func(api.OnResolveArgs)) api.Plugin {
	return api.Plugin{Name: "alone", Setup: func(build api.PluginBuild) {
		build.OnResolve(api.OnResolveOptions{Filter: ".*"}, func(args api.OnResolveArgs) (api.OnResolveResult, error) {
			seen(args)
			return api.OnResolveResult{Path: args.Path, External: true}, nil
		})
	}}
}

func (s source) fault(m api.Message) error {
	f := &faultError{Message: m.Text, File: s.name}
	if strings.HasPrefix(m.Text, "Top-level await") {
		f.Message = "await at the top of a module is not supported: move it into a function, such as a story's loader"
	}
	if m.Location != nil {
		f.Line = m.Location.Line
	}
	return f
}

// lineOf returns the line on which a text first has a string literal, or else the bare words, or 0.
func lineOf(text, words string) int {
	for _, quoted := range []string{`"` + words + `"`, `'` + words + `'`, words} {
		if before, _, ok := strings.Cut(text, quoted); ok {
			return strings.Count(before, "\n") + 1
		}
	}
	return 0
}
