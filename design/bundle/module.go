package bundle

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/offprint-dev/offprint/design"
)

// module is a node of the import graph. Its content is there once load has returned.
type module struct {
	ref
	b *builder
	// id names it in the output. label does in a page's key, and is the same under any package manager.
	id, label string
	// pkg is the installed package that it is part of, or nil.
	pkg *manifest
	// listed says that the package names it as having side effects.
	listed bool

	once, prefetch sync.Once
	dir            string
	source         source
	script         *script
	sheet          *sheet
	assets         []*asset
	problem        *design.Problem
	// refusal says why the file may not get in, which is the fault of the line that imports it.
	refusal error
	links   []func() (*module, error)
	table   func() exportTable
	unit    func() *unit
}

func (b *builder) module(r ref) *module {
	return b.modules.get(r, func() *module {
		m := &module{ref: r, b: b, dir: b.dir, id: r.namespace + ":" + r.path}
		m.table, m.unit = sync.OnceValue(m.findExports), sync.OnceValue(m.wholeUnit)
		m.label = m.id
		if r.namespace != "" {
			return m
		}
		query := strings.TrimSuffix("?"+r.query, "?")
		m.dir, m.id = filepath.Dir(r.path), b.disk.name(r.path)+query
		m.label = m.id
		if b.disk.installed(r.path) {
			m.pkg = cmp.Or(b.resolver.owner(m.dir), &manifest{dir: m.dir})
			m.listed = m.pkg.listsEffects(r.path)
			m.label = m.pkg.Name + filepath.ToSlash(strings.TrimPrefix(r.path, m.pkg.dir)) + query
		}
		return m
	})
}

// entry makes a module of the given JavaScript, whose imports are resolved from the synced package.
func (b *builder) entry(name, text string) *module {
	return b.module(ref{namespace: entryModule, path: name, query: text}).load()
}

func (m *module) load() *module {
	m.once.Do(func() {
		if err := m.read(); err != nil {
			m.script, m.problem = &script{}, problemAt(err, m.source.name, 0)
			if errors.Is(err, errRefused) {
				m.refusal = err
			}
		}
		for _, d := range m.script.Imports {
			m.links = append(m.links, sync.OnceValues(func() (*module, error) {
				to, err := m.b.standIns.resolve(m.ref, m.dir, d.Spec, d.Kind)
				if err != nil {
					return nil, err
				}
				return m.b.module(to), nil
			}))
		}
	})
	return m
}

// loadAhead compiles a module's imports in the background, since a walk of the graph asks for one at a time.
func (m *module) loadAhead() {
	m.prefetch.Do(func() {
		m.b.prefetches.Go(func() {
			for _, link := range slices.Backward(m.links) {
				if to, err := link(); err == nil {
					to.load()
				}
			}
		})
	})
}

// follow loads the i'th import. With no module and no problem, the import is left to fail if it is ever run.
func (m *module) follow(i int) (*module, *design.Problem) {
	to, err := m.links[i]()
	if err == nil {
		if err = to.load().refusal; err == nil {
			return to, nil
		}
	}
	d := m.script.Imports[i]
	if optional := d.Kind == byRequire || d.Kind == byDynamicImport && m.pkg != nil; optional && !errors.Is(err, errRefused) {
		return nil, nil
	}
	return nil, m.problemWith(d.Spec, err)
}

func (m *module) problemWith(spec string, err error) *design.Problem {
	if m.namespace != "" {
		return &design.Problem{Message: err.Error()}
	}
	return problemAt(err, m.source.name, lineOf(m.source.text, spec))
}

func (m *module) has(flag string) bool { return slices.Contains(strings.Split(m.query, "&"), flag) }

func (m *module) read() (err error) {
	b := m.b
	m.source = source{name: m.id, loader: api.LoaderJS, options: "{}", defines: b.defines, minify: m.pkg != nil}
	switch m.namespace {
	case "":
		m.source.name = b.disk.name(m.path)
		if err = m.readFile(); m.script != nil {
			return err
		}
	case emptyModule:
		m.script = plainScript("")
		return nil
	case entryModule:
		m.source.name, m.source.text = "page.js", m.query
	default:
		m.source.loader, m.source.minify = api.LoaderTS, true
		m.source.text, m.dir, err = b.standIns.load(m.ref)
		m.dir = cmp.Or(m.dir, b.dir)
	}
	if err != nil {
		return err
	}
	m.script, err = b.compile(m.source)
	return err
}

// readFile gives the module either a script or a source to compile.
func (m *module) readFile() (err error) {
	b, ext := m.b, strings.ToLower(filepath.Ext(m.path))
	loader := scriptLoader(ext)
	switch {
	case m.has("raw"):
		text, err := b.disk.text(m.path)
		m.script = valueScript(literal(text))
		return err
	case isStyle(ext):
		return m.readStyle()
	case m.has("worker") || m.has("sharedworker"):
		m.script = valueScript("class extends EventTarget{postMessage(){}terminate(){}}")
		return nil
	case ext == ".mdx" || ext == ".md" && m.query == "":
		// Prose belongs to Storybook's docs pages, and an edit to it should capture nothing.
		m.script = valueScript(map[string]string{".mdx": "()=>null", ".md": `""`}[ext])
		return nil
	case ext == ".svg" && !m.has("url") && !m.has("inline") && !m.has("no-inline"):
		return m.readSVG()
	case loader == api.LoaderNone || m.has("url"):
		return m.readAsset()
	}
	if m.source.text, err = b.disk.text(m.path); err != nil {
		return err
	}
	m.source.loader = loader
	if loader == api.LoaderJSON {
		// Given JSON on standard input, esbuild exports nothing.
		m.source.loader, m.source.text = api.LoaderJS, "module.exports="+m.source.text
		return nil
	}
	if m.pkg == nil {
		m.source.options = literal(b.resolver.tsconfig(m.dir).options)
	} else if m.pkg.Name == "react" || m.pkg.Name == "react-dom" {
		m.source.text = explainReactErrors(m.source.text)
	} else {
		m.source.text = targetStyledComponents(m.source.text)
	}
	if m.source.text, err = m.expandMacros(m.source.text); err == nil && m.pkg == nil {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.sources[m.id] = m.source
	}
	return err
}

func scriptLoader(ext string) api.Loader {
	switch ext {
	case ".ts", ".mts", ".cts":
		return api.LoaderTS
	case ".tsx":
		return api.LoaderTSX
	case ".js", ".jsx", ".mjs", ".cjs":
		return api.LoaderJSX
	case ".json":
		return api.LoaderJSON
	}
	return api.LoaderNone
}

func plainScript(code string) *script { return &script{Code: code, Digest: digest(code)} }

// valueScript is a module whose default export is the given expression.
func valueScript(expression string) *script {
	return plainScript(fmt.Sprintf("exports.__esModule=true;exports.default=%s;", expression))
}

// explainReactErrors has React's production build, which is several times as fast, say what its error numbers mean.
func explainReactErrors(text string) string {
	const words = `"Minified React error #"`
	return strings.ReplaceAll(text, words, "(__offprint.explain(arguments)+"+words+")")
}
