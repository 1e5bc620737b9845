package props

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"

	"github.com/offprint-dev/offprint/design/props/tsc"
)

// each runs jobs side by side, so that the compiler never waits for the next question.
func each(program *tsc.Program, jobs int, do func(q *tsc.Query, i int)) []error {
	errs := make([]error, jobs)
	var running errgroup.Group
	running.SetLimit(16)
	for i := range jobs {
		running.Go(func() error {
			q := &tsc.Query{Program: program}
			do(q, i)
			errs[i] = q.Err
			return nil
		})
	}
	_ = running.Wait()
	return errs
}

// examine asks the checker about targets, which are either all single exports or all whole modules.
func (g *group) examine(targets []target, ambient []string) (*tsc.Program, []answer, error) {
	names := make([][]string, len(targets))
	for i, t := range targets {
		if isPath(t.export) {
			names[i] = []string{t.export}
		}
	}
	answers := make([]answer, len(targets))
	if targets[0].export == everything {
		program, calls, err := g.load(targets, slices.Repeat([][]string{{""}}, len(targets)), ambient)
		if err != nil {
			return nil, nil, err
		}
		for i, t := range targets {
			filter := func(all []string) []string { return all }
			if module := path.Join(g.workspace, t.module); isJavaScript(module) && isDeclaration(g.files[t.module]) {
				filter = realNames(module)
			}
			if names[i], err = list(program, calls[i].Children()[0]); err != nil {
				return nil, nil, err
			}
			names[i] = filter(names[i])
		}
	}
	program, calls, err := g.load(targets, names, ambient)
	if err != nil {
		return nil, nil, err
	}
	found, isComponent := make([]Export, len(calls)), make([]bool, len(calls))
	errs := each(program, len(calls), func(q *tsc.Query, i int) { found[i].Doc, isComponent[i] = document(q, calls[i]) })
	next := 0
	for i, t := range targets {
		for _, name := range names[i] {
			if errs[next] != nil {
				answers[i].Failed = fmt.Sprintf("%s (%v)", name, errs[next])
			} else if isComponent[next] {
				answers[i].Exports = append(answers[i].Exports, Export{name, t.module, found[next].Doc})
			}
			next++
		}
	}
	return program, answers, nil
}

// load makes a program around a file that calls each named export, and returns those calls.
// A call makes the checker fill in a generic component's defaults, as using it would.
func (g *group) load(targets []target, names [][]string, ambient []string) (*tsc.Program, []tsc.Node, error) {
	server, err := g.start()
	if err != nil {
		return nil, nil, err
	}
	options := tsc.Options{Roots: append(slices.Clone(ambient), g.probe), Paths: g.Paths, Conditions: g.Conditions}
	var probe strings.Builder
	want := 0
	for i, t := range targets {
		file := g.files[t.module]
		if ext := path.Ext(file); isDeclaration(file) {
			file = strings.TrimSuffix(file, ".d"+ext) + strings.Replace(ext, "t", "j", 1)
		} else if isInstalled(file) && isJavaScript(file) {
			options.JSDepth = 4
		}
		fmt.Fprintf(&probe, "import * as m%d from %s;\n", i, strconv.Quote(file))
		for _, name := range names[i] {
			fmt.Fprintf(&probe, "%s();\n", strings.TrimSuffix(fmt.Sprintf("m%d.%s", i, name), "."))
			want++
		}
	}
	options.Virtual = map[string]string{g.probe: probe.String()}
	program, err := server.Load(options)
	if err != nil {
		return nil, nil, err
	}
	q := &tsc.Query{Program: program}
	calls := slices.Collect(q.File(g.probe).Find(tsc.Call))
	if q.Err == nil && len(calls) != want {
		q.Err = fmt.Errorf("the compiler read %d of %d exports' names", len(calls), want)
	}
	return program, calls, q.Err
}

