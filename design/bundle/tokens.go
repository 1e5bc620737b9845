package bundle

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/css"

	"github.com/offprint-dev/offprint/design"
)

// rule is a selector and the custom properties that it sets.
type rule struct {
	// context is what encloses it, layers aside.
	context, selector string
	properties        [][2]string
}

func readRules(text string) []*rule {
	var rules, open []*rule
	var pending strings.Builder
	lexer := css.NewLexer(parse.NewInputString(text))
	for {
		kind, data := lexer.Next()
		switch kind {
		case css.ErrorToken:
			return rules
		case css.LeftBraceToken:
			r := &rule{selector: strings.TrimSpace(pending.String())}
			for _, outer := range open {
				if !strings.HasPrefix(outer.selector, "@layer") {
					r.context += outer.selector + " "
				}
			}
			if open = append(open, r); !strings.HasPrefix(r.selector, "@") {
				rules = append(rules, r)
			}
		case css.SemicolonToken, css.RightBraceToken:
			if name, value, _ := strings.Cut(pending.String(), ":"); len(open) > 0 && strings.HasPrefix(name, "--") {
				r := open[len(open)-1]
				r.properties = append(r.properties, [2]string{name, strings.TrimSpace(value)})
			}
			if kind == css.RightBraceToken && len(open) > 0 {
				open = open[:len(open)-1]
			}
		default:
			if pending.Len() > 0 || kind != css.WhitespaceToken {
				pending.Write(data)
			}
			continue
		}
		pending.Reset()
	}
}

type tokenPatterns struct{ root, theme, reference, color, size *regexp.Regexp }

var tokenShapes = sync.OnceValue(func() tokenPatterns {
	return tokenPatterns{
		root:      regexp.MustCompile(`(^|,|:where\()(:root|html|:host|body)\)?(,|$)`),
		theme:     regexp.MustCompile(`(?i)^[^ >]*(:root|html|:host|theme|dark|light|scheme|mode|brand|density)[^ >]*$`),
		reference: regexp.MustCompile(`^var\((--[\w-]+)`),
		color:     regexp.MustCompile(`(?i)^(#[0-9a-f]{3,8}|(rgba?|hsla?|hwb|(ok)?l(ab|ch)|color|color-mix|light-dark)\(.*\)|white|black|transparent|currentcolor|red|green|blue|gr[ae]y|orange|yellow|purple)$`),
		size:      regexp.MustCompile(`^(0|-?[\d.]+(px|r?em|%|v[wh]|ch|pt)|(calc|clamp|min|max)\(.*\))$`),
	}
})

// findTokens returns the custom properties that are set on the root or by a theme, sorted.
// Those that a component sets on itself are its own business.
func findTokens(text string) []design.Token {
	p, tokens := tokenShapes(), map[string]*design.Token{}
	rules := slices.DeleteFunc(readRules(text), func(r *rule) bool { return len(r.properties) == 0 })
	isBase := func(r *rule) bool { return r.context == "" && p.root.MatchString(r.selector) }
	for _, base := range []bool{true, false} {
		for _, r := range rules {
			if isBase(r) != base || !base && !p.root.MatchString(r.selector) && !p.theme.MatchString(r.selector) {
				continue
			}
			for _, property := range r.properties {
				name, value := property[0], property[1]
				switch t := tokens[name]; {
				case value == "" || strings.HasPrefix(name, "--tw-") || strings.HasPrefix(name, "--_"):
				case base || t == nil:
					tokens[name] = &design.Token{Name: name, Value: value}
				case value != t.Value:
					if t.Themes == nil {
						t.Themes = map[string]string{}
					}
					t.Themes[strings.TrimSuffix(r.context+r.selector, " :root")] = value
				}
			}
		}
	}
	var all []design.Token
	for _, name := range slices.Sorted(maps.Keys(tokens)) {
		value := tokens[name].Value
		for range 10 { // an alias is of the kind that it stands for
			if match := p.reference.FindStringSubmatch(value); match != nil && tokens[match[1]] != nil {
				value = tokens[match[1]].Value
			}
		}
		tokens[name].Kind = tokenKind(name, value)
		all = append(all, *tokens[name])
	}
	return all
}

func tokenKind(name, value string) string {
	switch p := tokenShapes(); {
	case p.color.MatchString(value):
		return "color"
	case p.size.MatchString(value):
		return "size"
	case strings.Contains(name, "shadow") || strings.Contains(name, "elevation"):
		return "shadow"
	case strings.Contains(name, "font") || strings.Contains(value, "serif") || strings.Contains(value, "monospace"):
		return "font"
	}
	return "other"
}
