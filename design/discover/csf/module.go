package csf

import (
	"strconv"
	"strings"

	"github.com/tdewolff/parse/v2/js"
)

// maxHops ends a chain of variables that refer to each other.
const maxHops = 16

// module is the top level of a story file.
type module struct {
	imports map[string]Import
	values  map[string]js.IExpr
	// storyNames holds assignments to X.storyName, by X.
	storyNames map[string]js.IExpr
	exports    []export
	meta       js.IExpr
}

// export is a named export. local is empty if it comes straight from another module.
type export struct{ name, local string }

func newModule(ast *js.AST) *module {
	m := &module{imports: map[string]Import{}, values: map[string]js.IExpr{}, storyNames: map[string]js.IExpr{}}
	for _, statement := range ast.List {
		switch s := statement.(type) {
		case *js.ImportStmt:
			m.addImport(s)
		case *js.ExportStmt:
			m.addExport(s)
		case *js.ExprStmt:
			if assign, ok := s.Value.(*js.BinaryExpr); ok && assign.Op == js.EqToken {
				if story, ok := strings.CutSuffix(dotted(assign.X), ".storyName"); ok {
					m.storyNames[story] = assign.Y
				}
			}
		default:
			m.declare(s)
		}
	}
	return m
}

func (m *module) addImport(s *js.ImportStmt) {
	from := unquote(s.Module)
	if s.Default != nil {
		m.imports[string(s.Default)] = Import{From: from, Export: "default"}
	}
	for _, alias := range s.List {
		m.imports[string(alias.Binding)] = Import{From: from, Export: strings.TrimPrefix(original(alias), "*")}
	}
}

func (m *module) addExport(s *js.ExportStmt) {
	if s.Default {
		m.meta = s.Decl
		return
	}
	for _, name := range m.declare(s.Decl) {
		m.exports = append(m.exports, export{name, name})
	}
	for _, alias := range s.List {
		switch name := unquote(alias.Binding); {
		case name == "" || name == "*" || original(alias) == "*":
		case s.Module != nil:
			m.exports = append(m.exports, export{name: name})
		case name == "default":
			m.meta = &js.Var{Data: []byte(original(alias))}
		default:
			m.exports = append(m.exports, export{name, original(alias)})
		}
	}
}

func original(alias js.Alias) string {
	if alias.Name != nil {
		return unquote(alias.Name)
	}
	return unquote(alias.Binding)
}

func (m *module) declare(node js.INode) (names []string) {
	switch d := node.(type) {
	case *js.FuncDecl:
		names = append(names, string(d.Name.Data))
	case *js.VarDecl:
		for _, item := range d.List {
			if v, ok := item.Binding.(*js.Var); ok {
				m.values[string(v.Data)] = item.Default
				names = append(names, string(v.Data))
			}
		}
	}
	return names
}

// value follows variables to the expression that they hold.
func (m *module) value(e js.IExpr) js.IExpr {
	for range maxHops {
		if group, ok := e.(*js.GroupExpr); ok {
			e = group.X
		} else if v, ok := e.(*js.Var); ok && m.values[string(v.Data)] != nil {
			e = m.values[string(v.Data)]
		} else {
			break
		}
	}
	return e
}

// field is a property written in an object literal, or nil. As in Storybook's index, a spread adds none.
func (m *module) field(object js.IExpr, key string) (value js.IExpr) {
	if literal, ok := m.value(object).(*js.ObjectExpr); ok {
		for _, p := range literal.List {
			if p.Name != nil && p.Name.Computed == nil && unquote(p.Name.Literal.Data) == key {
				value = p.Value
			}
		}
	}
	return value
}

// text is the value of a string that needs no running to know.
func (m *module) text(e js.IExpr) (string, bool) {
	switch e := m.value(e).(type) {
	case *js.LiteralExpr:
		if e.TokenType == js.StringToken {
			return unquote(e.Data), true
		}
	case *js.TemplateExpr:
		if e.Tag == nil && len(e.List) == 0 {
			return unquote(e.Tail), true
		}
	}
	return "", false
}

func (m *module) texts(e js.IExpr) (list []string, ok bool) {
	array, ok := m.value(e).(*js.ArrayExpr)
	if !ok {
		return nil, false
	}
	for _, item := range array.List {
		text, ok := m.text(item.Value)
		if !ok {
			return nil, false
		}
		list = append(list, text)
	}
	return list, true
}

// method takes apart a call like X.name(argument). name is empty for anything else.
func (m *module) method(e js.IExpr) (name string, argument js.IExpr) {
	call, ok := m.value(e).(*js.CallExpr)
	if !ok {
		return "", nil
	}
	dot, ok := call.X.(*js.DotExpr)
	if !ok {
		return "", nil
	}
	if len(call.Args.List) == 0 {
		return dot.Y.String(), &js.ObjectExpr{}
	}
	return dot.Y.String(), call.Args.List[0].Value
}

// dotted spells a name like Dialog.Root, and is empty for any other expression.
func dotted(e js.IExpr) string {
	switch e := e.(type) {
	case *js.Var:
		return string(e.Data)
	case *js.DotExpr:
		if left := dotted(e.X); left != "" {
			return left + "." + e.Y.String()
		}
	}
	return ""
}

// unquote reads a string as esbuild prints it. A bare name is returned as it is.
func unquote(literal []byte) string {
	if len(literal) < 2 || !strings.ContainsRune("\"'`", rune(literal[0])) {
		return string(literal)
	}
	var b strings.Builder
	for rest := string(literal[1 : len(literal)-1]); rest != ""; {
		r, _, tail, err := strconv.UnquoteChar(rest, 0)
		if err != nil { // an escape that Go lacks, such as a quote: the next character stands for itself
			rest = rest[1:]
			continue
		}
		b.WriteRune(r)
		rest = tail
	}
	return b.String()
}
