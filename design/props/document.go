package props

import (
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
	symbol, component := q.SymbolAt(name), q.TypeAt(call.Child(tsc.PropertyAccess))
	if symbol.Reference == nil || len(symbol.Declarations) == 0 && component.Is(tsc.Any) {
		return doc, false
	}
	parts := partsOf(q, component)
	for _, part := range parts {
		doc.Parts = append(doc.Parts, part.Name)
	}
	if len(parts) > 0 && len(q.Calls(component))+len(q.Constructors(component)) == 0 {
		root := parts[max(0, slices.Index(doc.Parts, name.Text()))]
		if i := slices.Index(doc.Parts, "Root"); i >= 0 {
			root = parts[i]
		}
		doc.Root, symbol, component, call = root.Name, q.Target(root), q.TypeOf(root), tsc.Node{}
	}
	o := trace(q, symbol)
	if len(o.symbols) == 0 {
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
	variants := propsOf(q, component, call, o)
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
func propsOf(q *tsc.Query, component tsc.Type, call tsc.Node, o *origin) []tsc.Type {
	var props tsc.Type
	component = firstMember(q, component)
	if constructors := q.Constructors(component); len(constructors) > 0 {
		props = q.Property(q.Result(constructors[0]), "props")
	} else if calls := q.Calls(component); len(calls) > 0 {
		// The last overload is by custom the plain one.
		signature := calls[len(calls)-1]
		if len(signature.TypeParameters) > 0 && call.Exists() {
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
		if p.Sample = sample(q, p.Name, q.TypeOf(f[0]), 0, 0); strings.HasPrefix(p.Type, `"`) && firstMember(q, q.TypeOf(f[0])).Is(tsc.StringLiteral) {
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
