package bundle

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/offprint-dev/offprint/artifact"
)

// sheet is a style sheet that is ready for a browser.
type sheet struct {
	// remote holds the @import rules of other sites, which must come before any other rule.
	remote []string
	text   string
	digest artifact.Digest
	assets []*asset
	// scoped says that it has only a CSS module's own classes.
	scoped bool
}

// compiledStyle is what esbuild makes of a sheet.
type compiledStyle struct {
	Text string
	// Classes maps a CSS module's names to its classes.
	Classes map[string]string
	Scoped  bool
}

func isStyle(ext string) bool {
	return slices.Contains([]string{".css", ".pcss", ".postcss", ".scss", ".sass", ".less"}, ext)
}

func joinSheets(sheets []*sheet) string {
	var remote []string
	var w strings.Builder
	for _, s := range sheets {
		for _, rule := range s.remote {
			if !slices.Contains(remote, rule) {
				remote = append(remote, rule)
			}
		}
		w.WriteString(s.text)
	}
	return strings.Join(remote, "") + w.String()
}

// readStyle takes a sheet through the steps that Vite does: a preprocessor, imports, PostCSS, URLs, CSS modules.
func (m *module) readStyle() error {
	b := m.b
	f := &flattener{b: b, root: m.path, seen: map[string]bool{}}
	text, err := f.read(m.path)
	if err != nil {
		return err
	}
	m.source.text = text
	if tool := b.tools.forStyle(m.pkg != nil, text); tool != "" {
		if !b.tools.inlinesImports(text) {
			if text, err = f.inline(m.path, text); err != nil {
				return err
			}
		}
		made, err := b.tools.run(toolRequest{Tool: tool, File: m.path, Text: text})
		if err != nil {
			return err
		}
		text, f.origins = made.Text, append(f.origins, made.styleFolders(b.disk)...)
	}
	if text, err = f.inline(m.path, text); err != nil {
		return err
	}
	s := &sheet{remote: f.remote}
	if text, s.assets, err = f.publishURLs(text); err != nil {
		return err
	}

	isModule := m.has("module") || strings.Contains(filepath.Base(m.path), ".module.")
	var links *moduleLinks
	prefix := ""
	if isModule {
		prefix = classPrefix(m.label)
		text, links = unlinkModule(text)
	}
	compiled, err := cached(b.cache, b.cache.last.Styles, b.cache.next.Styles, digest(prefix, text), nil, func() (*compiledStyle, error) {
		return compileStyle(m.source, prefix, text)
	})
	if err != nil {
		return err
	}
	s.text, s.scoped, m.assets = compiled.Text, compiled.Scoped, s.assets
	s.digest = digest(joinSheets([]*sheet{s}))
	switch {
	case m.has("inline"):
		m.script = valueScript(literal(joinSheets([]*sheet{s})))
	case m.has("url"):
		// The sheet will be among the assets, so beside those that it refers to.
		a := newAsset("style.css", []byte(strings.ReplaceAll(joinSheets([]*sheet{s}), "url(assets/", "url(")))
		m.script, m.assets = valueScript("__offprint.url("+literal(a.url)+")"), append(m.assets, a)
	case isModule:
		m.sheet, m.script = s, links.script(compiled.Classes)
	default:
		m.sheet, m.script = s, plainScript("")
	}
	m.script.Shape.Effects = m.sheet != nil && !s.scoped
	return nil
}

func compileStyle(from source, prefix, text string) (*compiledStyle, error) {
	if prefix != "" {
		return compileModule(from, prefix, text)
	}
	made := api.Transform(text, api.TransformOptions{Loader: api.LoaderCSS, MinifyWhitespace: true, LegalComments: api.LegalCommentsNone})
	if len(made.Errors) > 0 {
		return nil, styleFault(from, made.Errors[0])
	}
	return &compiledStyle{Text: string(made.Code)}, nil
}

// styleFault finds the offending line by its text, as imports and tools have moved it.
func styleFault(from source, m api.Message) error {
	f := &faultError{Message: m.Text, File: from.name}
	if m.Location != nil {
		f.Line = lineOf(from.text, m.Location.LineText)
	}
	return f
}