// list names the components among a module's exports, and among their members.
func list(program *tsc.Program, module tsc.Node) ([]string, error) {
	q := &tsc.Query{Program: program}
	exports := q.Properties(q.TypeAt(module))
	names := make([][]string, len(exports))
	errs := each(program, len(exports), func(q *tsc.Query, i int) {
		export := exports[i]
		if !capitalized(export.Name) && export.Name != "default" {
			return
		}
		t := q.TypeOf(export)
		if renders(q, export) {
			names[i] = append(names[i], export.Name)
		}
		if !t.Is(tsc.Object|tsc.Intersection) || isContext(q, t) || export.Name == "default" {
			return
		}
		for _, member := range q.Properties(t) {
			if capitalized(member.Name) && renders(q, member) {
				names[i] = append(names[i], export.Name+"."+member.Name)
			}
		}
	})
	for _, err := range append(errs, q.Err) {
		if err != nil {
			return nil, err
		}
	}
	all := slices.Sorted(slices.Values(slices.Concat(names...)))
	if len(all) > 1 { // beside named exports, a default one repeats one of them
		all = slices.DeleteFunc(all, func(name string) bool { return name == "default" && hasTwin(q, exports) })
	}
	return all, q.Err
}

// hasTwin reports whether the default export also goes by a name.
func hasTwin(q *tsc.Query, exports []tsc.Symbol) bool {
	unnamed := exports[slices.IndexFunc(exports, func(s tsc.Symbol) bool { return s.Name == "default" })]
	return slices.ContainsFunc(exports, func(s tsc.Symbol) bool { return s.Name != "default" && q.TypeOf(s).ID == q.TypeOf(unnamed).ID })
}

var rendered = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(Promise<)?(\w+\.)*(\w*Element|ReactNode|ReactPortal)\b|^(any|null)$`)
})

// renders reports whether a value can be used as a JSX tag.
func renders(q *tsc.Query, s tsc.Symbol) bool {
	t := q.TypeOf(s)
	if t.Is(tsc.Any) { // React's types are missing, so the source must tell
		origin := trace(q, q.Target(s))
		wrapped := slices.ContainsFunc(origin.wrappers, func(w string) bool { return strings.Contains(w, "styled") || strings.HasSuffix(w, "lazy") })
		return (likelyComponent(s.Name) || s.Name == "default") && (origin.body.Exists() || wrapped)
	}
	t = q.Members(q.Defined(t))[0] // ComponentType is a union
	if t.ID == 0 || isContext(q, t) {
		return false
	}
	if constructors := q.Constructors(t); len(constructors) > 0 {
		return q.Property(q.Result(constructors[0]), "render").ID != 0
	}
	calls := q.Calls(t)
	if len(calls) == 0 {
		return false
	}
	call := calls[len(calls)-1]
	if len(call.Parameters) > 2 || q.FirstParameter(call).Is(tsc.String|tsc.Number) {
		return false
	}
	return slices.ContainsFunc(q.Members(q.Result(call)), func(result tsc.Type) bool {
		text := q.Text(result)
		return rendered().MatchString(text) && !strings.HasPrefix(text, "HTML") && (text != "null" || !q.Result(call).Is(tsc.Union))
	})
}

// isContext tells a context, which React 19 lets one render, from a component.
func isContext(q *tsc.Query, t tsc.Type) bool {
	return q.Property(t, "Consumer").ID != 0 && q.Property(t, "Provider").ID != 0
}

func capitalized(name string) bool {
	first, _ := utf8.DecodeRuneInString(name)
	return unicode.IsUpper(first) && isPath(name) && !strings.Contains(name, ".")
}

// isPath reports whether name is identifiers joined by dots.
func isPath(name string) bool {
	for part := range strings.SplitSeq(name, ".") {
		if part == "" || unicode.IsDigit(rune(part[0])) || strings.ContainsFunc(part, func(r rune) bool { return !isWord(r) }) {
			return false
		}
	}
	return true
}

func isWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r == '$' }
