package bundle

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/offprint-dev/offprint/design"
)

// library is what the bundle is made of.
type library struct {
	// react holds React's entry points by import, and base all that they reach.
	react map[string]*module
	base  *reach
	entry *module
	*reach
	exports []string
	// styles are the sheets that previews get from the project's set-up.
	styles *reach
}

const headerStart, headerEnd = "/* offprint-bundle ", " */\n"

type header struct {
	Name    string   `json:"name"`
	Exports []string `json:"exports"`
}

// Header returns the exports that the first line of a bundle lists.
func Header(js []byte) (exports []string, err error) {
	rest, starts := bytes.CutPrefix(js, []byte(headerStart))
	text, _, ends := bytes.Cut(rest, []byte(headerEnd))
	if !starts || !ends {
		return nil, errors.New("the bundle does not start with its header")
	}
	var h header
	if err := json.Unmarshal(text, &h); err != nil {
		return nil, fmt.Errorf("the bundle's header is damaged: %w", err)
	}
	return h.Exports, nil
}

func (b *builder) reachLibrary() (*library, *design.Problem) {
	l := &library{react: map[string]*module{}}
	var roots []*module
	for _, spec := range []string{"react", "react/jsx-runtime", "react-dom", "react-dom/client"} {
		to, err := b.resolver.resolve(b.dir, spec, byImport)
		if err != nil && spec != "react-dom/client" {
			return nil, &design.Problem{Message: err.Error()}
		} else if err != nil {
			l.react[spec] = b.entry("react-dom/client", client17)
		} else {
			l.react[spec] = b.module(to).load()
		}
		roots = append(roots, l.react[spec])
	}
	l.base = reachFrom(roots...)

	exports, names, problem := b.exportStatements()
	if problem != nil {
		return nil, problem
	}
	l.entry, l.exports = b.entry("bundle", exports), names
	l.reach = reachFrom(l.entry)

	setup := b.styleImports()
	for _, name := range b.sys.Setup {
		setup += "import " + b.importOf(name) + ";\n"
	}
	l.styles = reachFrom(b.entry("styles", setup))
	return l, cmp.Or(l.base.problem, l.problem, l.styles.problem)
}

// client17 lets a page mount components in one way, whichever React the system uses.
const client17 = `import { render, unmountComponentAtNode } from "react-dom";
export const createRoot = (node) => ({ render: (element) => { render(element, node) }, unmount: () => { unmountComponentAtNode(node) } });`

// exportStatements writes the bundle's entry. Where two entries export different things by one name, the later is renamed.
func (b *builder) exportStatements() (text string, names []string, problem *design.Problem) {
	type binding struct {
		module *module
		name   string
	}
	stories, components := map[string]bool{}, map[[2]string]string{}
	for _, f := range b.sys.Files {
		stories[f.Path] = true
	}
	for _, c := range slices.Backward(b.sys.Components) {
		components[[2]string{c.Module, c.Export}] = c.Name
	}
	var w strings.Builder
	taken := map[string]binding{}
	for _, entry := range b.sys.Entries {
		if stories[entry] {
			continue
		}
		m := b.module(ref{path: b.disk.real(b.disk.abs(entry))}).load()
		if m.problem != nil {
			return "", nil, m.problem
		}
		var list []string
		own := slices.Sorted(maps.Keys(m.table().names))
		if i := slices.Index(own, "default"); i >= 0 {
			own = append(slices.Delete(own, i, i+1), "default")
		}
		for _, name := range own {
			source, inner := m.declaration(name)
			as, component := name, components[[2]string{entry, name}]
			if name == "default" {
				as = identifier(cmp.Or(component, stem(entry)))
			}
			wanted := as
			for n := 0; taken[as] != (binding{}) && taken[as] != (binding{source, inner}); n++ {
				if as = identifier(component); n > 0 || component == "" {
					as = identifier(path.Base(path.Dir(entry))) + wanted + strings.Repeat("_", max(0, n-1))
				}
			}
			if taken[as] != (binding{}) {
				continue
			}
			if as != wanted && name != "default" {
				b.warn("export_renamed", entry, fmt.Sprintf("another entry exports %s too, so the bundle has this one as %s", wanted, as))
			}
			taken[as], list = binding{source, inner}, append(list, literal(name)+" as "+literal(as))
		}
		fmt.Fprintf(&w, "export { %s } from %s;\n", strings.Join(list, ", "), b.importOf(entry))
		if !m.table().complete { // so that a broken module behind a star is reported
			fmt.Fprintf(&w, "export * from %s;\n", b.importOf(entry))
		}
	}
	return w.String(), slices.AppendSeq([]string{}, slices.Values(slices.Sorted(maps.Keys(taken)))), nil
}

