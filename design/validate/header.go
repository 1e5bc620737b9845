package validate

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/offprint-dev/offprint/design"
	"github.com/offprint-dev/offprint/design/bundle"
)

// exports lists what the bundle's header says that it exports.
func (p *project) exports() []string {
	names, _ := bundle.Header(p.files[design.BundleJS]) // header reports it
	return names
}

// header checks the bundle's header against its code.
func (p *project) header(r *report) {
	js, ok := p.files[design.BundleJS]
	if !ok {
		return
	}
	listed, err := bundle.Header(js)
	if err != nil {
		r.fail(design.BundleJS, 1, "its header cannot be read: %v", err)
		return
	}
	if len(without(listed, closingExports(js)))+len(without(closingExports(js), listed)) == 0 {
		return
	}
	// Only a parser can be sure, but it takes long over a whole bundle.
	parsed := api.Build(api.BuildOptions{Stdin: &api.StdinOptions{Contents: string(js)}, Format: api.FormatESModule, Metafile: true})
	var meta struct {
		Outputs map[string]struct{ Exports []string }
	}
	if len(parsed.Errors) > 0 {
		r.fail(design.BundleJS, 0, "it does not parse: %s", parsed.Errors[0].Text)
	} else if err := json.Unmarshal([]byte(parsed.Metafile), &meta); err != nil {
		r.fail(design.BundleJS, 0, "its exports cannot be read: %v", err)
	}
	for _, output := range meta.Outputs {
		if names := without(listed, output.Exports); len(names) > 0 {
			r.fail(design.BundleJS, 1, "its header lists what it does not export: %s", strings.Join(names, ", "))
		}
		if names := without(output.Exports, listed); len(names) > 0 {
			r.fail(design.BundleJS, 1, "it exports what its header does not list: %s", strings.Join(names, ", "))
		}
	}
}

// closingExports reads the export clause with which a bundle ends, if it does.
func closingExports(js []byte) (names []string) {
	js, closed := bytes.CutSuffix(bytes.TrimRight(js, "; \n"), []byte("}"))
	open := bytes.LastIndexByte(js, '{')
	if !closed || open < 0 || !bytes.HasSuffix(bytes.TrimSpace(js[:open]), []byte("export")) {
		return nil
	}
	for item := range strings.SplitSeq(string(js[open+1:]), ",") {
		if words := strings.Fields(item); len(words) > 0 {
			names = append(names, strings.Trim(words[len(words)-1], `"`))
		}
	}
	return names
}

func without(names, others []string) []string {
	others = slices.Sorted(slices.Values(others))
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		_, found := slices.BinarySearch(others, name)
		return found
	})
}
