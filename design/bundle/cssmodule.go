package bundle

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/evanw/esbuild/pkg/api"
)

// classPrefix starts the classes of a CSS module. It comes from the file's path, and nothing else.
func classPrefix(label string) string {
	label, _, _ = strings.Cut(label, "?")
	return identifier(slug(stem(label))) + "_" + digest(label).String()[:7]
}

// moduleLinks is what a CSS module says to JavaScript beyond its own classes.
type moduleLinks struct {
	// composed lists the files whose classes it composes.
	composed []string
	// values comes from :export and @value.
	values map[string]string
}

type modulePatterns struct{ composes, export, value, word, member, borrowed *regexp.Regexp }

var modules = sync.OnceValue(func() modulePatterns {
	return modulePatterns{
		composes: regexp.MustCompile(`composes\s*:([\w\s-]+?)\sfrom\s*["']([^"']+)["']`),
		export:   regexp.MustCompile(`:export\s*\{([^}]*)\}`),
		value:    regexp.MustCompile(`@value\s+([\w-]+)\s*:\s*([^;]+);`),
		word:     regexp.MustCompile(`[.#]?[\w-]+:?`),
		member:   regexp.MustCompile(`(?m)^  ("(?:[^"\\]|\\.)*"|[^\s:]+): (".*"),?$`),
		borrowed: regexp.MustCompile(`composed--(\d+)--([\w-]+)`),
	}
})

// unlinkModule takes out of a CSS module what esbuild cannot compile without other files, or at all.
func unlinkModule(text string) (string, *moduleLinks) {
	l := &moduleLinks{values: map[string]string{}}
	if !strings.Contains(text, "composes") && !strings.Contains(text, ":export") && !strings.Contains(text, "@value") {
		return text, l
	}
	p := modules()
	for _, match := range p.value.FindAllStringSubmatch(text, -1) {
		l.values[match[1]] = strings.TrimSpace(match[2])
	}
	if len(l.values) > 0 {
		text = p.word.ReplaceAllStringFunc(p.value.ReplaceAllString(text, ""), func(word string) string {
			if value, ok := l.values[word]; ok {
				return value
			}
			return word
		})
	}
	for _, match := range p.export.FindAllStringSubmatch(text, -1) {
		for declaration := range strings.SplitSeq(match[1], ";") {
			if name, value, ok := strings.Cut(declaration, ":"); ok {
				l.values[strings.TrimSpace(name)] = strings.TrimSpace(value)
			}
		}
	}
	return p.composes.ReplaceAllStringFunc(p.export.ReplaceAllString(text, ""), func(rule string) string {
		match := p.composes.FindStringSubmatch(rule)
		if !slices.Contains(l.composed, match[2]) {
			l.composed = append(l.composed, match[2])
		}
		rule = "composes:"
		for name := range strings.FieldsSeq(match[1]) {
			rule += fmt.Sprintf(" composed--%d--%s", slices.Index(l.composed, match[2]), name)
		}
		return rule + " from global"
	}), l
}

// script is the module that JavaScript gets by importing the sheet.
func (l *moduleLinks) script(classes map[string]string) *script {
	maps.Copy(l.values, classes)
	object := literal(l.values)
	var imports []dependency
	for _, spec := range l.composed {
		if !strings.Contains(spec, ".module.") {
			spec += "?module"
		}
		imports = append(imports, dependency{Spec: spec, Names: []string{everything}})
	}
	if len(imports) > 0 {
		object = modules().borrowed.ReplaceAllStringFunc(object, func(class string) string {
			match := modules().borrowed.FindStringSubmatch(class)
			if i, _ := strconv.Atoi(match[1]); i < len(imports) {
				return fmt.Sprintf(`"+require(%s)[%q]+"`, literal(imports[i].Spec), match[2])
			}
			return class
		})
	}
	s := plainScript("module.exports=__offprint.classes(" + object + ");")
	s.Imports = imports
	return s
}

// compileModule has esbuild scope the sheet. It names classes after the file, so the prefix stands as the file's name.
func compileModule(from source, prefix, text string) (*compiledStyle, error) {
	built := api.Build(api.BuildOptions{
		Stdin:         &api.StdinOptions{Contents: `export { default } from "sheet"`},
		Bundle:        true,
		Format:        api.FormatESModule,
		Outfile:       "out.js",
		Charset:       api.CharsetUTF8,
		TsconfigRaw:   "{}",
		LegalComments: api.LegalCommentsNone,
		Plugins: []api.Plugin{{Name: "sheet", Setup: func(build api.PluginBuild) {
			build.OnResolve(api.OnResolveOptions{Filter: ".*"}, func(args api.OnResolveArgs) (api.OnResolveResult, error) {
				if args.Kind == api.ResolveJSImportStatement {
					return api.OnResolveResult{Path: prefix, Namespace: "sheet"}, nil
				}
				return api.OnResolveResult{Path: args.Path, External: true}, nil
			})
			build.OnLoad(api.OnLoadOptions{Filter: ".*"}, func(api.OnLoadArgs) (api.OnLoadResult, error) {
				return api.OnLoadResult{Contents: &text, Loader: api.LoaderLocalCSS}, nil
			})
		}}},
	})
	if len(built.Errors) > 0 {
		return nil, styleFault(from, built.Errors[0])
	}
	out, classes := &compiledStyle{}, map[string]string{}
	for _, file := range built.OutputFiles {
		if strings.HasSuffix(file.Path, ".css") {
			var err error
			if out, err = compileStyle(from, "", string(file.Contents)); err != nil {
				return nil, err
			}
			continue
		}
		for _, match := range modules().member.FindAllStringSubmatch(string(file.Contents), -1) {
			name, err := strconv.Unquote(match[1])
			if err != nil {
				name = match[1]
			}
			classes[name], _ = strconv.Unquote(match[2]) // the pattern matched a string
		}
	}
	out.Classes, out.Scoped = classes, !strings.Contains(out.Text, "@font-face") && !strings.Contains(out.Text, "@property")
	for _, r := range readRules(out.Text) {
		for selector := range strings.SplitSeq(r.selector, ",") {
			out.Scoped = out.Scoped && (strings.Contains(selector, prefix) || strings.Contains(r.context, prefix) || strings.Count(r.selector, "(") > 0 && strings.Contains(r.selector, prefix))
		}
	}
	return out, nil
}
