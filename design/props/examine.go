package props

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/offprint-dev/offprint/design/props/tsc"
)

// each runs jobs side by side, so that the compiler never waits for the next question.
func each(program *tsc.Program, jobs int, do func(q *tsc.Query, i int)) []error {
	errs := make([]error, jobs)
	var running errgroup.Group
	running.SetLimit(16)
	for i := range jobs {
		running.Go(func() error {
			q := &tsc.Query{Program: program}
			do(q, i)
			errs[i] = q.Err
			return nil
		})
	}
	_ = running.Wait()
	return errs
}

// examine asks the checker about targets, which are either all single exports or all whole modules.
func (g *group) examine(targets []target, ambient []string) (*tsc.Program, []answer, error) {
	names := make([][]string, len(targets))
	for i, t := range targets {
		if isPath(t.export) {
			names[i] = []string{t.export}
		}
	}
	answers := make([]answer, len(targets))
	if targets[0].export == everything {
		program, calls, err := g.load(targets, slices.Repeat([][]string{{""}}, len(targets)), ambient)
		if err != nil {
			return nil, nil, err
		}
		for i, t := range targets {
			filter := func(all []string) []string { return all }
			if module := path.Join(g.workspace, t.module); isJavaScript(module) && isDeclaration(g.files[t.module]) {
				filter = realNames(module)
			}
			if names[i], err = list(program, calls[i].Children()[0]); err != nil {
				return nil, nil, err
			}
			names[i] = filter(names[i])
		}
	}
	program, calls, err := g.load(targets, names, ambient)
	if err != nil {
		return nil, nil, err
	}
	found, isComponent := make([]Export, len(calls)), make([]bool, len(calls))
	errs := each(program, len(calls), func(q *tsc.Query, i int) {
		if found[i].Doc, isComponent[i] = document(q, calls[i]); isComponent[i] {
			found[i].Declared = declaredName(q, calls[i])
		}
	})
	next := 0
	for i, t := range targets {
		for _, name := range names[i] {
			if errs[next] != nil {
				answers[i].Failed = fmt.Sprintf("%s (%v)", name, errs[next])
			} else if isComponent[next] {
				answers[i].Exports = append(answers[i].Exports, Export{Name: name, Module: t.module, Doc: found[next].Doc, Declared: found[next].Declared})
			}
			next++
		}
	}
	return program, answers, nil
}

// load makes a program around a file that calls each named export, and returns those calls.
// A call makes the checker fill in a generic component's defaults, as using it would.
func (g *group) load(targets []target, names [][]string, ambient []string) (*tsc.Program, []tsc.Node, error) {
	server, err := g.start()
	if err != nil {
		return nil, nil, err
	}
	options := tsc.Options{Roots: append(slices.Clone(ambient), g.probe), Paths: g.Paths, Conditions: g.Conditions}
	var probe strings.Builder
	want := 0
	for i, t := range targets {
		file := g.files[t.module]
		if ext := path.Ext(file); isDeclaration(file) {
			file = strings.TrimSuffix(file, ".d"+ext) + strings.Replace(ext, "t", "j", 1)
		} else if isInstalled(file) && isJavaScript(file) {
			options.JSDepth = 4
		}
		fmt.Fprintf(&probe, "import * as m%d from %s;\n", i, strconv.Quote(file))
		for _, name := range names[i] {
			fmt.Fprintf(&probe, "%s();\n", strings.TrimSuffix(fmt.Sprintf("m%d.%s", i, name), "."))
			want++
		}
	}
	options.Virtual = map[string]string{g.probe: probe.String()}
	program, err := server.Load(options)
	if err != nil {
		return nil, nil, err
	}
	q := &tsc.Query{Program: program}
	calls := slices.Collect(q.File(g.probe).Find(tsc.Call))
	if q.Err == nil && len(calls) != want {
		q.Err = fmt.Errorf("the compiler read %d of %d exports' names", len(calls), want)
	}
	return program, calls, q.Err
}
