package props

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/offprint-dev/offprint/design/props/tsc"
)

const (
	literals = tsc.StringLiteral | tsc.NumberLiteral
	// maxChoices is the most values that are spelt out in place of their alias.
	maxChoices = 100
)

// typeText writes a prop's type less undefined, with the values that a named union allows. It is empty if there are none.
func typeText(q *tsc.Query, t tsc.Type, declaration tsc.Node) string {
	members := slices.DeleteFunc(slices.Clone(q.Members(t)), func(m tsc.Type) bool { return m.Is(tsc.Undefined | tsc.Never) })
	if len(members) == 0 {
		return ""
	}
	var choices, others []string
	for _, m := range members {
		if m.Is(literals) {
			choices = append(choices, literal(m))
		}
	}
	if len(members) == 1 && len(choices) == 0 {
		return plainText(q, members[0])
	}
	alias := q.Alias(q.Defined(t))
	if alias.Reference == nil {
		alias = q.Alias(t)
	}
	wellKnown := fromReact(alias.Declaration()) || strings.Contains(alias.Declaration().File(), "/csstype/")
	if len(choices) == 0 || len(choices) > maxChoices || wellKnown {
		return portable(strings.TrimSuffix(q.Text(t), " | undefined"))
	}

	// The checker sorts values, but "sm" | "md" | "lg" reads better as it was written.
	for _, source := range []tsc.Node{declaration, q.Node(alias.Declaration()), q.Node(alias.Declaration()).Root(), declaration.Root()} {
		places := map[string]int{}
		if !slices.ContainsFunc(choices, func(c string) bool { places[c] = mention(source.Text(), c); return places[c] < 0 }) {
			slices.SortStableFunc(choices, func(a, b string) int { return places[a] - places[b] })
			break
		}
	}
	for _, m := range members {
		if !m.Is(literals | tsc.Null) {
			others = append(others, operand(plainText(q, m)))
		}
	}
	if slices.ContainsFunc(members, func(m tsc.Type) bool { return m.Is(tsc.Null) }) {
		others = append(others, "null")
	}
	return strings.Replace(strings.Join(append(choices, others...), " | "), "false | true", "boolean", 1)
}

// plainText writes a type. The checker calls both JSX's element and the DOM's "Element", so the first gets its other name.
func plainText(q *tsc.Query, t tsc.Type) string {
	text, element := portable(q.Text(t)), t
	if strings.HasSuffix(text, "=> Element") && len(q.Calls(t)) > 0 {
		element = q.Result(q.Calls(t)[0])
	} else if text != "Element" {
		return text
	}
	if q.Property(element, "props").ID == 0 {
		return text
	}
	return strings.TrimSuffix(text, "Element") + "ReactElement"
}

// mention finds a value in source: as written, or else as the key of an object.
func mention(source, choice string) int {
	word := strings.Trim(choice, `"`)
	for _, form := range []string{choice, "'" + word + "'", " " + word + ":", "{" + word + ":", "\t" + word + ":"} {
		if i := strings.Index(source, form); i >= 0 {
			return i
		}
	}
	return -1
}

func literal(t tsc.Type) string {
	switch v := t.Value.(type) {
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64)
	case bool:
		return strconv.FormatBool(v)
	case string:
		return strconv.Quote(v)
	}
	return `""`
}

// union joins the types that a prop has in the members of a union of props.
func union(texts []string) string {
	if len(texts) == 1 {
		return texts[0]
	}
	for i := range texts {
		texts[i] = operand(texts[i])
	}
	return strings.NewReplacer("false | true", "boolean", "true | false", "boolean").Replace(strings.Join(texts, " | "))
}

// operand wraps a function type, which would otherwise swallow the rest of a union.
func operand(text string) string {
	if strings.Contains(text, "=>") && (strings.HasPrefix(text, "(") || strings.HasPrefix(text, "<") || strings.HasPrefix(text, "new ")) {
		return "(" + text + ")"
	}
	return text
}

var importType = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(typeof )?import\("[^"]*"(, \{[^)]*\})?\)\.?`)
})

// portable takes out the paths that the checker writes for types that are not in scope.
func portable(text string) string {
	if !strings.Contains(text, "import(") {
		return text
	}
	return importType().ReplaceAllStringFunc(text, func(found string) string {
		if !strings.HasSuffix(found, ".") {
			return "object"
		}
		operator, _, _ := strings.Cut(found, "import")
		return operator
	})
}
