package props

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/offprint-dev/offprint/design/props/tsc"
)

// fieldsOf splits props into the component's own and those that it has from React's types.
func fieldsOf(q *tsc.Query, variants []tsc.Type) (own, inherited []field) {
	var all []field
	places := map[string]int{"key": -1, "ref": -1}
	for _, variant := range variants {
		for _, s := range q.Properties(variant) {
			if _, seen := places[s.Name]; !seen && !strings.HasPrefix(s.Name, "__") {
				places[s.Name], all = len(all), append(all, nil)
			}
			if place, ok := places[s.Name]; ok && place >= 0 {
				all[place] = append(all[place], s)
			}
		}
	}
	for _, f := range all {
		if slices.ContainsFunc(f, func(s tsc.Symbol) bool { return ownDeclaration(q, s) != "" || len(s.Declarations) == 0 }) {
			own = append(own, f)
		} else {
			inherited = append(inherited, f)
		}
	}
	return own, inherited
}

func fromReact(h tsc.Handle) bool { return strings.Contains(h.File(), "/@types/react/") }

// ownDeclaration returns a declaration that is neither React's nor an addition to React's, or "".
func ownDeclaration(q *tsc.Query, s tsc.Symbol) tsc.Handle {
	for _, h := range s.Declarations {
		if fromReact(h) {
			continue
		}
		module := q.Node(h).Parent().Parent().Parent()
		if module.Kind() != tsc.ModuleDeclaration || !slices.ContainsFunc(module.Children(), func(n tsc.Node) bool {
			return n.Kind() != tsc.ModuleBlock && strings.EqualFold(strings.Trim(n.Text(), `"'`), "react")
		}) {
			return h
		}
	}
	return ""
}

// sortFields puts props in the order of their source, nearest to the component first.
// The checker's own order depends on what else is in the program.
func sortFields(fields []field, home string) {
	place := func(f field) (int, tsc.Handle) {
		h := f[0].Declaration()
		if i := slices.IndexFunc(f[0].Declarations, func(h tsc.Handle) bool { return !fromReact(h) }); i >= 0 {
			h = f[0].Declarations[i]
		}
		switch {
		case h.File() == home || h == "":
			return 0, h
		case path.Dir(h.File()) == path.Dir(home):
			return 1, h
		case fromReact(h):
			return 4, h
		case isInstalled(h.File()):
			return 3, h
		}
		return 2, h
	}
	slices.SortFunc(fields, func(a, b field) int {
		rankA, atA := place(a)
		rankB, atB := place(b)
		return cmp.Or(rankA-rankB, strings.Compare(path.Base(atA.File()), path.Base(atB.File())), atA.Index()-atB.Index(), strings.Compare(a[0].Name, b[0].Name))
	})
}

// extends names the most particular of React's attribute types that the props come from.
func extends(q *tsc.Query, inherited []field) string {
	if len(inherited) <= maxPicked {
		return ""
	}
	attributes, element := "HTMLAttributes", "HTMLElement"
	for _, f := range inherited {
		if f[0].Name == "onCopy" {
			if _, of, ok := strings.Cut(q.Text(q.Defined(q.TypeOf(f[0]))), "Handler<"); ok && isPath(strings.TrimSuffix(of, ">")) {
				element = strings.TrimSuffix(of, ">")
			}
		}
	}
	counts := map[string]int{}
	for _, f := range inherited {
		owner := q.Node(f[0].Declaration()).Parent().Child(tsc.Identifier).Text()
		if owner == "SVGAttributes" || strings.HasSuffix(owner, "HTMLAttributes") && owner != "HTMLAttributes" {
			counts[owner]++
		}
	}
	for owner, count := range counts {
		if count > counts[attributes] || count == counts[attributes] && owner < attributes {
			attributes = owner
		}
	}
	return attributes + "<" + element + ">"
}

func isChildless(extends string) bool {
	return slices.ContainsFunc([]string{"<HTMLInputE", "<HTMLImageE", "<HTMLTextAreaE", "<HTMLHRE", "<HTMLBRE", "<SVGSVGE"},
		func(element string) bool { return strings.Contains(extends, element) })
}
