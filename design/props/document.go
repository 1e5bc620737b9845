package props

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/offprint-dev/offprint/design"
	"github.com/offprint-dev/offprint/design/props/tsc"
)

const (
	// maxVariants bounds how many members of a union of props are read.
	maxVariants = 32
	// maxPicked is the most of React's attributes that count as chosen one by one, and so are listed.
	maxPicked = 20
)

// field is a prop, with its symbol in each member of a union of props that has it.
type field []tsc.Symbol

// document describes the component that a call in the probe names.
func document(q *tsc.Query, call tsc.Node) (doc design.Doc, isComponent bool) {
	name := call.Child(tsc.PropertyAccess).Last()
	o := trace(q, q.SymbolAt(name))
	if len(o.symbols) == 0 || len(o.symbols[0].Declarations) == 0 && q.TypeAt(name).Is(tsc.Any) {
		return doc, false
	}
	for _, s := range o.symbols {
		if doc.Description == "" && !fromReact(s.Declaration()) {
			doc.Description = description(q, s)
		}
	}
	taken, defaults := o.destructured()
	for _, property := range o.static(q, "defaultProps") {
		if !slices.Contains(taken, key(property)) {
			taken = append(taken, key(property))
		}
		defaults[key(property)] = property.Last()
	}

	untyped := isJavaScript(o.symbols[len(o.symbols)-1].Declaration().File())
	variants := propsOf(q, call, o)
	fields, inherited := fieldsOf(q, variants)
	doc.Extends = extends(q, inherited)
	for _, f := range inherited {
		if doc.Extends == "" || !f[0].Optional() || f[0].Name == "children" && (slices.Contains(taken, "children") || !isChildless(doc.Extends)) {
			fields = append(fields, f)
		}
	}
	sortFields(fields, o.symbols[len(o.symbols)-1].Declaration().File())
	doc.Props = []design.Prop{}
	for _, f := range fields {
		if p, ok := describeProp(q, f, len(variants), untyped); ok {
			doc.Props = append(doc.Props, p)
		}
		if !defaults[f[0].Name].Exists() && !isDeclaration(f[0].Declaration().File()) {
			defaults[f[0].Name] = variantDefault(q.Node(f[0].Declaration()))
		}
	}
	if untyped || len(doc.Props) == 0 && doc.Extends == "" {
		doc.Props = addUntyped(q, doc.Props, o.static(q, "propTypes"), taken)
	}
	for i := range doc.Props {
		if p := &doc.Props[i]; defaults[p.Name].Exists() {
			p.Default, p.Required, p.Sample = value(q, defaults[p.Name]), false, ""
		}
	}
	return doc, true
}

// propsOf returns the type of a component's props, or each member if that is a union.
func propsOf(q *tsc.Query, call tsc.Node, o *origin) []tsc.Type {
	var props tsc.Type
	component := q.Members(q.Defined(q.TypeAt(call.Child(tsc.PropertyAccess))))[0]
	if constructors := q.Constructors(component); len(constructors) > 0 {
		props = q.Property(q.Result(constructors[0]), "props")
	} else if calls := q.Calls(component); len(calls) > 0 {
		// The last overload is by custom the plain one.
		signature := calls[len(calls)-1]
		if len(signature.TypeParameters) > 0 {
			signature = q.Resolved(call)
		}
		props = q.FirstParameter(signature)
	}
	if parameter := o.body.Child(tsc.Parameter); parameter.Exists() && (props.ID == 0 || props.Is(tsc.Any|tsc.Unknown)) {
		props = q.TypeAt(parameter) // a wrapper lost the type
	}
	if props.ID == 0 {
		return nil
	}
	members := q.Members(q.Defined(props))
	return members[:min(len(members), maxVariants)]
}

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

// describeProp reports false for a prop that may never be given.
func describeProp(q *tsc.Query, f field, variants int, untyped bool) (design.Prop, bool) {
	p := design.Prop{Name: f[0].Name, Required: len(f) == variants}
	var texts []string
	for _, s := range f {
		t := q.TypeOf(s)
		// In JavaScript, the checker takes any destructured name without a default for required.
		p.Required = p.Required && !s.Optional() && (!untyped || !t.Is(tsc.Any))
		if text := typeText(q, t, q.Node(ownDeclaration(q, s))); text != "" && !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
		if p.Description == "" && comment(q, s, &p) {
			return p, false
		}
	}
	if len(texts) == 0 {
		return p, false
	}
	p.Type = union(texts)
	if quoted := `"` + p.Default + `"`; p.Default != "" && strings.Contains(p.Type, quoted) && !isKeywordOrNumber(p.Default) {
		p.Default = quoted // comments often leave the quotes out
	}
	if p.Required {
		if p.Sample = sample(q, p.Name, q.TypeOf(f[0]), 0, 0); strings.HasPrefix(p.Type, `"`) && q.Members(q.Defined(q.TypeOf(f[0])))[0].Is(tsc.StringLiteral) {
			p.Sample = sampleOfText(p.Name, p.Type) // the first as declared
		}
	}
	return p, true
}

// comment fills in what a prop's JSDoc says, and reports whether it marks the prop as not for users.
func comment(q *tsc.Query, s tsc.Symbol, p *design.Prop) (hidden bool) {
	p.Description = description(q, s)
	_, tags := q.Comment(s)
	for _, tag := range tags {
		switch tag.Name {
		case "default", "defaultValue":
			p.Default = normalDefault(tag.Text)
		case "deprecated":
			p.Deprecated = true
		case "internal", "private", "ignore":
			hidden = hidden || s.Optional() && p.Name != "children"
		}
	}
	return hidden
}

func description(q *tsc.Query, s tsc.Symbol) string {
	text, tags := q.Comment(s)
	for _, tag := range tags {
		if tag.Name == "deprecated" {
			text += "\n\n" + strings.TrimSuffix("Deprecated: "+tag.Text, ": ")
		} else if tag.Name == "description" {
			text += "\n\n" + tag.Text
		}
	}
	return strings.TrimSpace(strings.ReplaceAll(text, "\r", ""))
}

// addUntyped adds what JavaScript has in place of types: propTypes, and the names that the component takes.
func addUntyped(q *tsc.Query, props []design.Prop, propTypes []tsc.Node, taken []string) []design.Prop {
	find := func(name string) int {
		return slices.IndexFunc(props, func(p design.Prop) bool { return p.Name == name })
	}
	for _, property := range propTypes {
		if p, i := fromPropTypes(q, property), find(key(property)); i >= 0 {
			props[i] = p
		} else {
			props = append(props, p)
		}
	}
	for _, name := range taken {
		if find(name) < 0 && name != "ref" {
			props = append(props, design.Prop{Name: name, Type: "any"})
		}
	}
	return props
}

func isKeywordOrNumber(text string) bool {
	return text == "true" || text == "false" || strings.Trim(text, "-.0123456789") == ""
}
