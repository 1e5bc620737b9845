package validate

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/offprint-dev/offprint/design"
)

// declarations checks that each .d.ts parses. Starting the parser costs more
// than a file does, so all are tried at once, and one by one only if that fails.
func (p *project) declarations(r *report) {
	const marker = "parsedOneFile()"
	var files []string
	var all strings.Builder
	for _, c := range p.sys.Components {
		file := design.ComponentPath(c.Name, ".d.ts")
		files = append(files, file)
		fmt.Fprintf(&all, "declare module \"m\" {\n%s\n}\n%s;\n", p.files[file], marker)
	}
	// An open comment or brace would swallow a marker.
	if parsed := parseTypeScript(all.String()); len(parsed.Errors) == 0 && bytes.Count(parsed.Code, []byte(marker)) == len(files) {
		return
	}
	for _, file := range files {
		if errs := parseTypeScript(string(p.files[file])).Errors; len(errs) > 0 {
			line := 0
			if errs[0].Location != nil {
				line = errs[0].Location.Line
			}
			r.fail(file, line, "the declarations do not parse: %s", errs[0].Text)
		}
	}
}

func parseTypeScript(source string) api.TransformResult {
	return api.Transform(source, api.TransformOptions{Loader: api.LoaderTS})
}