// declaration follows an export back to the module that declares it.
func (m *module) declaration(name string) (*module, string) {
	for range 100 { // a cycle of re-exports declares nothing
		from, ok := m.origin(name)
		if !ok {
			break
		}
		to, _ := m.follow(from.Import)
		if to == nil {
			break
		}
		m, name = to, from.Name
	}
	if local := m.script.Shape.Exports[name].Name; local != "" {
		return m, local
	}
	return m, name
}

func stem(file string) string {
	name, _, _ := strings.Cut(path.Base(file), ".")
	if name == "index" {
		return path.Base(path.Dir(file))
	}
	return name
}

// identifier turns "date-picker" into DatePicker.
func identifier(name string) string {
	var w strings.Builder
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		letters := []rune(word)
		if w.Len() == 0 && unicode.IsDigit(letters[0]) {
			w.WriteByte('_')
		}
		w.WriteString(string(unicode.ToUpper(letters[0])) + string(letters[1:]))
	}
	return cmp.Or(w.String(), "Default")
}

func (b *builder) writeLibrary(l *library, out *Output) {
	const importRuntime = `import __offprint from "./runtime.js";` + "\n"
	var w strings.Builder
	w.WriteString("const __offprint=" + registry() + "(import.meta.url);\n")
	writeUnits(&w, l.base.units)
	w.WriteString("export default __offprint;\n")
	out.Files[design.BundleDir+"runtime.js"] = []byte(w.String())

	imports := map[string]string{b.sys.Name: path.Base(design.BundleJS)}
	for spec, m := range l.react {
		imports[spec] = slug(spec) + ".js"
		names := slices.DeleteFunc(slices.Sorted(maps.Keys(m.table().names)), func(name string) bool { return name == "default" })
		out.Files[design.BundleDir+imports[spec]] = []byte(importRuntime + exportsOf(m, names) + "export default m;\n")
	}
	out.Files[design.BundleImports] = indented(imports)

	w.Reset()
	w.WriteString(headerStart + strings.ReplaceAll(literal(header{b.sys.Name, l.exports}), "*", `\u002a`) + headerEnd + importRuntime)
	inBase := map[string]bool{}
	for _, u := range l.base.units {
		inBase[u.id] = true
	}
	writeUnits(&w, slices.DeleteFunc(l.units, func(u *unit) bool { return inBase[u.id] }))
	w.WriteString(exportsOf(l.entry, l.exports))
	out.Files[design.BundleJS], out.Exports = []byte(w.String()), l.exports

	var sheets []*sheet
	seen := map[*sheet]bool{}
	for _, s := range slices.Concat(slices.DeleteFunc(l.styles.sheets, func(s *sheet) bool { return s.scoped }), l.sheets) {
		if !seen[s] {
			seen[s], sheets = true, append(sheets, s)
			l.assets = append(l.assets, s.assets...)
		}
	}
	for _, a := range l.assets {
		out.Files[design.BundleDir+a.url] = a.data
	}
	css := joinSheets(sheets)
	out.Files[design.BundleCSS] = []byte(css)
	out.Tokens, _ = cached(b.cache, b.cache.last.Tokens, b.cache.next.Tokens, digest(css), nil, func() ([]design.Token, error) {
		return findTokens(css), nil
	})
	out.Files[design.TokensPath] = indented(append([]design.Token{}, out.Tokens...))
}

// exportsOf writes the statements that run a module, and make its exports those of an ES module.
func exportsOf(m *module, names []string) string {
	var take, give []string
	for i, name := range names {
		take = append(take, fmt.Sprintf("%s:e%d", literal(name), i))
		if strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '$' }) {
			name = literal(name)
		}
		give = append(give, fmt.Sprintf("e%d as %s", i, name))
	}
	return fmt.Sprintf("const m=__offprint.require(%s),{%s}=m;\nexport{%s};\n", literal(m.id), strings.Join(take, ","), strings.Join(give, ","))
}

func indented(value any) []byte {
	text, _ := json.MarshalIndent(value, "", "  ") // plain data
	return append(text, '\n')
}
