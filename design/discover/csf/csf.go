// Package csf lists the stories of a file in Component Story Format without
// running it, and names them as Storybook does.
package csf

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/evanw/esbuild/pkg/api"
	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"

	"github.com/offprint-dev/offprint/design"
)

// Version changes whenever Parse could give another answer.
const Version = "1"

// File is what a story file declares.
type File struct {
	Title string `json:",omitempty"`
	// ID takes the place of the title in ids.
	ID        string  `json:",omitempty"`
	Component *Import `json:",omitempty"`
	// Imports are the capitalised names that a file with no component imports: one of them may be its subject.
	Imports map[string]Import `json:",omitempty"`
	Stories []Story           `json:",omitempty"`
	// Problem says why there are no stories. Title is then a guess.
	Problem *design.Problem `json:",omitempty"`
}

// Import is something that another module exports. Export may be dotted, and is empty for the whole module.
type Import struct{ From, Export string }

// Story is one of a file's exports.
type Story struct {
	Export, Name string
	// ID is set if the story fixes its own.
	ID   string `json:",omitempty"`
	Line int
}

// Loader is how esbuild reads a source file. Plain .js often holds JSX.
func Loader(name string) api.Loader {
	switch strings.ToLower(path.Ext(name)) {
	case ".ts", ".mts", ".cts":
		return api.LoaderTS
	case ".tsx":
		return api.LoaderTSX
	}
	return api.LoaderJSX
}

// Parse reads the source of the story file called name.
func Parse(name string, source []byte) File {
	f, problem := read(name, source)
	if problem == nil {
		return f
	}
	problem.File = name
	f = File{Problem: problem}
	if match := regexp.MustCompile(`(?s)(?:export\s+default|\bmeta\b[^\n=]*=|\.meta\()[^{;]*\{[^{}]*?\btitle\s*:\s*['"]([^'"\n]+)['"]`).FindSubmatch(source); match != nil {
		f.Title = string(match[1])
	}
	return f
}

func read(name string, source []byte) (File, *design.Problem) {
	plain := api.Transform(string(source), api.TransformOptions{Loader: Loader(name), Target: api.ES2022, Charset: api.CharsetUTF8})
	if len(plain.Errors) > 0 {
		problem := &design.Problem{Message: plain.Errors[0].Text}
		if at := plain.Errors[0].Location; at != nil {
			problem.Line = at.Line
		}
		return File{}, problem
	}
	ast, err := js.Parse(parse.NewInputBytes(plain.Code), js.Options{})
	if err != nil {
		message, _, _ := strings.Cut(err.Error(), " on line ") // a line of the compiled text
		return File{}, &design.Problem{Message: message, Line: 1}
	}
	r := reader{module: newModule(ast), source: source}
	return r.file()
}

type reader struct {
	*module
	source []byte
}

func (r reader) problem(near, format string, args ...any) *design.Problem {
	at := max(0, bytes.Index(r.source, []byte(near)))
	return &design.Problem{Message: fmt.Sprintf(format, args...), Line: 1 + bytes.Count(r.source[:at], []byte("\n"))}
}

func (r reader) file() (f File, problem *design.Problem) {
	meta, factory := r.findMeta()
	if meta == nil && bytes.Contains(r.source, []byte("storiesOf(")) {
		return f, r.problem("storiesOf(", "storiesOf is not supported: write the stories in Component Story Format")
	}
	if _, ok := r.value(meta).(*js.ObjectExpr); !ok {
		return f, r.problem("export default", "a story file needs an object as its default export, or a call of preview.meta")
	}
	for _, key := range []struct {
		name string
		to   *string
	}{{"title", &f.Title}, {"id", &f.ID}} {
		if value := r.field(meta, key.name); value != nil {
			if *key.to, _ = r.text(value); Slug(*key.to) == "" {
				return f, r.problem(key.name+":", "the %s must be a plain string with a letter or digit in it", key.name)
			}
		}
	}
	if f.Component = r.imported(r.field(meta, "component")); f.Component == nil {
		f.Imports = map[string]Import{}
		for name, from := range r.imports {
			if name != "" && 'A' <= name[0] && name[0] <= 'Z' {
				f.Imports[name] = from
			}
		}
	}
	f.Stories = r.stories(factory)
	for _, key := range []string{"includeStories", "excludeStories"} {
		if value := r.field(meta, key); value != nil {
			matches, err := r.matcher(value)
			if err != nil {
				return f, r.problem(key, "%s: %v", key, err)
			}
			f.Stories = slices.DeleteFunc(f.Stories, func(s Story) bool { return matches(s.Export) == (key == "excludeStories") })
		}
	}
	return f, nil
}

