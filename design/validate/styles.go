package validate

import (
	"bytes"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/artifact/render"
	"github.com/offprint-dev/offprint/design"
)

// maxDangling is how many URLs in other people's CSS get a warning each.
const maxDangling = 10

// styles checks that what the built CSS loads is in the project. A miss is an error only
// where the team can mend it: a relative URL, written in a style sheet of their own.
func (p *project) styles(r *report) {
	ownSheets := sync.OnceValue(p.ownSheets)
	seen := map[string]bool{}
	for _, file := range p.paths {
		css := p.files[file]
		if !strings.HasSuffix(file, ".css") || strings.HasPrefix(file, design.StaticFilesDir) || !bytes.Contains(css, []byte("url(")) && !bytes.Contains(css, []byte("@import")) {
			continue
		}
		_, _ = render.Rewrite(file, artifact.TypeCSS, css, func(ref render.Ref) (string, bool) { // only Markdown can fail
			if seen[ref.URL] || p.resolves(file, ref.URL) {
				return "", false
			}
			seen[ref.URL] = true
			source, line := findURL(ownSheets(), ref.URL)
			switch {
			case source != "" && !strings.HasPrefix(ref.URL, "/"):
				r.fail(source, line, "the %s %s does not resolve. Add the file, or correct the URL", ref.Kind, ref.URL)
			case source != "":
				r.warn("dangling_url", source, line, "the %s %s is in no static folder, so previews and pages go without it", ref.Kind, ref.URL)
			default:
				r.warn("dangling_url", file, ref.Line, "the %s %s does not resolve, so previews and pages go without it", ref.Kind, ref.URL)
			}
			return "", false
		})
	}
	if extra := len(r.warnings) - maxDangling; extra > 1 {
		r.warnings = r.warnings[:maxDangling]
		r.warn("dangling_url", "", 0, "%d more URLs in the CSS do not resolve", extra)
	}
}

// resolves reports whether a URL in a file leads to a file of the project, or to another site.
func (p *project) resolves(from, url string) bool {
	target, _, local := render.Resolve(from, url)
	_, built := p.files[target]
	_, static := p.files[design.StaticPath(target)]
	return !local || built || static
}

type sheet struct {
	path string
	text []byte
}

// ownSheets reads the style sheets that the team wrote.
func (p *project) ownSheets() (sheets []sheet) {
	workspace := os.DirFS(p.sys.Workspace)
	root := path.Clean(p.sys.Dir)
	_ = fs.WalkDir(workspace, root, func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || strings.Contains(root, "node_modules"):
			return fs.SkipDir
		case entry.IsDir() && file != root && entry.Name() != ".storybook" &&
			(entry.Name()[0] == '.' || slices.Contains([]string{"node_modules", "vendor", "dist", "build", "storybook-static"}, entry.Name())):
			return fs.SkipDir
		case entry.Type().IsRegular() && slices.Contains([]string{".css", ".scss", ".sass", ".less", ".pcss"}, path.Ext(file)) && !strings.HasSuffix(file, ".min.css"):
			text, _ := fs.ReadFile(workspace, file) // the build could not have read it either
			sheets = append(sheets, sheet{file, text})
		}
		return nil
	})
	return sheets
}

func findURL(sheets []sheet, url string) (file string, line int) {
	for _, s := range sheets {
		for _, form := range []string{`"` + url + `"`, `'` + url + `'`, "(" + url + ")"} {
			if i := bytes.Index(s.text, []byte(form)); i >= 0 {
				return s.path, 1 + bytes.Count(s.text[:i], []byte("\n"))
			}
		}
	}
	return "", 0
}
