package bundle

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/design"
)

// ref names a module: a file, or with a namespace, something that is made up.
type ref struct{ namespace, path, query string }

// Namespaces of modules that are no file.
const (
	// emptyModule stands in for what a browser has no use for.
	emptyModule = "empty"
	// entryModule has its source as its query.
	entryModule = "entry"
)

// kind is the way in which a module is asked for.
type kind uint8

const (
	byImport kind = iota
	byDynamicImport
	byRequire
	byStyle
)

// resolver finds the file that an import means, as Vite and webpack would for a browser.
type resolver struct {
	disk      *disk
	dir       string
	aliases   []alias
	packages  memo[string, *manifest]
	tsconfigs memo[string, *tsconfig]
	resolved  memo[question, result[ref]]
}

type question struct {
	from, spec string
	kind       kind
}

type alias struct {
	pattern     *regexp.Regexp
	replacement string
}

func newResolver(d *disk, dir string, aliases []design.Alias) (*resolver, error) {
	r := &resolver{disk: d, dir: dir}
	for _, a := range aliases {
		find, replacement := a.Find, a.Replacement
		if isRelative(replacement) {
			replacement = strings.ReplaceAll(filepath.ToSlash(d.workspace), "$", "$$") + "/" + replacement
		}
		if a.Regexp {
			replacement = regexp.MustCompile(`(^|[^$])\$(\d)`).ReplaceAllString(replacement, "$1$${$2}")
		} else if name, exact := strings.CutSuffix(find, "$"); exact && name != "" {
			find = "^" + regexp.QuoteMeta(name) + "$"
		} else {
			find, replacement = "^"+regexp.QuoteMeta(strings.TrimSuffix(find, "/"))+"(/|$)", strings.TrimSuffix(replacement, "/")+"${1}"
		}
		pattern, err := regexp.Compile(find)
		if err != nil {
			return nil, artifact.Errorf(artifact.CodeInvalid, "the alias %q is not a pattern that can be used: %w", a.Find, err).
				WithHint("Write it without look-ahead or back-references.")
		}
		r.aliases = append(r.aliases, alias{pattern, replacement})
	}
	return r, nil
}

func isRelative(spec string) bool {
	return spec == "." || spec == ".." || strings.HasPrefix(spec, "./") || strings.HasPrefix(spec, "../")
}

// resolve finds what spec means to a module in the folder from.
func (r *resolver) resolve(from, spec string, k kind) (ref, error) {
	return try(&r.resolved, question{from, spec, k}, func() (ref, error) {
		// Before the last "!" stand webpack's loaders.
		cut := strings.LastIndex(spec, "!")
		name, query, _ := strings.Cut(spec[cut+1:], "?")
		if strings.Contains(spec[:cut+1], "raw-loader") {
			query = "raw"
		} else if strings.Contains(spec[:cut+1], "svgr") {
			query = "react"
		}
		switch file := r.find(from, name, k); {
		case file == emptyModule, file == "" && isBuiltIn(name):
			return ref{namespace: emptyModule}, nil
		case file == "":
			return ref{}, r.notFound(spec)
		default:
			return ref{path: r.disk.real(file), query: query}, r.disk.admit(file)
		}
	})
}

func (r *resolver) notFound(spec string) error {
	text := fmt.Sprintf("cannot find %q", spec)
	switch {
	case isRelative(spec):
	case r.disk.isFile(filepath.Join(r.disk.workspace, ".pnp.cjs")):
		text += ": Yarn's Plug'n'Play is not supported, so install with `nodeLinker: node-modules`"
	default:
		text += ": install the repo's packages, or give it an alias in .design-sync/config.json"
	}
	return errors.New(text)
}

// find returns a file, emptyModule or "".
func (r *resolver) find(from, spec string, k kind) string {
	own := !r.disk.installed(from)
	for _, a := range r.aliases {
		if a.pattern.MatchString(spec) {
			if file := r.plain(r.dir, a.pattern.ReplaceAllString(spec, a.replacement), k); file != "" {
				return file
			}
		}
	}
	if own && !isRelative(spec) {
		for _, candidate := range r.tsconfig(from).candidates(spec) {
			if file := r.fileOrFolder(candidate, k); file != "" {
				return file
			}
		}
	}
	return r.plain(from, spec, k)
}

func (r *resolver) plain(from, spec string, k kind) string {
	owner := r.owner(from)
	switch {
	case isRelative(spec):
		return r.forBrowser(owner, r.fileOrFolder(filepath.Join(from, spec), k), k)
	case filepath.IsAbs(spec) || strings.HasPrefix(spec, "/"):
		// To Vite, a leading slash means the project's folder.
		if file := r.fileOrFolder(filepath.Join(r.dir, spec), k); file != "" {
			return file
		}
		if file := r.fileOrFolder(filepath.Join(r.dir, "public", spec), k); file != "" {
			return file
		}
		return r.fileOrFolder(filepath.Clean(spec), k)
	case strings.HasPrefix(spec, "#"):
		return r.mapped(owner, owner.imports(), spec, k)
	}
	if file, ok := r.replaced(owner, spec, k); ok {
		return file
	}
	return r.inPackage(from, strings.TrimPrefix(spec, "~"), k)
}

func (r *resolver) fileOrFolder(base string, k kind) string {
	if file := r.file(base, k); file != "" || !r.disk.isDir(base) {
		return file
	}
	if m := r.manifest(base); m != nil {
		return r.main(m, k)
	}
	return r.file(filepath.Join(base, "index"), k)
}

// file tries the extensions that an import may leave out.
func (r *resolver) file(base string, k kind) string {
	if r.disk.isFile(base) {
		return base
	}
	extensions := []string{".mjs", ".js", ".mts", ".ts", ".jsx", ".tsx", ".json", ".cjs", ".css"}
	if k == byStyle {
		extensions = []string{".css", ".pcss", ".scss"}
	} else if k == byRequire {
		extensions[0], extensions[1] = ".js", ".mjs"
	}
	for _, ext := range extensions {
		if r.disk.isFile(base + ext) {
			return base + ext
		}
	}
	// TypeScript imports a source by the name of what it compiles to.
	if ext := filepath.Ext(base); slices.Contains([]string{".js", ".jsx", ".mjs", ".cjs"}, ext) {
		for _, source := range []string{".ts", ".tsx", ".jsx", ".mts", ".cts"} {
			if file := strings.TrimSuffix(base, ext) + source; r.disk.isFile(file) {
				return file
			}
		}
	}
	return ""
}

func isBuiltIn(spec string) bool {
	const names = " assert async_hooks buffer child_process cluster console constants crypto dgram diagnostics_channel dns domain" +
		" events fs http http2 https inspector module net os path perf_hooks process punycode querystring readline repl stream" +
		" string_decoder sys timers tls tty url util v8 vm worker_threads zlib "
	name, _, _ := strings.Cut(spec, "/")
	return strings.HasPrefix(spec, "node:") || strings.Contains(names, " "+name+" ")
}
