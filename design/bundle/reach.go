package bundle

import (
	"fmt"
	"maps"
	"slices"

	"github.com/offprint-dev/offprint/design"
)

// exportTable is all that a module exports, with its stars expanded.
type exportTable struct {
	names map[string]origin
	// complete is false if some of it comes from CommonJS, or from a module that is broken.
	complete bool
}

func (m *module) findExports() exportTable {
	t := exportTable{names: map[string]origin{}, complete: m.script.Shape.Known}
	maps.Copy(t.names, m.script.Shape.Exports)
	if len(m.script.Shape.Stars) > 1 {
		m.loadAhead()
	}
	// Nearest first, so that two modules that pass each other on never each send a name to the other.
	type step struct {
		from          *module
		star, through int
	}
	var queue []step
	for _, star := range m.script.Shape.Stars {
		queue = append(queue, step{m, star, star})
	}
	seen := map[*module]bool{m: true}
	for ; len(queue) > 0; queue = queue[1:] {
		to, _ := queue[0].from.follow(queue[0].star)
		t.complete = t.complete && to != nil && to.script.Shape.Known
		if to == nil || seen[to] {
			continue
		}
		seen[to] = true
		for name := range to.script.Shape.Exports {
			if _, taken := t.names[name]; !taken && name != "default" {
				t.names[name] = origin{queue[0].through, name}
			}
		}
		for _, star := range to.script.Shape.Stars {
			queue = append(queue, step{to, star, queue[0].through})
		}
	}
	return t
}

// reach is the part of the graph that some entries use. A barrel, which only passes on
// other modules' exports, brings in those that are asked of it and those that have effects.
type reach struct {
	// whole holds the modules that are run as they are, and asked the names wanted of each barrel that is not.
	whole map[*module]bool
	asked map[*module]map[string]bool
	// passed holds the modules that are imported but not used, whose own imports may still have effects.
	passed  map[*module]bool
	problem *design.Problem

	units  []*unit
	sheets []*sheet
	assets []*asset
}

func reachFrom(entries ...*module) *reach {
	r := &reach{whole: map[*module]bool{}, asked: map[*module]map[string]bool{}, passed: map[*module]bool{}}
	for _, m := range entries {
		r.useWhole(m)
	}
	if r.problem == nil {
		seen := map[*module]bool{}
		for _, m := range entries {
			r.collect(m, seen)
		}
	}
	return r
}

func (r *reach) fail(p *design.Problem) {
	if r.problem == nil {
		r.problem = p
	}
}

func (r *reach) uses(m *module) bool { return r.whole[m] || r.asked[m] != nil }

func (r *reach) useWhole(m *module) {
	if r.whole[m] {
		return
	}
	r.whole[m] = true
	r.fail(m.problem)
	m.loadAhead()
	for _, i := range m.importOrder() {
		r.useImport(m, i, m.script.Imports[i].Names...)
	}
}

func (r *reach) useImport(m *module, i int, names ...string) {
	to, problem := m.follow(i)
	if r.fail(problem); to == nil {
		return
	}
	if !to.script.Shape.Barrel {
		r.useWhole(to)
	} else if r.asked[to] == nil {
		r.asked[to] = map[string]bool{}
		r.passImports(to, true)
	}
	for _, name := range names {
		r.check(m, i, to, name)
		if to.script.Shape.Barrel {
			r.ask(to, name)
		}
	}
}

// check reports an import of a name that is not there. A barrel is exempt, as what it passes on may be a type.
func (r *reach) check(m *module, i int, to *module, name string) {
	if m.pkg != nil || to.pkg != nil || to.namespace != "" || name == everything || !to.script.Shape.Known || m.script.Shape.Barrel {
		return
	}
	if _, ok := to.table().names[name]; ok || !to.table().complete {
		return
	}
	for _, o := range m.script.Shape.Exports {
		if o == (origin{i, name}) {
			return
		}
	}
	r.fail(m.problemWith(m.script.Imports[i].Spec, fmt.Errorf("%s has no export %q", to.source.name, name)))
}

func (r *reach) ask(barrel *module, name string) {
	if r.asked[barrel][name] {
		return
	}
	r.asked[barrel][name] = true
	switch from, ok := barrel.origin(name); {
	case ok:
		r.useImport(barrel, from.Import, from.Name)
	case !barrel.table().complete:
		r.useWhole(barrel)
	case name == everything:
		for _, name := range slices.Sorted(maps.Keys(barrel.table().names)) {
			r.ask(barrel, name)
		}
	}
}

// origin looks at a barrel's stars only if it must, since that compiles them all.
func (m *module) origin(name string) (origin, bool) {
	from, ok := m.script.Shape.Exports[name]
	if !ok {
		from, ok = m.table().names[name]
	}
	return from, ok && from.Import >= 0
}

// passImports looks among a module's imports for effects: global styles, and code that does something when it is run.
func (r *reach) passImports(m *module, used bool) {
	for _, i := range m.script.Shape.Order {
		if !m.mayAffect(i) {
			continue
		}
		to, problem := m.follow(i)
		bare := m.script.Imports[i].Bare
		switch {
		case to == nil:
			if bare && used {
				r.fail(problem)
			}
		case to.problem != nil && !(bare && used): // it fails only the pages that use it
		case to.script.Shape.Effects || to.listed || bare && (used || !to.script.Shape.Known):
			r.useImport(m, i)
		case !r.passed[to]:
			r.passed[to] = true
			r.passImports(to, false)
		}
	}
}

// mayAffect reports whether an import can matter though nothing of it is used. Another package is taken not to.
func (m *module) mayAffect(i int) bool {
	if m.script.Imports[i].Bare {
		return true
	}
	if m.pkg != nil && m.pkg.SideEffects == false {
		return false
	}
	to, err := m.links[i]()
	return err == nil && to.pkg == m.pkg
}

// importOrder indexes the import statements in their order, and then the calls.
func (m *module) importOrder() []int {
	order := m.script.Shape.Order
	if len(order) == len(m.links) {
		return order
	}
	order = slices.Clone(order)
	for i := range m.links {
		if !slices.Contains(m.script.Shape.Order, i) {
			order = append(order, i)
		}
	}
	return order
}

// collect lists the code and styles in the order in which they take effect.
func (r *reach) collect(m *module, seen map[*module]bool) {
	if seen[m] {
		return
	}
	seen[m] = true
	for _, to := range r.importsOf(m) {
		r.collect(to, seen)
	}
	if !r.uses(m) {
		return
	}
	if r.whole[m] {
		r.units = append(r.units, m.unit())
	} else {
		r.units = append(r.units, r.barrelUnit(m))
	}
	if m.sheet != nil {
		r.sheets = append(r.sheets, m.sheet)
	}
	r.assets = append(r.assets, m.assets...)
}

// importsOf lists those of a module's imports that the reach has been through.
func (r *reach) importsOf(m *module) []*module {
	wanted := map[int]bool{}
	for name := range r.asked[m] {
		if from, ok := m.origin(name); ok {
			wanted[from.Import] = true
		}
	}
	var all []*module
	for _, i := range m.importOrder() {
		if r.whole[m] || wanted[i] || m.script.Imports[i].Kind == byImport && m.mayAffect(i) {
			if to, _ := m.links[i](); r.uses(to) || r.passed[to] {
				all = append(all, to)
			}
		}
	}
	return all
}
