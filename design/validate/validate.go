// Package validate checks an assembled project before anything is captured or sent.
// What would break its users is an error, and anything else that is amiss a warning.
package validate

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/design"
)

// project is what the checks read.
type project struct {
	sys   *design.System
	files design.Files
	paths []string // sorted
}

type report struct {
	errs     []design.Problem
	warnings []artifact.Warning
}

func (r *report) fail(file string, line int, format string, args ...any) {
	r.errs = append(r.errs, design.Problem{File: file, Line: line, Message: fmt.Sprintf(format, args...)})
}

func (r *report) warn(code, file string, line int, format string, args ...any) {
	r.warnings = append(r.warnings, artifact.Warning{Code: code, File: file, Line: line, Message: fmt.Sprintf(format, args...)})
}

// Check validates a project's files, less its screenshots, and the team's conventions against them.
func Check(sys *design.System, files design.Files, conventions []byte) (errs []design.Problem, warnings []artifact.Warning) {
	p := &project{sys, files, slices.Sorted(maps.Keys(files))}
	checks := []func(*report){p.shapes, p.components, p.header, p.declarations, p.styles, func(r *report) { p.conventions(r, conventions) }}
	reports := make([]report, len(checks))
	var running sync.WaitGroup
	for i, check := range checks {
		running.Go(func() { check(&reports[i]) })
	}
	running.Wait()
	for _, r := range reports {
		errs, warnings = append(errs, r.errs...), append(warnings, r.warnings...)
	}
	return errs, warnings
}

// shapes checks that the files which others read by name are there, and hold what they should.
func (p *project) shapes(r *report) {
	for _, file := range p.paths {
		if err := artifact.CheckPath(file); err != nil {
			r.fail(file, 0, "%v", err)
		}
	}
	for _, file := range []string{design.ReadmePath, design.BundleJS, design.BundleCSS, design.BundleImports, design.TokensPath} {
		if _, ok := p.files[file]; !ok {
			r.fail(file, 0, "the project lacks this file")
		}
	}
	var tokens []design.Token
	p.decode(r, design.TokensPath, &tokens)
	for _, token := range tokens {
		if !strings.HasPrefix(token.Name, "--") {
			r.fail(design.TokensPath, 0, "the token %q is not a CSS custom property", token.Name)
		}
	}
	var imports map[string]string
	p.decode(r, design.BundleImports, &imports)
	for _, name := range slices.Sorted(maps.Keys(imports)) {
		file := path.Join(design.BundleDir, imports[name])
		if _, ok := p.files[file]; !ok || !strings.HasPrefix(file, design.BundleDir) {
			r.fail(design.BundleImports, 0, "%q leads to %s, which is not in the bundle", name, imports[name])
		}
	}
}

func (p *project) decode(r *report, file string, into any) {
	if content, ok := p.files[file]; ok {
		if err := json.Unmarshal(content, into); err != nil {
			r.fail(file, 0, "it is not the JSON that belongs there: %v", err)
		}
	}
}

// components checks that each has its files, and that no others are left over.
func (p *project) components(r *report) {
	expected := map[string]bool{}
	for _, c := range p.sys.Components {
		for _, ext := range []string{".d.ts", ".json", ".md"} {
			file := design.ComponentPath(c.Name, ext)
			if expected[file] = true; len(p.files[file]) == 0 {
				r.fail(file, 0, "the component %s lacks this file", c.Name)
			}
		}
		file := design.ComponentPath(c.Name, ".json")
		var doc struct{ Props []struct{ Name string } }
		p.decode(r, file, &doc)
		if slices.ContainsFunc(doc.Props, func(prop struct{ Name string }) bool { return prop.Name == "" }) {
			r.fail(file, 0, "a prop of %s has no name", c.Name)
		}
	}
	for _, file := range p.paths {
		if strings.HasPrefix(file, "components/") && !expected[file] {
			r.fail(file, 0, "it is stale: the system has no such component")
		}
	}
}
