package bundle

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"
)

type macroPatterns struct{ glob, quoted, option, assetURL, template, hole, computed, context *regexp.Regexp }

var macros = sync.OnceValue(func() macroPatterns {
	const quoted = `(?:"[^"\n]*"|'[^'\n]*'|` + "`[^`$]*`)"
	const comment = `\s*(?:/\*.*?\*/\s*)*`
	return macroPatterns{
		glob:     regexp.MustCompile(`import\.meta\.glob(Eager)?\s*(?:<[^;]*?>)?\(\s*(` + quoted + `|\[(?:\s*` + quoted + `\s*,?)*\s*\])\s*(?:,\s*(\{(?:[^{}]|\{[^{}]*\})*\}))?\s*,?\s*\)`),
		quoted:   regexp.MustCompile(quoted),
		option:   regexp.MustCompile(`(\w+)["']?\s*:\s*\{?\s*["']?\??([\w&=-]+)`),
		assetURL: regexp.MustCompile(`new URL\(\s*(` + quoted + `)\s*,\s*import\.meta\.url\s*,?\s*\)`),
		template: regexp.MustCompile(`import\(` + comment + "`(\\.\\.?/[^`]*\\$\\{[^`]*)`\\s*\\)"),
		context:  regexp.MustCompile(`require\.context\(\s*(` + quoted + `)\s*(?:,\s*(true|false)\s*(?:,\s*/((?:[^/\\\n]|\\.)+)/(i?)\s*)?)?,?\s*\)`),
		hole:     regexp.MustCompile(`\$\{[^}]*\}`),
		computed: regexp.MustCompile(`\b(?:import|require)\(` + comment + `(["']\.\.?/[^"']*["']\s*\+|` + "`\\.\\.?/[^`]*\\$\\{)"),
	}
})

// expandMacros replaces what Vite and webpack resolve while they build with plain imports. Lines keep their numbers.
func (m *module) expandMacros(text string) (string, error) {
	var hoisted []string
	var failure error
	replace := func(clue string, pattern func() *regexp.Regexp, with func(match []string) string) {
		if strings.Contains(text, clue) {
			text = pattern().ReplaceAllStringFunc(text, func(whole string) string {
				made := with(pattern().FindStringSubmatch(whole))
				return made + strings.Repeat("\n", max(0, strings.Count(whole, "\n")-strings.Count(made, "\n")))
			})
		}
	}
	replace("import.meta.glob", func() *regexp.Regexp { return macros().glob }, func(match []string) string {
		options := map[string]string{}
		for _, option := range macros().option.FindAllStringSubmatch(match[3], -1) {
			options[option[1]] = option[2]
		}
		var patterns, members []string
		for _, quoted := range macros().quoted.FindAllString(match[2], -1) {
			patterns = append(patterns, quoted[1:len(quoted)-1])
		}
		files, err := m.glob(patterns)
		if err != nil {
			failure = (*faultError)(m.problemWith(match[0], err))
		}
		for _, key := range slices.Sorted(maps.Keys(files)) {
			spec, pick := literal(strings.TrimSuffix(files[key]+"?"+cmp.Or(options["query"], options["as"]), "?")), ""
			if name := options["import"]; name != "" {
				pick = "[" + literal(name) + "]"
			} else if options["as"] != "" {
				pick = ".default"
			}
			value := fmt.Sprintf("()=>import(%s).then(m=>m%s)", spec, pick)
			if match[1] != "" || options["eager"] == "true" {
				value = fmt.Sprintf("__glob%d%s", len(hoisted), pick)
				hoisted = append(hoisted, fmt.Sprintf("\nimport * as __glob%d from %s;", len(hoisted), spec))
			}
			members = append(members, literal(key)+":"+value)
		}
		return "Object.assign({" + strings.Join(members, ",") + "})"
	})
	replace("import.meta.url", func() *regexp.Regexp { return macros().assetURL }, func(match []string) string {
		name := match[1][1 : len(match[1])-1]
		if ext := filepath.Ext(name); scriptLoader(ext) != scriptLoader("") && ext != ".json" || !m.b.disk.isFile(filepath.Join(m.dir, name)) {
			return match[0]
		}
		hoisted = append(hoisted, fmt.Sprintf("\nimport __url%d from %s;", len(hoisted), literal("./"+name+"?url")))
		return fmt.Sprintf("new URL(__url%d,document.baseURI)", len(hoisted)-1)
	})
	if m.pkg == nil {
		replace("require.context", func() *regexp.Regexp { return macros().context }, func(match []string) string {
			made, err := m.requireContext(match[1][1:len(match[1])-1], match[2] != "false", "(?"+match[4]+":"+match[3]+")")
			if err != nil {
				failure = (*faultError)(m.problemWith(match[0], err))
			}
			return made
		})
		replace("import(", func() *regexp.Regexp { return macros().template }, func(match []string) string {
			pattern, query, _ := strings.Cut(macros().hole.ReplaceAllString(match[1], "*"), "?")
			files, _ := m.glob([]string{pattern}) // with none, the import fails when it is run
			var members []string
			for _, key := range slices.Sorted(maps.Keys(files)) {
				key = strings.TrimSuffix(key+"?"+query, "?")
				members = append(members, fmt.Sprintf("%s:()=>import(%[1]s)", literal(key)))
			}
			return "__offprint.pick({" + strings.Join(members, ",") + "},`" + match[1] + "`)"
		})
	}
	return text + strings.Join(hoisted, ""), failure
}

