package validate

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/offprint-dev/offprint/design"
	"github.com/offprint-dev/offprint/design/config"
)

const (
	conventionsPath = ".design-sync/conventions.md"
	// maxUnknown bounds the errors, each of which searches for a suggestion.
	maxUnknown = 50
)

// Words that look like a component or a token, but that guidance uses for other things.
const (
	reactTags   = " React Fragment Suspense StrictMode Profiler Activity ViewTransition App Story Component Comp Tag Foo Bar Example "
	commonWords = " Alt ArrowDown ArrowLeft ArrowRight ArrowUp Backspace Cmd Control Ctrl Delete End Enter Esc Escape Home Meta Option PageDown PageUp Return Shift Space Tab" +
		" Array Boolean Date Element Error Event File FormData Function Infinity Intl Map Math NaN Node Number Object Omit Partial Pick Promise Readonly Record RegExp Required Set String Symbol" +
		" Children Ref ReactDOM ReactElement ReactNode CSSProperties JavaScript TypeScript Storybook Figma Tailwind GitHub Sass Vite Makefile Dockerfile" +
		" OK Cancel Save Submit Close Yes No Next Back Done Continue Default Arial Helvetica Inter Roboto "
	commonEndings = " Props Type Types Ref Event Handler Error Element Attributes Observer Case Variants "
	commonFlags   = " --all --branch --design --dry-run --fix --force --help --json --no-verify --package --save-dev --verbose --version --watch --yes" +
		" --accept --reject --accept-changes --accept-removals --skip-broken --render-sample --no-render-check --legacy-peer-deps --frozen-lockfile "
	commandWords = " flag flags option options run running pass command cli npm npx pnpm yarn git designsync publisher modifier modifiers suffix bem "
)

func among(words, word string) bool { return strings.Contains(words, " "+word+" ") }

// vocabulary is the names that a system has.
type vocabulary struct {
	components, tokens map[string]bool
	// compounds are the components whose parts are known.
	compounds map[string]bool
	// inCSS and inDocs hold every custom property in the CSS, and every word of the props and previews.
	inCSS, inDocs func() map[string]bool
	// inCode holds every word of the scripts, for the parts of components that the checker could not type.
	inCode func() map[string]bool
}

// conventions checks that the components and tokens which the team's guidance names exist.
func (p *project) conventions(r *report, source []byte) {
	if len(bytes.TrimSpace(source)) == 0 {
		return
	}
	v, read := p.vocabulary(), readMentions(source, p.sys.Name)
	line, counted, reported := 1, 0, map[string]bool{}
	for _, m := range read.mentions {
		line, counted = line+bytes.Count(source[counted:m.offset], []byte("\n")), m.offset
		if root, _, _ := strings.Cut(m.name, "."); read.local[root] || reported[m.name] || len(reported) == maxUnknown {
			continue
		}
		kind, known := "component", v.components
		if strings.HasPrefix(m.name, "--") {
			if kind, known = "token", v.tokens; v.hasToken(m.name) || !m.sure && v.isFlag(m.name, read.lineAt(m.offset)) {
				continue
			}
		} else if v.hasComponent(m.name) || v.isOther(m) {
			continue
		}
		reported[m.name] = true
		advice := "Correct or remove it."
		if nearest := config.Nearest(m.name, slices.Sorted(maps.Keys(known))); nearest != "" {
			advice = "Did you mean " + nearest + "?"
		} else if !m.sure {
			advice = "If it is something else, write it without backticks."
		}
		r.fail(conventionsPath, line, "the system has no %s %s. %s", kind, m.name, advice)
	}
}

