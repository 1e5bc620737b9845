package bundle

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"
)

// everything, as a name, is a module's whole namespace.
const everything = "*"

// shape is what the linker knows of a module without running it.
type shape struct {
	// Known says that Exports and Stars are complete, as they are for an ES module.
	Known   bool
	Exports map[string]origin
	// Stars indexes the imports whose every export is exported again.
	Stars []int
	// Order indexes the import statements as they are written.
	Order []int
	// Barrel says that the module only imports and exports.
	Barrel bool
	// Effects says that running it does more than declare things.
	Effects bool
}

// origin is where an export comes from: a name of one of the imports, or with Import below 0, the module itself.
type origin struct {
	Import int
	Name   string
}

func (s *script) importIndex(spec string) int {
	return slices.IndexFunc(s.Imports, func(d dependency) bool { return d.Spec == spec })
}

// readModule takes the shape from esbuild's ES output, in which every export but a star is in one last list.
func (s *script) readModule(code []byte) {
	ast, err := js.Parse(parse.NewInputBytes(code), js.Options{})
	if err != nil {
		s.Shape.Effects = true // nothing will be pruned
		return
	}
	index := make(map[string]int, len(s.Imports))
	for i, d := range s.Imports {
		index[d.Spec] = i
	}
	s.Shape = shape{Known: true, Barrel: true, Exports: map[string]origin{}}
	stated := map[int]bool{}
	use := func(quoted []byte) (int, bool) {
		i, ok := index[unquote(quoted)]
		if ok && !stated[i] {
			stated[i], s.Imports[i].Names, s.Shape.Order = true, nil, append(s.Shape.Order, i)
		}
		return i, ok
	}
	imported := map[string]origin{}
	for _, statement := range ast.List {
		switch statement := statement.(type) {
		case *js.ImportStmt:
			i, ok := use(statement.Module)
			if !ok {
				continue
			}
			aliases := statement.List
			if statement.Default != nil {
				aliases = append(aliases, js.Alias{Name: []byte("default"), Binding: statement.Default})
			}
			s.Imports[i].Bare = s.Imports[i].Bare || len(aliases) == 0
			for _, a := range aliases {
				imported[string(a.Binding)] = origin{i, original(a)}
				s.Imports[i].Names = append(s.Imports[i].Names, original(a))
			}
		case *js.ExportStmt:
			if i, ok := use(statement.Module); ok {
				s.Shape.Stars, s.Imports[i].Names = append(s.Shape.Stars, i), append(s.Imports[i].Names, everything)
				continue
			}
			for _, a := range statement.List {
				from, ok := imported[original(a)]
				if !ok {
					from = origin{-1, original(a)}
				}
				s.Shape.Exports[unquote(a.Binding)] = from
			}
		case *js.DirectivePrologueStmt, *js.Comment, *js.EmptyStmt:
		default:
			s.Shape.Barrel = false
			s.Shape.Effects = s.Shape.Effects || hasEffect(statement, imported)
		}
	}
	// A module that is also loaded by a call may be used in any way.
	for i, d := range s.Imports {
		if stated[i] && !s.Shape.Barrel && (strings.Contains(string(code), "require("+literal(d.Spec))) {
			s.Imports[i].Names = append(s.Imports[i].Names, everything)
		}
	}
}

func original(a js.Alias) string {
	if a.Name != nil {
		return unquote(a.Name)
	}
	return unquote(a.Binding)
}

func unquote(text []byte) string { return strings.Trim(string(text), `"'`) }

// hasEffect reports whether a top-level statement can matter to code that uses none of the module's exports.
// Declarations are taken not to, nor what sets up the module's own values, like Button.displayName = "Button".
func hasEffect(node js.INode, imported map[string]origin) bool {
	some := func(nodes ...js.INode) bool {
		return slices.ContainsFunc(nodes, func(n js.INode) bool { return n != nil && hasEffect(n, imported) })
	}
	switch node := node.(type) {
	case *js.VarDecl, *js.FuncDecl, *js.ClassDecl, *js.EmptyStmt, *js.LiteralExpr:
		return false
	case *js.ExprStmt:
		return some(node.Value)
	case *js.IfStmt:
		return some(node.Body, node.Else)
	case *js.BlockStmt:
		return slices.ContainsFunc(node.List, func(n js.IStmt) bool { return some(n) })
	case *js.CommaExpr:
		return slices.ContainsFunc(node.List, func(n js.IExpr) bool { return some(n) })
	case *js.CondExpr:
		return some(node.X, node.Y)
	case *js.UnaryExpr:
		return node.Op != js.VoidToken || some(node.X)
	case *js.BinaryExpr:
		if node.Op == js.AndToken {
			return some(node.Y)
		}
		return node.Op != js.EqToken || !isOwn(node.X, imported)
	}
	return true
}

// isOwn reports whether an expression is a variable that the module declares, or a property of one.
func isOwn(e js.IExpr, imported map[string]origin) bool {
	switch e := e.(type) {
	case *js.DotExpr:
		return isOwn(e.X, imported)
	case *js.IndexExpr:
		return isOwn(e.X, imported)
	case *js.Var:
		for e.Link != nil {
			e = e.Link
		}
		_, foreign := imported[string(e.Data)]
		return e.Decl != js.NoDecl && !foreign
	}
	return false
}

var commonJS = sync.OnceValues(func() (names, stars *regexp.Regexp) {
	return regexp.MustCompile(`exports(?:\.([\w$]+)\s*=[^=]|,\s*["']([\w$]+)["']|\s*=\s*\{([\w$,\s]+)\})`),
		regexp.MustCompile(`(?:module\.exports\s*=|__exportStar\(|__reExport\(\w+,)\s*require\(["']([^"']+)["']\)`)
})

// readCommonJS finds the exports that can be told from the text. The bundle needs their names.
func (s *script) readCommonJS(text string) {
	names, stars := commonJS()
	s.Shape.Exports = map[string]origin{}
	for _, match := range names.FindAllStringSubmatch(text, -1) {
		for name := range strings.FieldsSeq(strings.ReplaceAll(match[1]+match[2]+match[3], ",", " ")) {
			if name != "__esModule" {
				s.Shape.Exports[name] = origin{Import: -1}
			}
		}
	}
	if len(text) > 64<<10 { // a module that passes others on is short
		return
	}
	for _, match := range stars.FindAllStringSubmatch(text, -1) {
		if i := s.importIndex(match[1]); i >= 0 {
			s.Shape.Stars = append(s.Shape.Stars, i)
		}
	}
}