// requireContext writes webpack's function over those files of a folder that the filter matches.
func (m *module) requireContext(dir string, deep bool, filter string) (string, error) {
	wanted, err := regexp.Compile(filter)
	if err != nil {
		return "", fmt.Errorf("require.context: %w", err)
	}
	base, pattern := filepath.Join(m.dir, dir), "/*"
	if !isRelative(dir) {
		base = m.b.resolver.folder(m.dir, dir)
	}
	if deep {
		pattern = "/**/*"
	}
	files, err := m.glob([]string{relative(m.dir, base, "./") + pattern})
	var members []string
	for _, spec := range slices.Sorted(maps.Values(files)) {
		if key := relative(base, filepath.Join(m.dir, spec), "./"); wanted.MatchString(key) {
			members = append(members, fmt.Sprintf("%s:()=>require(%s)", literal(key), literal(spec)))
		}
	}
	return "__offprint.context({" + strings.Join(members, ",") + "})", err
}

// hideComputedImports keeps esbuild from searching the disk for a path that is put together when the code runs.
func hideComputedImports(text string) string {
	return macros().computed.ReplaceAllStringFunc(text, func(call string) string {
		return strings.Replace(call, "(", "(__offprint.nothing??", 1)
	})
}

// glob maps each matching file's key, as Vite writes it, to an import of the file.
func (m *module) glob(patterns []string) (map[string]string, error) {
	b, files := m.b, map[string]string{}
	var excluded []string
	for _, pattern := range patterns {
		if rest, ok := strings.CutPrefix(pattern, "!"); ok {
			excluded = append(excluded, rest)
			continue
		}
		base, rest := doublestar.SplitPattern(pattern)
		dir, keyFrom, keyPrefix := filepath.Join(m.dir, base), m.dir, "./"
		if !isRelative(base) {
			dir, keyFrom, keyPrefix = b.resolver.folder(m.dir, base), b.dir, "/"
		}
		if target := b.disk.real(dir); !under(b.disk.workspace, target) && !b.disk.installed(target) {
			return nil, fmt.Errorf("%s %w: it is outside the workspace", pattern, errRefused)
		}
		for _, name := range b.disk.match(dir, rest) {
			if file := filepath.Join(dir, name); file != m.path && !strings.Contains("/"+name, "/.") {
				files[relative(keyFrom, file, keyPrefix)] = relative(m.dir, file, "./")
			}
		}
	}
	maps.DeleteFunc(files, func(key, _ string) bool {
		return slices.ContainsFunc(excluded, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, key) })
	})
	return files, nil
}

func relative(dir, file, prefix string) string {
	rel, _ := filepath.Rel(dir, file) // both are absolute
	if rel = filepath.ToSlash(rel); isRelative(rel) {
		return rel
	}
	return prefix + rel
}

// folder finds the folder that a root-absolute or aliased glob starts from.
func (r *resolver) folder(from, spec string) string {
	candidates := r.tsconfig(from).candidates(spec + "/")
	for _, a := range r.aliases {
		if a.pattern.MatchString(spec) {
			candidates = append(candidates, a.pattern.ReplaceAllString(spec, a.replacement))
		}
	}
	for _, dir := range candidates {
		if dir = filepath.Clean(dir); r.disk.isDir(dir) {
			return dir
		}
	}
	return filepath.Join(r.dir, spec)
}

// match lists the files under dir that a pattern matches, sorted. It enters no package, symlinked folder or git data.
func (d *disk) match(dir, pattern string) []string {
	pattern = strings.NewReplacer("@(", "{", "(", "{", ")", "}", "|", ",").Replace(pattern)
	var names []string
	var walk func(prefix string, depth int)
	walk = func(prefix string, depth int) {
		for name, mode := range d.list(filepath.Join(dir, prefix)) {
			if !mode.IsDir() {
				if doublestar.MatchUnvalidated(pattern, prefix+name) && d.isFile(filepath.Join(dir, prefix, name)) {
					names = append(names, prefix+name)
				}
			} else if name != "node_modules" && name != ".git" && (depth > 0 || strings.Contains(pattern, "**")) {
				walk(prefix+name+"/", depth-1)
			}
		}
	}
	walk("", strings.Count(pattern, "/"))
	slices.Sort(names)
	return names
}
