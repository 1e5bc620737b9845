package check

import (
	"path"
	"slices"
	"strings"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/csp"
	"github.com/offprint-dev/offprint/internal/inspect"
	"github.com/offprint-dev/offprint/publish"
)

// Distinct gives each fault once. Where the browser met what a warning foretold,
// the error takes the warning's words, since those know the cause and the cure.
func (r *Report) Distinct() (warnings, errs []artifact.Warning) {
	warnings, errs = slices.Clone(r.Warnings), slices.Clone(r.Errors)
	for i, e := range errs {
		if at := slices.IndexFunc(warnings, func(w artifact.Warning) bool { return foretells(w, e) }); at >= 0 {
			errs[i].Message = strings.Replace(warnings[at].Message, " will be blocked", " was blocked", 1)
			warnings = slices.Delete(warnings, at, at+1)
		}
	}
	return warnings, errs
}

func foretells(w, e artifact.Warning) bool {
	if w.File != e.File || w.Line != e.Line {
		return false
	}
	// A minified page has all its references on one line, so the names must agree too.
	switch {
	case w.Code == publish.WarnMissing && e.Code == inspect.Missing:
		name, _, _ := strings.Cut(e.Message, " is missing: ")
		return strings.Contains(w.Message, path.Base(name))
	case w.Code == csp.CodeBlocked && e.Code == inspect.Blocked:
		address, _, _ := strings.Cut(e.Message, " was blocked: ")
		_, schemeless, _ := strings.Cut(address, ":")
		return strings.Contains(w.Message, strings.TrimSuffix(schemeless, "/"))
	}
	return false
}
