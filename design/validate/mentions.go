package validate

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
)

// mention is a name in the conventions that reads as a component's or a token's.
type mention struct {
	name   string
	offset int
	// sure says that it is used as one: as a tag, in an import, or in var(). Otherwise it only looks like one.
	sure bool
}

type patterns struct{ tag, variable, token, component, imports, declared *regexp.Regexp }

var pattern = sync.OnceValue(func() patterns {
	const name, token = `([A-Z][\w$]*(?:\.[A-Z][\w$]*)*)`, `(--[\pL\d_][\pL\d_-]*[*{<$…\[]?)`
	return patterns{
		tag:       regexp.MustCompile(`(?:^|[^\w$.<])<` + name + `(?:\s*/>|>(?:[^(]|$)|\s+[a-z{]|\s*$)`),
		variable:  regexp.MustCompile(`var\(\s*` + token + `(?:\s*\)|[^,\s\pL\d_-]|$)`),
		token:     regexp.MustCompile(`(?:^|[\s(])` + token),
		component: regexp.MustCompile(`^` + name + `$`),
		imports:   regexp.MustCompile(`import\s+(type\s+)?([^;'"]*?)\s*from\s*['"]([^'"]+)['"]`),
		declared:  regexp.MustCompile(`(?:function|class|const|let|var|type|interface|enum)\s+([A-Z]\w*)|[:{,]\s*([A-Z]\w*)\s*(?:[,}]|= )|(--[\w-]+)["']?\s*:`),
	}
})

// reader collects mentions, and the names that the document's examples define for themselves.
type reader struct {
	source   []byte
	pkg      string
	mentions []mention
	local    map[string]bool
}

func readMentions(source []byte, pkg string) *reader {
	r := &reader{source: source, pkg: pkg, local: map[string]bool{}}
	_ = ast.Walk(goldmark.DefaultParser().Parse(text.NewReader(source)), func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch n := n.(type) {
		case *ast.FencedCodeBlock:
			language := strings.ToLower(string(n.Language(source)))
			if slices.Contains([]string{"", "js", "jsx", "ts", "tsx", "javascript", "typescript", "html", "mdx", "css", "scss", "sass", "less"}, language) {
				r.example(r.span(n.Lines()))
			}
		case *ast.CodeBlock:
			r.example(r.span(n.Lines()))
		case *ast.HTMLBlock:
			if n.HTMLBlockType != ast.HTMLBlockType2 { // a comment
				r.uses(r.span(n.Lines()))
			}
		case *ast.RawHTML:
			if code, offset := r.span(n.Segments); !strings.HasPrefix(code, "<!--") {
				r.uses(code, offset)
			}
		case *ast.CodeSpan:
			r.codeSpan(n)
			return ast.WalkSkipChildren, nil
		case *ast.Text:
			r.find(pattern().variable, string(n.Segment.Value(source)), n.Segment.Start, true)
		}
		return ast.WalkContinue, nil
	})
	slices.SortStableFunc(r.mentions, func(a, b mention) int { return a.offset - b.offset })
	return r
}

func (r *reader) span(lines *text.Segments) (code string, offset int) {
	if lines.Len() == 0 {
		return "", 0
	}
	offset = lines.At(0).Start
	return string(r.source[offset:lines.At(lines.Len()-1).Stop]), offset
}

func (r *reader) find(re *regexp.Regexp, code string, offset int, sure bool) {
	// Matches may share the character between them, so each search starts after the last name.
	for at := 0; ; {
		match := re.FindStringSubmatchIndex(code[at:])
		if match == nil {
			return
		}
		r.mentions = append(r.mentions, mention{code[at+match[2] : at+match[3]], offset + at + match[2], sure})
		at += match[3] - 1
	}
}

func (r *reader) codeSpan(n *ast.CodeSpan) {
	first, _ := n.FirstChild().(*ast.Text)
	last, _ := n.LastChild().(*ast.Text)
	if first == nil || last == nil {
		return
	}
	code, offset := string(r.source[first.Segment.Start:last.Segment.Stop]), first.Segment.Start
	r.uses(code, offset)
	if pattern().component.MatchString(code) {
		r.mentions = append(r.mentions, mention{code, offset, false})
	} else if name, _, _ := strings.Cut(code, ":"); strings.HasPrefix(name, "--") && !strings.ContainsAny(name, " =") {
		r.find(pattern().token, name, offset, false)
	}
}

func (r *reader) example(code string, offset int) {
	r.uses(code, offset)
	for _, match := range pattern().declared.FindAllStringSubmatch(pattern().imports.ReplaceAllString(code, ""), -1) {
		r.local[match[1]+match[2]+match[3]] = true
	}
}

func (r *reader) uses(code string, offset int) {
	r.find(pattern().tag, code, offset, true)
	r.find(pattern().variable, code, offset, true)
	for _, match := range pattern().imports.FindAllStringSubmatchIndex(code, -1) {
		clause, at := code[match[4]:match[5]], match[4]
		ours := code[match[6]:match[7]] == r.pkg && match[2] < 0
		inBraces := false
		for item := range strings.SplitSeq(clause, ",") {
			inBraces = inBraces || strings.Contains(item, "{")
			if words := strings.Fields(strings.Trim(item, "{} \t\n")); len(words) > 0 {
				named := ours && inBraces && words[0] != "type"
				if named && pattern().component.MatchString(words[0]) {
					r.mentions = append(r.mentions, mention{words[0], offset + at + strings.Index(item, words[0]), true})
				}
				if !named || len(words) > 1 {
					r.local[words[len(words)-1]] = true
				}
			}
			at += len(item) + 1
		}
	}
}

// lineAt returns the line that holds an offset.
func (r *reader) lineAt(offset int) string {
	rest, _, _ := bytes.Cut(r.source[bytes.LastIndexByte(r.source[:offset], '\n')+1:], []byte("\n"))
	return string(rest)
}
