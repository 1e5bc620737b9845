package bundle

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/css"
)

// flattener makes one sheet of a file and those that it imports.
type flattener struct {
	b      *builder
	root   string
	seen   map[string]bool
	remote []string
	// origins lists the folders of what a tool has merged in, whose URLs it left as they were.
	origins []string
}

// read returns a file as CSS.
func (f *flattener) read(file string) (string, error) {
	text, err := f.b.disk.text(file)
	tool := map[string]string{".scss": "sass", ".sass": "sass", ".less": "less"}[strings.ToLower(filepath.Ext(file))]
	if err != nil || tool == "" {
		return text, err
	}
	made, err := f.b.tools.run(toolRequest{Tool: tool, File: file, Text: text})
	if err != nil {
		return "", err
	}
	f.origins = append(f.origins, made.styleFolders(f.b.disk)...)
	return made.Text, nil
}

// rewrite passes each @import rule, and each URL elsewhere, through a function. Either may be nil.
func rewrite(text string, onImport func(rule string) string, onURL func(target string) string) string {
	if !(onImport != nil && strings.Contains(text, "@import") || onURL != nil && (strings.Contains(text, "url(") || strings.Contains(text, "image-set("))) {
		return text
	}
	var w strings.Builder
	w.Grow(len(text))
	lexer, inSet := css.NewLexer(parse.NewInputString(text)), 0
	for {
		kind, data := lexer.Next()
		switch {
		case kind == css.ErrorToken:
			return w.String()
		case kind == css.AtKeywordToken && (string(data) == "@import" || string(data) == "@namespace"):
			rule := string(data)
			for kind != css.SemicolonToken && kind != css.ErrorToken {
				kind, data = lexer.Next()
				rule += string(data)
			}
			if onImport != nil && strings.HasPrefix(rule, "@import") {
				rule = onImport(rule)
			}
			w.WriteString(rule)
			continue
		case onURL != nil && (kind == css.URLToken || kind == css.StringToken && inSet == 1):
			target := string(data)
			if kind == css.URLToken {
				target = strings.TrimSuffix(target[len("url("):], ")")
			}
			target = strings.Trim(strings.TrimSpace(target), `"'`)
			if other := onURL(target); other != target {
				data = []byte(`url("` + other + `")`)
			}
		case kind == css.FunctionToken && (inSet > 0 || strings.HasSuffix(string(data), "image-set(")):
			inSet++
		case kind == css.RightParenthesisToken && inSet > 0:
			inSet--
		}
		w.Write(data)
	}
}

var importRule = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)^@import\s*(?:url\(\s*)?(?:"([^"]*)"|'([^']*)'|([^\s)]+))\s*\)?` +
		`\s*(layer(?:\(([^)]*)\))?)?\s*(?:supports(\((?:[^()]|\([^()]*\))*\)))?([^;]*)`)
})

func isRemote(target string) bool {
	scheme, _, ok := strings.Cut(target, ":")
	return strings.HasPrefix(target, "//") || ok && !strings.ContainsAny(scheme, "/.?#")
}

// inline replaces the imports in a file's text with what they import, and makes its URLs relative to the root.
func (f *flattener) inline(file, text string) (string, error) {
	var failure error
	var onURL func(string) string
	if file != f.root {
		onURL = func(target string) string {
			name, suffix := splitURL(target)
			if found := filepath.Join(filepath.Dir(file), name); !isRemote(target) && !strings.HasPrefix(name, "/") && f.b.disk.isFile(found) {
				return (&url.URL{Path: relative(filepath.Dir(f.root), found, "./")}).EscapedPath() + suffix
			}
			return target
		}
	}
	flat := rewrite(text, func(rule string) string {
		match := importRule().FindStringSubmatch(rule)
		if match == nil {
			return ""
		}
		spec := match[1] + match[2] + match[3]
		if isRemote(spec) {
			f.remote = append(f.remote, strings.TrimSuffix(rule, ";")+";\n")
			return ""
		}
		inner, err := f.imported(file, spec, strings.Join(match[4:], ""))
		if err != nil {
			failure = cmp.Or[error](failure, (*faultError)(problemAt(err, f.b.disk.name(file), lineOf(text, spec))))
		}
		if media := strings.TrimSpace(match[7]); media != "" {
			inner = "@media " + media + "{" + inner + "}"
		}
		if match[6] != "" {
			inner = "@supports " + match[6] + "{" + inner + "}"
		}
		if match[4] != "" {
			inner = "@layer " + match[5] + "{" + inner + "}"
		}
		return inner
	}, onURL)
	return strings.TrimPrefix(flat, `@charset "UTF-8";`), failure
}

func (f *flattener) imported(from, spec, conditions string) (string, error) {
	to, err := f.find(filepath.Dir(from), spec)
	if err != nil {
		if data, ok := f.b.static[strings.TrimPrefix(spec, "/")]; ok && !f.seen[spec] {
			f.seen[spec] = true
			return f.inline(f.root, string(data))
		}
		return "", err
	}
	if to == f.root || f.seen[to+conditions] {
		return "", nil
	}
	f.seen[to+conditions] = true
	text, err := f.read(to)
	if err != nil {
		return "", err
	}
	return f.inline(to, text)
}

// find resolves a name in CSS, where one without "./" is first of all a file beside the sheet.
func (f *flattener) find(dir, name string) (string, error) {
	to, err := f.b.resolver.resolve(dir, "./"+name, byStyle)
	if err != nil && !errors.Is(err, errRefused) {
		to, err = f.b.resolver.resolve(dir, name, byStyle)
	}
	if err == nil && to.namespace != "" {
		err = fmt.Errorf("cannot find %q", name)
	}
	return to.path, err
}

// splitURL parts a file's name from the fragment that follows it. A query means nothing to a file.
func splitURL(target string) (name, fragment string) {
	if i := strings.IndexByte(target, '#'); i >= 0 {
		target, fragment = target[:i], target[i:]
	}
	name, _, _ = strings.Cut(target, "?")
	if plain, err := url.PathUnescape(name); err == nil {
		name = plain
	}
	return strings.ReplaceAll(name, `\ `, " "), fragment
}

// publishURLs points each URL of a local file at an asset.
func (f *flattener) publishURLs(text string) (_ string, assets []*asset, failure error) {
	file := f.b.disk.name(f.root)
	published := rewrite(text, nil, func(target string) string {
		name, fragment := splitURL(target)
		if name == "" || isRemote(target) {
			return target
		}
		a, err := f.assetAt(name)
		if errors.Is(err, errRefused) {
			original, _ := f.b.disk.text(f.root) // only for the line
			failure = &faultError{Message: err.Error(), File: file, Line: lineOf(original, name)}
			return target
		} else if err != nil {
			f.b.warn("unresolved_url", file, fmt.Sprintf("url(%s) names no file", target))
			return target
		}
		assets = append(assets, a)
		return a.url + fragment
	})
	return published, assets, failure
}

func (f *flattener) assetAt(name string) (*asset, error) {
	data, static := f.b.static[strings.TrimPrefix(path.Clean("/"+name), "/")]
	if !static || !strings.HasPrefix(name, "/") {
		for _, dir := range slices.Concat([]string{filepath.Dir(f.root)}, f.origins) {
			if file, err := f.find(dir, name); err == nil {
				return f.b.asset(file)
			} else if errors.Is(err, errRefused) {
				return nil, err
			}
		}
	}
	if !static {
		return nil, fmt.Errorf("cannot find %q", name)
	}
	return newAsset(name, data), nil
}