func (r reader) findMeta() (meta js.IExpr, factory bool) {
	if name, argument := r.method(r.meta); name == "meta" {
		return argument, true
	}
	if r.meta == nil {
		for _, value := range r.values {
			if name, argument := r.method(value); name == "meta" && r.fromPreview(value) {
				return argument, true
			}
		}
	}
	return r.meta, false
}

// fromPreview reports whether a chain of calls starts at the import of Storybook's preview file.
func (r reader) fromPreview(e js.IExpr) bool {
	switch e := e.(type) {
	case *js.CallExpr:
		return r.fromPreview(e.X)
	case *js.DotExpr:
		return r.fromPreview(e.X)
	}
	return strings.Contains(r.imports[dotted(e)].From, "preview")
}

func (r reader) imported(component js.IExpr) *Import {
	root, member, _ := strings.Cut(dotted(r.value(component)), ".")
	from, ok := r.imports[root]
	if !ok {
		return nil
	}
	from.Export = strings.Trim(from.Export+"."+member, ".")
	return &from
}

func (r reader) stories(factory bool) (stories []Story) {
	lines := declarationLines(r.source)
	for _, e := range r.exports {
		story := r.values[e.local]
		if _, isAlias := story.(*js.Var); isAlias && !factory {
			story = nil // Storybook names it after its export, not after what it refers to
		}
		if _, isImport := r.imports[e.local]; factory && e.local != "" && !isImport {
			var method string
			if method, story = r.method(story); method != "story" && method != "extend" {
				continue
			}
		}
		if slices.Contains([]string{"__namedExportsOrder", "__esModule", "__page"}, e.name) {
			continue
		}
		name, _ := r.text(r.field(story, "name"))
		storyName, _ := r.text(r.storyNames[e.local])
		id, _ := r.text(r.field(r.field(story, "parameters"), "__id"))
		stories = append(stories, Story{Export: e.name, Name: cmp.Or(storyName, name, Words(e.name)), ID: id, Line: cmp.Or(lines[e.local], lines[e.name])})
	}
	if order, ok := r.texts(r.values["__namedExportsOrder"]); ok {
		rank := func(s Story) uint { return uint(slices.Index(order, s.Export)) } //nolint:gosec // -1 wraps, which puts the unlisted last
		slices.SortStableFunc(stories, func(a, b Story) int { return cmp.Compare(rank(a), rank(b)) })
	}
	return stories
}

// matcher reads includeStories or excludeStories.
func (r reader) matcher(e js.IExpr) (func(string) bool, error) {
	if names, ok := r.texts(e); ok {
		return func(name string) bool { return slices.Contains(names, name) }, nil
	}
	pattern, ok := r.text(e)
	if literal, isLiteral := r.value(e).(*js.LiteralExpr); isLiteral && literal.TokenType == js.RegExpToken {
		end := bytes.LastIndexByte(literal.Data, '/')
		pattern, ok = string(literal.Data[1:end]), true
		if bytes.ContainsRune(literal.Data[end:], 'i') {
			pattern = "(?i)" + pattern
		}
	}
	if !ok {
		return nil, fmt.Errorf("write a list of names or a regular expression, not %.40s", e)
	}
	re, err := regexp.Compile(pattern)
	if err != nil {
		return nil, fmt.Errorf("%w; list the names instead", err)
	}
	return re.MatchString, nil
}

var declaration = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\s*(export\s+)?(?:const|let|var|(?:async\s+)?function)\s+([\pL\pN_$]+)`)
})

// declarationLines finds names in the source as written, since compiling moves lines. Exports win over inner variables.
func declarationLines(source []byte) map[string]int {
	lines, n := map[string]int{}, 0
	for line := range bytes.Lines(source) {
		n++
		if match := declaration().FindSubmatch(line); match != nil && (match[1] != nil || lines[string(match[2])] == 0) {
			lines[string(match[2])] = n
		}
	}
	return lines
}