func (p *project) vocabulary() *vocabulary {
	v := &vocabulary{components: map[string]bool{}, tokens: map[string]bool{}, compounds: map[string]bool{}}
	for _, name := range p.exports() {
		v.components[name] = true
	}
	for _, c := range p.sys.Components {
		v.components[c.Name] = true
		if c.Export != "" && c.Export != "default" {
			v.components[c.Export] = true
		}
		// Only in a package is every part of a namespace a component of its own.
		if root, _, ok := strings.Cut(c.Export, "."); ok && p.sys.Shape == design.Package {
			v.components[root], v.compounds[root] = true, true
		}
		var doc design.Doc
		_ = json.Unmarshal(p.files[design.ComponentPath(c.Name, ".json")], &doc) // components reports it
		typed := doc.Extends != "" || slices.ContainsFunc(doc.Props, func(p design.Prop) bool { return p.Type != "any" })
		if typed && (c.Export == c.Name || c.Export == "default") {
			v.compounds[c.Name] = true
		}
		for _, part := range doc.Parts {
			v.components[c.Name+"."+part], v.compounds[c.Name] = true, true
		}
	}
	if p.sys.Provider != nil {
		v.components[p.sys.Provider.Export] = true
	}
	var tokens []design.Token
	_ = json.Unmarshal(p.files[design.TokensPath], &tokens) // shapes reports it
	for _, token := range tokens {
		v.tokens[token.Name] = true
	}
	v.inCSS = sync.OnceValue(func() map[string]bool { return p.words(".css", "-_") })
	v.inCode = sync.OnceValue(func() map[string]bool { return p.words(".js", "_$") })
	v.inDocs = sync.OnceValue(func() map[string]bool {
		words := p.words(".json", "")
		for _, c := range p.sys.Components {
			for word := range strings.SplitSeq(c.Title, "/") {
				words[word] = true
			}
			for _, preview := range c.Previews {
				words[preview.Export], words[preview.Name] = true, true
			}
		}
		return words
	})
	return v
}

// words collects the runs of letters, digits and joiners in the files of a type.
func (p *project) words(ext, joiners string) map[string]bool {
	words := map[string]bool{}
	for _, file := range p.paths {
		if !strings.HasSuffix(file, ext) || strings.HasPrefix(file, design.StaticFilesDir) {
			continue
		}
		for line := range bytes.Lines(p.files[file]) {
			if bytes.HasPrefix(bytes.TrimSpace(line), []byte(`"description"`)) { // prose proves nothing
				continue
			}
			for word := range bytes.FieldsFuncSeq(line, func(r rune) bool {
				return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(joiners, r)
			}) {
				if !words[string(word)] {
					words[string(word)] = true
				}
			}
		}
	}
	return words
}

func (v *vocabulary) hasComponent(name string) bool {
	root, _, _ := strings.Cut(name, ".")
	last := name[strings.LastIndexByte(name, '.')+1:]
	isStatic := last == strings.ToUpper(last) || strings.HasSuffix(last, "Props")
	return v.components[name] || v.components[root] && (isStatic || !v.compounds[root] && v.inCode()[last])
}

// isOther reports whether an unknown name is plainly not meant as one of the system's components.
func (v *vocabulary) isOther(m mention) bool {
	root, _, _ := strings.Cut(m.name, ".")
	if v.components[root] {
		return false
	}
	humps := []int{0}
	for i, r := range root {
		if i > 0 && unicode.IsUpper(r) {
			humps = append(humps, i)
		}
	}
	isPlaceholder := len(humps) > 1 && among(" My Your Some ", root[:humps[1]])
	if among(reactTags, root) || isPlaceholder || root == strings.ToUpper(root) || strings.HasSuffix(root, "Props") {
		return true
	}
	return !m.sure && (among(commonWords, root) || among(commonEndings, root[humps[len(humps)-1]:]) || v.inDocs()[root])
}

// hasToken also takes a family, such as --space-* or --color-{name}.
func (v *vocabulary) hasToken(name string) bool {
	prefix := strings.TrimRight(name, "*{<$…[")
	for _, suffix := range []string{"-N", "-X"} {
		if base, ok := strings.CutSuffix(prefix, suffix); ok {
			prefix = base + "-"
		}
	}
	if prefix == name && !strings.HasSuffix(name, "-") {
		return v.tokens[name] || v.inCSS()[name]
	}
	return hasPrefix(v.tokens, prefix) || hasPrefix(v.inCSS(), prefix)
}

func hasPrefix(names map[string]bool, prefix string) bool {
	for name := range names {
		if strings.HasPrefix(name, prefix) {
			return true
		}
	}
	return false
}

// isFlag tells a command's option from a token, by its family and the words around it.
func (v *vocabulary) isFlag(name, line string) bool {
	if family, _, ok := strings.Cut(name[2:], "-"); ok && hasPrefix(v.tokens, "--"+family+"-") {
		return false
	}
	return among(commonFlags, name) || slices.ContainsFunc(strings.FieldsFunc(strings.ToLower(line), func(r rune) bool { return !unicode.IsLetter(r) }),
		func(word string) bool { return among(commandWords, word) })
}
