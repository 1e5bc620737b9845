package bundle

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/web/build"
)

// unit is a module as a browser gets it: a call that registers its code.
type unit struct {
	id string
	// head is one line, so that the code's own lines and columns are as esbuild made them.
	head, code string
	// key digests what the unit does, leaving out where its packages happen to be installed.
	key artifact.Digest
}

const (
	unitStart = "__offprint.define("
	unitEnd   = "\n});\n"
)

func newUnit(m *module, code string, sum artifact.Digest, imports map[string]*module) *unit {
	ids, labels := map[string]string{}, map[string]string{}
	for spec, to := range imports {
		ids[spec], labels[spec] = to.id, to.label
	}
	return &unit{
		id:   m.id,
		head: unitStart + literal(m.id) + "," + literal(ids) + ",function(module,exports,require){\n",
		code: code,
		key:  digest(m.label, literal(labels), string(sum[:])),
	}
}

func (u *unit) size() int { return len(u.head) + len(u.code) }

func writeUnits(w *strings.Builder, units []*unit) {
	for _, u := range units {
		w.WriteString(u.head)
		w.WriteString(u.code)
		w.WriteString(unitEnd)
	}
}

func (m *module) wholeUnit() *unit {
	imports := map[string]*module{}
	for i, d := range m.script.Imports {
		if to, err := m.links[i](); err == nil {
			imports[d.Spec] = to
		}
	}
	u := newUnit(m, m.script.Code, m.script.Digest, imports)
	if shape := m.script.Shape; shape.Known && len(shape.Stars) > 0 && m.table().complete {
		starred := map[string][]string{}
		for _, name := range slices.Sorted(maps.Keys(m.table().names)) {
			if _, own := shape.Exports[name]; !own {
				spec := m.script.Imports[m.table().names[name].Import].Spec
				starred[spec] = append(starred[spec], name)
			}
		}
		// The directive only counts as the first statement.
		u.head = strings.TrimSuffix(u.head, "\n") + useStrict + "__offprint.stars(module,require," + literal(starred) + ");\n"
	}
	return u
}

// barrelUnit rewrites a barrel to hold only what this reach needs of it, so that its other lines can change freely.
func (r *reach) barrelUnit(m *module) *unit {
	imports, exports := map[string]*module{}, map[string][2]string{}
	for name := range r.asked[m] {
		if from, ok := m.origin(name); ok {
			to, _ := m.links[from.Import]()
			imports[to.label], exports[name] = to, [2]string{to.label, from.Name}
		}
	}
	order, seen := []string{}, map[*module]bool{m: true}
	var visit func(from *module)
	visit = func(from *module) {
		for _, to := range r.importsOf(from) {
			if seen[to] {
				continue
			}
			if seen[to] = true; r.uses(to) {
				imports[to.label], order = to, append(order, to.label)
			} else {
				visit(to)
			}
		}
	}
	visit(m)
	code := "__offprint.forward(exports,require," + literal(exports) + "," + literal(order) + ");"
	return newUnit(m, code, digest(code), imports)
}

// registry is an expression for the object that units call __offprint.
var registry = sync.OnceValue(func() string {
	made := api.Transform(build.Registry, api.TransformOptions{
		Loader: api.LoaderTS, Format: api.FormatIIFE, GlobalName: "r", MinifyWhitespace: true, MinifySyntax: true, MinifyIdentifiers: true,
	})
	return "(()=>{" + strings.TrimSpace(string(made.Code)) + "return r.createRegistry})()"
})
