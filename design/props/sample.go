package props

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/offprint-dev/offprint/design/props/tsc"
)

const (
	maxSampleDepth = 3
	// maxSampleFields tells data from the likes of a theme or a store, which no sample can stand in for.
	maxSampleFields = 16
	samplePicture   = `"data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' width='96' height='96'%3E%3Crect width='96' height='96' fill='%2394a3b8'/%3E%3C/svg%3E"`
)

// sample writes an expression of a type, which may be JSX. nth tells apart the items of a list, from 1.
func sample(q *tsc.Query, name string, t tsc.Type, nth, depth int) string {
	if t.ID == 0 {
		return sampleOfText(name, "any")
	}
	t = q.Defined(t)
	if t.Is(tsc.TypeParameter) {
		return sample(q, name, q.Constraint(t), nth, depth)
	}
	members := q.Members(t)
	find := func(flags tsc.Flags) int {
		return slices.IndexFunc(members, func(m tsc.Type) bool { return m.Is(flags) })
	}
	text := q.Text(t)
	switch {
	case isComponentType(text):
		return sampleOfText(name, text)
	case find(tsc.Number) >= 0 && (find(tsc.String) < 0 || numberFor(name) != ""):
		return sampleNumber(name, nth)
	case find(tsc.String|tsc.Template) >= 0:
		return sampleString(name, nth)
	case find(literals) >= 0:
		return literal(members[find(literals)])
	case t.Is(tsc.BooleanLiteral):
		return literal(t)
	case find(tsc.BooleanLiteral) >= 0 && find(tsc.Object) < 0:
		return sampleOfText(name, "boolean")
	case t.Is(tsc.Any|tsc.Unknown) || text == "{}":
		if nth > 0 {
			return sampleString(name, nth)
		}
		return sampleOfText(name, "any")
	case find(tsc.Object|tsc.Intersection) < 0:
		return "null"
	}
	return sampleObject(q, name, members[find(tsc.Object|tsc.Intersection)], nth, depth)
}

