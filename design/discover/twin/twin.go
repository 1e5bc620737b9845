// Package twin writes the story file that stands in for a component's missing
// one, from its props and from what its name says about it.
package twin

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/offprint-dev/offprint/design"
	"github.com/offprint-dev/offprint/design/discover/csf"
	"github.com/offprint-dev/offprint/design/props"
)

// Set is the components of a package.
type Set struct {
	exports []props.Export
	from    func(props.Export) (module, export string)
}

// NewSet takes a package's components. from says how a twin imports the first word of one's name.
func NewSet(exports []props.Export, from func(props.Export) (module, export string)) *Set {
	return &Set{slices.SortedFunc(slices.Values(exports), func(a, b props.Export) int { return strings.Compare(a.Name, b.Name) }), from}
}

func (s *Set) search(name string) (int, bool) {
	return slices.BinarySearchFunc(s.exports, name, func(e props.Export, name string) int { return strings.Compare(e.Name, name) })
}

func (s *Set) find(name string) *props.Export {
	if i, ok := s.search(name); ok {
		return &s.exports[i]
	}
	return nil
}

// Source is the twin of the component called name.
func (s *Set) Source(name, title string) string {
	f, part := s.relate(s.find(name))
	w := writer{Set: s, family: f, chain: f.chain(part), imports: map[string][]string{}}
	var body []string
	if f.gathers(part) {
		w.chain = nil
		body = w.element(f.parts[part], part, w.tree(""))
	} else {
		body = w.tree("")
	}
	var b strings.Builder
	b.WriteString("import * as React from \"react\";\n")
	for _, module := range slices.Sorted(maps.Keys(w.imports)) {
		slices.Sort(w.imports[module])
		fmt.Fprintf(&b, "import { %s } from %q;\n", strings.Join(slices.Compact(w.imports[module]), ", "), module)
	}
	fmt.Fprintf(&b, "\nexport default { title: %q, component: %s };\n\nexport const Default = {\n  render: () => (\n    %s\n  ),\n};\n",
		title, w.local(name), strings.Join(body, "\n    "))
	return b.String()
}

// writer writes one twin.
type writer struct {
	*Set
	family
	// chain is the part being previewed, and those that hold it.
	chain   []string
	imports map[string][]string
}

// local keeps a component from taking a name that the twin uses itself.
func (w writer) local(name string) string {
	if first, _, _ := strings.Cut(name, "."); first == "Default" || first == "React" {
		return "The" + name
	}
	return name
}

// tree writes a part, or with "" the root, around the parts that belong in it.
func (w writer) tree(part string) []string {
	var inner []string
	wanted := staples()
	for _, p := range w.chain {
		if !slices.Contains(wanted, p) {
			wanted = append(wanted, p)
		}
	}
	for _, p := range wanted {
		if w.parts[p] != nil && w.parent(p) == part && !slices.Contains(w.family.chain(part), p) {
			inner = append(inner, w.tree(p)...)
		}
	}
	if part == "" {
		return w.element(w.root, part, inner)
	}
	return w.element(w.parts[part], part, inner)
}

func (w writer) element(e *props.Export, part string, inner []string) []string {
	first, _, _ := strings.Cut(e.Name, ".")
	module, export := w.from(*e)
	if local := w.local(first); export != local {
		export += " as " + local
	}
	w.imports[module] = append(w.imports[module], export)

	if inner == nil {
		inner = children(e)
	}
	tag := w.local(e.Name)
	open := strings.Join(append([]string{"<" + tag}, w.attributes(e, part, inner != nil)...), " ")
	switch {
	case inner == nil:
		return []string{open + " />"}
	case len(inner) == 1 && len(open)+len(inner[0]) < 70:
		return []string{open + ">" + inner[0] + "</" + tag + ">"}
	}
	lines := []string{open + ">"}
	for _, line := range inner {
		lines = append(lines, "  "+line)
	}
	return append(lines, "</"+tag+">")
}

// attributes sets the required props, and the optional ones without which there is nothing to see.
func (w writer) attributes(e *props.Export, part string, hasChildren bool) (list []string) {
	opened := false
	for _, p := range e.Doc.Props {
		value := ""
		switch {
		case p.Name == "children" || p.Deprecated && !p.Required:
		case p.Required:
			value = p.Sample
		case p.Type == "boolean" && !opened && slices.Contains([]string{"open", "opened", "isOpen", "in", "show", "visible", "mounted", "expanded"}, p.Name):
			value, opened = "true", true
		case p.Name == "defaultValue" && part == "" && takesText(p) && !strings.Contains(p.Type, "[]") && w.choosesByValue():
			value = `"item-1"`
		case (p.Name == "label" || p.Name == "message") && takesText(p) && (!hasChildren || isNamed(e.Name, "Tooltip", "Step")):
			value = strconv.Quote(caption(e))
		case p.Name == "value" && strings.HasPrefix(p.Type, "number") && isNamed(e.Name, "Progress"):
			value = "40"
		}
		switch {
		case value == "":
		case value == "true":
			list = append(list, p.Name)
		case value[0] == '"' && !strings.ContainsAny(value, `\&`):
			list = append(list, p.Name+"="+value)
		default:
			list = append(list, p.Name+"={"+value+"}")
		}
	}
	return list
}

// choosesByValue reports whether the root shows the part whose value it is given, as tabs do.
func (w writer) choosesByValue() bool {
	for _, part := range w.parts {
		if slices.ContainsFunc(part.Doc.Props, func(p design.Prop) bool { return p.Name == "value" && p.Sample == `"item-1"` }) {
			return true
		}
	}
	return false
}

// children is what goes into a component that holds no part.
func children(e *props.Export) []string {
	at := slices.IndexFunc(e.Doc.Props, func(p design.Prop) bool { return p.Name == "children" })
	if at < 0 {
		return nil
	}
	switch p := e.Doc.Props[at]; {
	case p.Required && !takesText(p) && p.Sample != "":
		return []string{"{" + p.Sample + "}"}
	case !p.Required && isNamed(e.Name, strings.Fields(`Input Textarea TextArea Field Select Slider Switch Checkbox Radio Rating Progress Spinner Loader
		Separator Divider Thumb Range Indicator Overlay Arrow Chevron Icon Image Picker Pagination`)...):
		return nil
	case isNamed(e.Name, "Trigger", "Target", "Anchor", "Close", "Cancel", "Action", "Tooltip", "Slot", "Reset", "ContextMenu", "Floating", "Breadcrumbs"),
		p.Required && p.Type != "string", strings.Contains(p.Type, "ReactElement") && !takesText(p):
		return []string{"<span>" + caption(e) + "</span>"} // such a component often hands its props to one element
	case takesText(p) || p.Required:
		return []string{caption(e)}
	}
	return nil
}

func takesText(p design.Prop) bool {
	return slices.ContainsFunc(strings.Split(p.Type, " | "), func(t string) bool {
		return t == "string" || t == "any" || strings.HasSuffix(t, "ReactNode") && !strings.Contains(t, "=>")
	})
}

func isNamed(name string, endings ...string) bool {
	return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(name, ending) })
}

func caption(e *props.Export) string { return csf.Words(strings.TrimSuffix(e.Name, ".Root")) }
