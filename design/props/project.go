package props

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"

	"github.com/offprint-dev/offprint/design"
	"github.com/offprint-dev/offprint/design/config"
)

// resolution is all that is taken from a tsconfig.json: how imports find files.
type resolution struct {
	Paths      map[string][]string // absolute
	Conditions []string
}

// tsconfig is a config file, with what it extends merged in.
type tsconfig struct {
	baseURL, pathsDir string
	paths             map[string][]string
	conditions        []string
	references        []string
}

// nearestConfig returns the config file that governs a folder, or "". seen remembers folders.
func nearestConfig(sys *design.System, dir string, seen map[string]string) string {
	if found, ok := seen[dir]; ok {
		return found
	}
	found := firstFile(dir+"/tsconfig.json", dir+"/jsconfig.json")
	if found == "" && len(dir) > len(sys.Workspace) {
		found = nearestConfig(sys, path.Dir(dir), seen)
	}
	seen[dir] = found
	return found
}

// resolutionOf reads a config file. The compiler is not asked to, because it rejects
// options that most repos still have, and because a warm run must not start it.
func resolutionOf(sys *design.System, file string) resolution {
	r := resolution{Paths: map[string][]string{}}
	for _, alias := range sys.Aliases {
		if strings.HasPrefix(alias.Replacement, ".") && !alias.Regexp && !strings.Contains(alias.Find, "*") {
			find, to := strings.TrimSuffix(alias.Find, "/"), absolute(sys, alias.Replacement)
			r.Paths[find], r.Paths[find+"/*"] = []string{to}, []string{to + "/*"}
		}
	}
	var root tsconfig
	root.read(file, path.Dir(file), 0)
	// A config that only lists others beside it, as Vite's does, leaves its paths to them.
	var configs []tsconfig
	for _, reference := range slices.Backward(root.references) {
		if path.Dir(reference) == path.Dir(file) {
			var c tsconfig
			c.read(reference, path.Dir(file), 0)
			configs = append(configs, c)
		}
	}
	for _, c := range append(configs, root) {
		base := c.pathsDir
		if c.baseURL != "" {
			base = c.baseURL
			r.Paths["*"] = []string{base + "/*"}
		}
		for pattern, places := range c.paths {
			r.Paths[pattern] = nil
			for _, place := range places {
				r.Paths[pattern] = append(r.Paths[pattern], locate(base, path.Dir(file), place))
			}
		}
		r.Conditions = append(r.Conditions, c.conditions...)
	}
	return r
}

func (c *tsconfig) read(file, configDir string, depth int) {
	var raw struct {
		Extends         any
		References      []struct{ Path string }
		CompilerOptions struct {
			BaseURL          *string
			Paths            map[string][]string
			CustomConditions []string
		}
	}
	const maxDepth = 8 // ends a cycle
	if depth > maxDepth {
		return
	}
	readJSON(file, &raw)
	dir := path.Dir(file)
	for _, base := range texts(raw.Extends) {
		if strings.HasPrefix(base, ".") {
			base = path.Join(dir, base)
		} else {
			base = cmp.Or(installed(dir, base+".json"), installed(dir, base))
		}
		c.read(firstFile(base, base+".json", base+"/tsconfig.json"), configDir, depth+1)
	}
	options := raw.CompilerOptions
	if options.BaseURL != nil {
		c.baseURL = locate(dir, configDir, *options.BaseURL)
	}
	if options.Paths != nil {
		c.paths, c.pathsDir = options.Paths, dir
	}
	if options.CustomConditions != nil {
		c.conditions = options.CustomConditions
	}
	c.references = nil // they are not inherited
	for _, reference := range raw.References {
		c.references = append(c.references, path.Join(dir, reference.Path))
	}
}

func locate(base, configDir, place string) string {
	if rest, ok := strings.CutPrefix(place, "${configDir}"); ok {
		return path.Join(configDir, rest)
	} else if filepath.IsAbs(place) {
		return filepath.ToSlash(place)
	}
	return path.Join(base, place)
}

// readJSON reads what it can of a file that may have comments and trailing commas. The build reports a broken one.
func readJSON(file string, into any) {
	text, err := config.ReadText(file)
	if err != nil {
		return
	}
	var plain []byte
	for lexer := js.NewLexer(parse.NewInputBytes(text)); ; {
		switch kind, token := lexer.Next(); kind {
		case js.ErrorToken:
			_ = json.Unmarshal(plain, into)
			return
		case js.WhitespaceToken, js.LineTerminatorToken, js.CommentToken, js.CommentLineTerminatorToken:
		case js.CloseBraceToken, js.CloseBracketToken:
			if n := len(plain); n > 0 && plain[n-1] == ',' {
				plain = plain[:n-1]
			}
			fallthrough
		default:
			plain = append(plain, token...)
		}
	}
}

// typesOf returns the file that has a module's types: for built JavaScript, its declarations if there are any.
func typesOf(module string) string {
	ext := path.Ext(module)
	if !isJavaScript(module) {
		return module
	}
	if beside := firstFile(declarationFor(module), strings.TrimSuffix(module, ext)+".d.ts"); beside != "" {
		return beside
	}
	root := packageOf(path.Dir(module))
	var pkg struct {
		Name, Types, Typings           string
		Main, Module, Browser, Exports any
	}
	readJSON(root+"/package.json", &pkg)
	subpaths := map[string]any{".": pkg.Exports}
	if exports, ok := pkg.Exports.(map[string]any); ok && exports["."] != nil {
		subpaths = maps.Clone(exports)
	}
	subpaths["."] = []any{subpaths["."], pkg.Types, pkg.Typings, pkg.Main, pkg.Module, pkg.Browser}
	for _, subpath := range slices.Sorted(maps.Keys(subpaths)) {
		var files, candidates []string
		for _, file := range texts(subpaths[subpath]) {
			if file = path.Join(root, file); isDeclaration(file) {
				candidates = append(candidates, file)
			} else {
				files = append(files, file)
			}
		}
		if !slices.Contains(files, module) {
			continue
		}
		for _, file := range files {
			candidates = append(candidates, declarationFor(file))
		}
		community := installed(root, "@types/"+strings.NewReplacer("@", "", "/", "__").Replace(pkg.Name))
		return cmp.Or(firstFile(append(candidates, path.Join(root, subpath, "index.d.ts"), path.Join(community, subpath, "index.d.ts"))...), module)
	}
	return module
}

func declarationFor(script string) string {
	ext := path.Ext(script)
	return strings.TrimSuffix(script, ext) + ".d" + strings.Replace(strings.TrimSuffix(ext, "x"), "j", "t", 1)
}

// texts lists the strings in a JSON value.
func texts(value any) (all []string) {
	switch v := value.(type) {
	case string:
		return []string{v}
	case []any:
		for _, item := range v {
			all = append(all, texts(item)...)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			all = append(all, texts(v[key])...)
		}
	}
	return all
}

// installed returns the real path of a name under the nearest node_modules that has it, or "".
func installed(dir, name string) string {
	for dir := range upward(filepath.ToSlash(dir)) {
		if found, err := filepath.EvalSymlinks(path.Join(dir, "node_modules", name)); err == nil {
			return filepath.ToSlash(found)
		}
	}
	return ""
}

// packageOf returns the nearest folder with a package.json that names a package or workspace, or else dir.
func packageOf(dir string) string {
	for at := range upward(dir) {
		// Built folders often have one that only states the module type.
		if text, _ := os.ReadFile(at + "/package.json"); strings.Count(string(text), ":") > 2 || strings.Contains(string(text), `"name"`) {
			return at
		}
	}
	return dir
}