func sampleObject(q *tsc.Query, name string, t tsc.Type, nth, depth int) string {
	text := q.Text(t)
	generic, _, _ := strings.Cut(text, "<")
	switch {
	case strings.HasSuffix(text, "[]"):
	case generic == "Element" && isNamed(name, "anchor", "target", "container", "root", "el"), strings.HasPrefix(generic, "HTML") && strings.HasSuffix(generic, "Element"):
		return "document.body"
	case generic == "ReactElement" || generic == "Element":
		return sampleOfText(name, "ReactElement")
	case generic == "Date":
		return fmt.Sprintf("new Date(2024, 0, %d)", 15+nth)
	case generic == "Map" || generic == "Set" || generic == "ReadonlyMap" || generic == "ReadonlySet":
		return "new " + strings.TrimPrefix(generic, "Readonly") + "()"
	case strings.HasSuffix(generic, "RefObject"):
		return "{ current: null }"
	case strings.HasPrefix(text, "string &"):
		return sampleString(name, nth)
	case depth > maxSampleDepth:
		return "{}"
	}
	if calls := q.Calls(t); len(calls) > 0 {
		result := q.Result(calls[0])
		if strings.HasPrefix(name, "on") || !result.Is(tsc.Union|tsc.Object|tsc.String|tsc.Number) {
			return "() => {}"
		}
		return "() => (" + sample(q, strings.TrimPrefix(name, "render"), result, 0, depth+1) + ")"
	}
	var parts []string
	if elements := q.Elements(t); len(elements) > 0 {
		if !t.IsTupleType && elements[0].Is(tsc.Any) {
			return "[]" // nothing says what it holds
		} else if !t.IsTupleType {
			elements = slices.Repeat(elements, max(0, 3-2*depth))
		}
		for i, element := range elements {
			parts = append(parts, sample(q, strings.TrimSuffix(name, "s"), element, i+1, depth+1))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	}
	properties := slices.DeleteFunc(slices.Clone(q.Properties(t)), func(s tsc.Symbol) bool {
		return s.Optional() && !slices.Contains([]string{"id", "label", "title", "value"}, s.Name) || strings.HasPrefix(s.Name, "__")
	})
	if len(properties) == 0 || len(properties) > maxSampleFields {
		return "{}"
	}
	for _, s := range properties {
		key := s.Name
		if !isPath(key) || strings.Contains(key, ".") {
			key = strconv.Quote(key)
		}
		parts = append(parts, key+": "+sample(q, s.Name, q.TypeOf(s), nth, depth+1))
	}
	slices.Sort(parts)
	return "{ " + strings.Join(parts, ", ") + " }"
}

// sampleOfText is sample for a type that is known only as text.
func sampleOfText(name, text string) string {
	first, _, _ := strings.Cut(text, " | ")
	if quoted, err := strconv.QuotedPrefix(text); err == nil {
		return quoted
	}
	switch {
	case isComponentType(text):
		return "(props) => <span>{props.children}</span>"
	case first == "ReactElement":
		return "<span>" + label(name) + "</span>"
	case first == "boolean":
		// What is shown makes a better preview than what is hidden.
		return strconv.FormatBool(isNamed(name, "open", "opened", "visible", "show", "shown", "in", "mounted", "active", "checked", "expanded", "present"))
	case first == "number", first == "any" && numberFor(name) != "":
		return sampleNumber(name, 0)
	case strings.HasPrefix(first, "("), first == "any" && strings.HasPrefix(name, "on"):
		return "() => {}"
	case strings.HasPrefix(first, "Array<"), first == "any[]", first == "any" && isPlural(name):
		return "[]"
	case strings.HasPrefix(first, "{"), first == "object":
		return "{}"
	case strings.Trim(first, "-.0123456789") == "":
		return first
	}
	return sampleString(name, 0)
}

func isComponentType(text string) bool {
	generic, _, _ := strings.Cut(text, "<")
	return !strings.HasSuffix(text, "[]") && slices.Contains([]string{"ElementType", "ComponentType", "FC", "FunctionComponent", "JSXElementConstructor", "ForwardRefExoticComponent"}, generic)
}

func isPlural(name string) bool {
	return name == "data" || strings.HasSuffix(name, "s") && !isNamed(name, "status", "progress", "address", "radius", "class", "as")
}

// words splits a name in camel case or with dashes, into lower case.
func words(name string) []string {
	var spaced strings.Builder
	for _, r := range name {
		if unicode.IsUpper(r) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// isNamed reports whether a name ends in one of the words.
func isNamed(name string, endings ...string) bool {
	all := words(name)
	return len(all) > 0 && slices.Contains(endings, all[len(all)-1])
}

func numberFor(name string) string {
	switch {
	case isNamed(name, "min", "index", "offset"):
		return "0"
	case isNamed(name, "page", "step", "active", "level"):
		return "1"
	case isNamed(name, "count", "total", "length", "pages"):
		return "10"
	case isNamed(name, "size"):
		return "24"
	case isNamed(name, "percent", "percentage", "progress"):
		return "40"
	case isNamed(name, "max"):
		return "100"
	case isNamed(name, "width", "height"):
		return "200"
	}
	return ""
}

func sampleNumber(name string, nth int) string {
	switch {
	case nth > 0 && isNamed(name, "value"):
		return strconv.Itoa(10 * nth)
	case nth > 0:
		return strconv.Itoa(nth)
	case name == "value":
		return "40"
	}
	return cmp.Or(numberFor(name), "5")
}

func sampleString(name string, nth int) string {
	text := strings.Join(words(name), " ")
	switch {
	case isNamed(name, "src", "image", "poster", "thumbnail") || isNamed(name, "url") && (strings.Contains(text, "image") || strings.Contains(text, "avatar")):
		return samplePicture
	case isNamed(name, "href", "url", "to", "link"):
		return `"#"`
	case isNamed(name, "color", "colour"):
		return `"#2563eb"`
	case isNamed(name, "date", "month"):
		return `"2024-01-15"`
	case isNamed(name, "email"):
		return `"name@example.com"`
	case isNamed(name, "locale", "lang", "language"):
		return `"en-US"`
	case isNamed(name, "currency"):
		return `"USD"`
	case isNamed(name, "id", "key", "value", "for"):
		return fmt.Sprintf(`"item-%d"`, max(nth, 1))
	case nth > 0:
		return fmt.Sprintf(`"%s %d"`, label(name), nth)
	}
	return `"` + label(name) + `"`
}

// label turns a prop's name into words to show.
func label(name string) string {
	letters := []rune(strings.Join(words(name), " "))
	if name == "children" || len(letters) == 0 {
		return "Content"
	}
	return string(unicode.ToUpper(letters[0])) + string(letters[1:])
}
