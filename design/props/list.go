package props

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/offprint-dev/offprint/design/props/tsc"
)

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
		if renders(q, export) {
			names[i] = append(names[i], export.Name)
		}
		if export.Name != "default" {
			for _, part := range partsOf(q, q.TypeOf(export)) {
				names[i] = append(names[i], export.Name+"."+part.Name)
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

// partsOf lists the components among the members of a component or a namespace, by name.
func partsOf(q *tsc.Query, t tsc.Type) (parts []tsc.Symbol) {
	if !t.Is(tsc.Object|tsc.Intersection) || isContext(q, t) {
		return nil
	}
	for _, member := range q.Properties(t) {
		if capitalized(member.Name) && renders(q, member) {
			parts = append(parts, member)
		}
	}
	slices.SortFunc(parts, func(a, b tsc.Symbol) int { return strings.Compare(a.Name, b.Name) })
	return parts
}

// firstMember lets one kind of component stand for a union of them, such as ComponentType.
func firstMember(q *tsc.Query, t tsc.Type) tsc.Type {
	if members := q.Members(q.Defined(t)); len(members) > 0 {
		return members[0]
	}
	return tsc.Type{}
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
	t = firstMember(q, t)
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
