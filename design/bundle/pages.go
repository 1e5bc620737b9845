package bundle

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/design"
	"github.com/offprint-dev/offprint/design/harness"
)

// page is what one story file needs.
type page struct {
	file  string
	entry *module
	*reach
}

// importOf writes an import of one of the System's paths, for an entry.
func (b *builder) importOf(name string) string {
	return literal(relative(b.dir, b.disk.abs(name), "./"))
}

// styleImports imports the configured styles, each a path or else something in a package.
func (b *builder) styleImports() string {
	var w strings.Builder
	for _, style := range b.sys.Styles {
		spec := literal(style)
		if isRelative(style) || b.disk.isFile(b.disk.abs(style)) {
			spec = b.importOf(style)
		}
		fmt.Fprintf(&w, "import %s;\n", spec)
	}
	return w.String()
}

func (b *builder) reachPage(file design.StoryFile) *page {
	if file.Problem != nil {
		return &page{file: file.Path, reach: &reach{problem: file.Problem}}
	}
	stories := b.module(ref{path: b.disk.real(b.disk.abs(file.Path))}).load()
	var w strings.Builder
	w.WriteString(harness.Imports([]byte(stories.script.Code)) + b.styleImports())
	var setup []string
	for i, name := range b.sys.Setup {
		setup = append(setup, fmt.Sprintf("setup%d", i))
		fmt.Fprintf(&w, "import * as %s from %s;\n", setup[i], b.importOf(name))
	}
	provider := "undefined"
	if p := b.sys.Provider; p != nil {
		spec := literal(p.Import)
		if isRelative(p.Import) {
			spec = b.importOf(p.Import)
		}
		name, member, _ := strings.Cut(cmp.Or(p.Export, "default"), ".")
		fmt.Fprintf(&w, "import { %s as Provider } from %s;\n", literal(name), spec)
		provider = fmt.Sprintf("{ component: %s, props: %s }", strings.TrimSuffix("Provider."+member, "."), cmp.Or(string(p.Props), "{}"))
	}
	fmt.Fprintf(&w, "import * as stories from %s;\n", b.importOf(file.Path))
	fmt.Fprintf(&w, "run({ setup: [%s], stories, provider: %s, file: %s });\n", strings.Join(setup, ", "), provider, literal(file.Path))

	p := &page{file: file.Path, entry: b.entry(file.Path, w.String())}
	if p.reach = reachFrom(p.entry); p.problem != nil && p.problem.File == "" {
		p.problem = &design.Problem{Message: p.problem.Message, File: file.Path}
	}
	return p
}

func (b *builder) writePages(all []*page, out *Output) {
	var pages []*page
	for _, p := range all {
		if p.problem != nil {
			out.Pages[p.file] = design.Page{Problem: p.problem, Key: digest(p.problem.String())}
		} else {
			pages = append(pages, p)
		}
	}
	start := `<!doctype html><html><head><meta charset="utf-8">` + harness.Head() +
		`<meta name="viewport" content="width=device-width,initial-scale=1"><title>Preview</title>` + string(unixLines([]byte(b.sys.Head)))
	middle := `</head><body>` + string(unixLines([]byte(b.sys.Body))) + `<div id="storybook-root"></div>`
	// Any page may ask for any static file.
	common := []string{start, middle, registry()}
	for _, name := range slices.Sorted(maps.Keys(b.static)) {
		common = append(common, name, artifact.Sum(b.static[name]).String())
	}
	frame := digest(common...)

	scripts, styles := shareScripts(pages, out.Files), shareStyles(pages, out.Files)
	for i, p := range pages {
		parts := []string{string(frame[:])}
		for _, u := range p.units {
			parts = append(parts, string(u.key[:]))
		}
		for _, s := range p.sheets {
			parts = append(parts, string(s.digest[:]))
		}
		for _, a := range p.assets {
			out.Files[design.PreviewsDir+a.url] = a.data
		}
		stem, _, _ := strings.Cut(path.Base(p.file), ".")
		name := design.PreviewsDir + slug(stem) + "-" + short(digest(p.file)) + ".html"
		// As a module, the start waits for the document and for the scripts in its head.
		run := `<script type="module">__offprint.require(` + literal(p.entry.id) + ")</script></body></html>\n"
		out.Files[name] = []byte(start + styles[i] + middle + scripts[i] + run)
		out.Pages[p.file] = design.Page{Path: name, Key: digest(parts...)}
	}
}
