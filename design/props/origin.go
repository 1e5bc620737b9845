package props

import (
	"slices"
	"strings"

	"github.com/offprint-dev/offprint/design/props/tsc"
)

// origin is the way from an export to the code that renders it. It has what types do not: defaults and propTypes.
type origin struct {
	symbols  []tsc.Symbol // the names that it goes by, outermost first
	wrappers []string     // such as "React.memo"
	body     tsc.Node     // the function or class
}

func trace(q *tsc.Query, s tsc.Symbol) *origin {
	o := new(origin)
	o.enter(q, s)
	return o
}

func (o *origin) enter(q *tsc.Query, s tsc.Symbol) {
	const maxSteps = 8 // ends a cycle
	if len(o.symbols) == maxSteps || s.Reference == nil {
		return
	}
	o.symbols = append(o.symbols, s)
	// The last of a function's overloads has its code.
	for _, declaration := range slices.Backward(s.Declarations) {
		if !o.body.Exists() && !isDeclaration(declaration.File()) {
			o.follow(q, q.Node(declaration))
		}
	}
}

func (o *origin) follow(q *tsc.Query, n tsc.Node) {
	children := n.Children()
	switch n.Kind() {
	case tsc.FunctionDeclaration, tsc.FunctionExpression, tsc.ArrowFunction, tsc.ClassDeclaration, tsc.ClassExpression:
		o.body = n
	case tsc.Identifier, tsc.PropertyAccess:
		if n.Parent().Kind() == tsc.BinaryExpression && n.Parent().Last() != n { // Card.Header = ...
			o.follow(q, n.Parent().Last())
		} else if s := q.SymbolAt(n); !slices.ContainsFunc(o.symbols, func(seen tsc.Symbol) bool { return seen.Declaration() == s.Declaration() }) {
			o.enter(q, s)
		}
	case tsc.Call:
		o.wrappers = append(o.wrappers, children[0].Text())
		if i := slices.IndexFunc(children[1:], isArgument); i >= 0 {
			o.follow(q, children[1+i])
		}
	case tsc.TaggedTemplate:
		o.wrappers = append(o.wrappers, children[0].Text())
	case tsc.VariableDeclaration, tsc.PropertyAssignment, tsc.PropertyDeclaration, tsc.ExportAssignment, tsc.BinaryExpression:
		o.follow(q, n.Last())
	case tsc.Parenthesized, tsc.As, tsc.Satisfies, tsc.ShorthandProperty:
		o.follow(q, children[0])
	}
}

// declaredName is what the source calls the default export that a call in the probe names.
func declaredName(q *tsc.Query, call tsc.Node) string {
	export := call.Child(tsc.PropertyAccess).Last()
	if export.Text() != "default" {
		return ""
	}
	for _, s := range trace(q, q.SymbolAt(export)).symbols {
		name := s.Name
		if name == "default" && len(s.Declarations) > 0 {
			name = q.Node(s.Declaration()).Child(tsc.Identifier).Text()
		}
		if len(name) > len("Ab") && likelyComponent(name) { // a shorter one is a minifier's
			return name
		}
	}
	return ""
}

// isArgument passes over a call's type arguments and labels.
func isArgument(n tsc.Node) bool {
	return slices.Contains([]tsc.Kind{tsc.FunctionExpression, tsc.ArrowFunction, tsc.Identifier, tsc.PropertyAccess, tsc.Call, tsc.Parenthesized, tsc.As}, n.Kind())
}

// destructured returns the props that the component takes apart, each with its default if it has one.
func (o *origin) destructured() (names []string, defaults map[string]tsc.Node) {
	parameter := o.body.Child(tsc.Parameter)
	patterns := []tsc.Node{parameter.Child(tsc.ObjectBindingPattern)}
	whole := []string{"this.props", "props", parameter.Child(tsc.Identifier).Text()}
	for variable := range o.body.Find(tsc.VariableDeclaration) {
		if pattern := variable.Child(tsc.ObjectBindingPattern); pattern.Exists() && slices.Contains(whole, variable.Last().Text()) {
			patterns = append(patterns, pattern)
		}
	}
	defaults = map[string]tsc.Node{}
	for _, pattern := range patterns {
		for _, element := range pattern.Children() {
			name := key(element)
			if name == "..." || slices.Contains(names, name) {
				continue
			}
			names, defaults[name] = append(names, name), element.Initializer()
		}
	}
	return names, defaults
}

// static returns the properties of the object given as the component's defaultProps or propTypes.
func (o *origin) static(q *tsc.Query, name string) []tsc.Node {
	var value tsc.Node
	for _, member := range o.body.Children() {
		if member.Kind() == tsc.PropertyDeclaration && member.Child(tsc.Identifier).Text() == name {
			value = member.Last()
		}
	}
	for _, s := range o.symbols {
		if value.Exists() || isDeclaration(s.Declaration().File()) {
			continue
		}
		declaration := q.Node(s.Declaration())
		for _, statement := range declaration.Root().Children() {
			if assignment := statement.Child(tsc.BinaryExpression); assignment.Child(tsc.PropertyAccess).Text() == declaration.Child(tsc.Identifier).Text()+"."+name {
				value = assignment.Last()
			}
		}
	}
	if value.Kind() == tsc.Identifier {
		value = q.Node(q.SymbolAt(value).Declaration()).Last()
	}
	return assignments(value)
}

func assignments(object tsc.Node) []tsc.Node {
	if object.Kind() == tsc.As || object.Kind() == tsc.Satisfies {
		object = object.Child(tsc.ObjectLiteral)
	}
	return slices.DeleteFunc(object.Children(), func(n tsc.Node) bool { return n.Kind() != tsc.PropertyAssignment })
}

// key is the name of a property, or of an element of a pattern.
func key(n tsc.Node) string {
	if children := n.Children(); len(children) > 0 {
		return strings.Trim(children[0].Text(), `"'`)
	}
	return ""
}

// variantDefault finds the default of a prop that comes from a table of variants, as in cva() and tv().
func variantDefault(declaration tsc.Node) tsc.Node {
	table := declaration.Parent().Parent()
	if declaration.Kind() != tsc.PropertyAssignment || key(table) != "variants" {
		return tsc.Node{}
	}
	for _, section := range assignments(table.Parent()) {
		for _, choice := range assignments(section.Last()) {
			if key(section) == "defaultVariants" && key(choice) == key(declaration) {
				return choice.Last()
			}
		}
	}
	return tsc.Node{}
}

// value writes a default as a reader needs it: a named constant as what it stands for.
func value(q *tsc.Query, n tsc.Node) string {
	if n.Kind() == tsc.As {
		return value(q, n.Children()[0])
	}
	if n.Kind() == tsc.Identifier || n.Kind() == tsc.PropertyAccess {
		if t := q.TypeAt(n); t.Is(literals | tsc.BooleanLiteral) {
			return literal(t)
		}
	}
	return normalDefault(n.Text())
}

// normalDefault puts a default on one line, with a string in the quotes that types use.
func normalDefault(text string) string {
	text = strings.Join(strings.Fields(text), " ")
	if inner := strings.Trim(text, "'`"); len(inner) == len(text)-2 && !strings.ContainsAny(inner, "'`\"\\$") {
		if text[0] == '`' && (isPath(inner) || strings.Trim(inner, "0123456789.") == "") { // Markdown, in a comment
			return inner
		}
		return `"` + inner + `"`
	} else if strings.HasPrefix(text, "`'") || strings.HasPrefix(text, "`\"") {
		return normalDefault(strings.Trim(text, "`"))
	}
	return text
}
