package sheets

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/evanw/esbuild/pkg/api"
)

// typeText is a type, ready for a file of declarations.
type typeText struct {
	source string
	// open holds the names in it that neither React nor the language defines, with how many arguments each takes.
	open map[string]int
}

// The names that a declaration may use as they are, with a space on each side.
const (
	reactNames = " AriaAttributes AriaRole CSSProperties ComponentClass ComponentProps ComponentPropsWithRef ComponentPropsWithoutRef ComponentType Context" +
		" DOMAttributes DetailedHTMLProps Dispatch ElementType FC ForwardRefExoticComponent ForwardedRef FunctionComponent HTMLAttributeAnchorTarget" +
		" HTMLInputTypeAttribute HTMLProps JSXElementConstructor Key MutableRefObject PropsWithChildren ReactElement ReactEventHandler ReactNode ReactPortal Ref" +
		" RefAttributes RefCallback RefObject SVGAttributes SVGProps SetStateAction SyntheticEvent "
	events      = " Animation Change Clipboard Composition Drag Focus Form Keyboard Mouse Pointer Touch Transition UI Wheel "
	globalNames = " Array Awaited Blob Date DocumentFragment DOMRect Element Error Event EventTarget Exclude Extract File FileList FormData Function Iterable Map" +
		" Node NonNullable Omit Parameters Partial Pick Promise Readonly ReadonlyArray ReadonlyMap ReadonlySet Record RegExp Required ReturnType Set URL Window "
)

func among(names, name string) bool { return strings.Contains(names, " "+name+" ") }

// readTypes prepares each type that the components mention. An override may
// have written anything, so text that is not one type becomes unknown.
func readTypes(components []component) map[string]typeText {
	types := map[string]typeText{}
	for _, c := range components {
		types[c.Extends] = typeText{}
		for _, p := range c.Props {
			types[p.Type] = typeText{}
		}
	}
	for text := range types {
		types[text] = qualify(text)
	}
	var sift func(texts []string)
	sift = func(texts []string) {
		var source strings.Builder
		for _, text := range texts {
			fmt.Fprintf(&source, "type T = [%s];\ninterface I { p: %[1]s; }\n", types[text].source)
		}
		if len(api.Transform(source.String(), api.TransformOptions{Loader: api.LoaderTS}).Errors) == 0 {
			return
		} else if len(texts) == 1 {
			types[texts[0]] = typeText{source: "unknown"}
			return
		}
		sift(texts[:len(texts)/2])
		sift(texts[len(texts)/2:])
	}
	sift(slices.Sorted(maps.Keys(types)))
	return types
}

// qualify says where each name in a type comes from.
func qualify(text string) typeText {
	tokens, ok := scan(strings.TrimSpace(text))
	if !ok {
		return typeText{source: "unknown"}
	}
	open := map[string]int{}
	for i, token := range tokens {
		first, _ := utf8.DecodeRuneInString(token)
		after := strings.Join(tokens[i+1:min(len(tokens), i+3)], "")
		isKey := strings.HasPrefix(after, ":") || after == "?:" || strings.HasPrefix(after, "(")
		if token == "typeof" && i+2 < len(tokens) {
			tokens[i], tokens[i+1], tokens[i+2] = "any", "", ""
		}
		if !unicode.IsUpper(first) || isKey {
			continue
		}
		name, arity := token[strings.LastIndex(token, ".")+1:], countArguments(tokens[i+1:])
		event, isEvent := strings.CutSuffix(strings.TrimSuffix(name, "Handler"), "Event")
		isEvent = isEvent && among(events, event)
		switch {
		case token == "JSX.Element":
			tokens[i] = "React.ReactElement"
		case name == "IntrinsicElements":
			tokens[i] = "React.JSX.IntrinsicElements"
		case strings.HasPrefix(token, "React.") || strings.HasPrefix(token, "Intl."):
		case among(reactNames, name), strings.HasSuffix(name, "HTMLAttributes") && arity == 1,
			isEvent && (arity > 0 || name != event+"Event" || event == "Change" || event == "Form"):
			tokens[i] = "React." + name
		case among(globalNames, name), isEvent, strings.HasSuffix(name, "Element") && (strings.HasPrefix(name, "HTML") || strings.HasPrefix(name, "SVG")):
			tokens[i] = name
		case isIdentifier(name):
			tokens[i], open[name] = name, max(open[name], arity)
		}
	}
	return typeText{strings.Join(tokens, ""), open}
}

// scan splits a type into strings, dotted names and marks. It fails on anything that could reach beyond the type.
func scan(text string) (tokens []string, ok bool) {
	depth := 0
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == '"' || r == '`':
			quoted, err := strconv.QuotedPrefix(text)
			if err != nil {
				return nil, false
			}
			size = len(quoted)
		case r == '\'':
			if size = strings.IndexByte(text[1:], '\'') + 2; size == 1 || strings.Contains(text[:size], `\`) {
				return nil, false
			}
		case strings.HasPrefix(text, "=>"):
			size = 2
		case isWord(r):
			size = len(text) - len(strings.TrimLeftFunc(text, func(r rune) bool { return isWord(r) || r == '.' }))
		case strings.ContainsRune("([{<", r):
			depth++
		case strings.ContainsRune(")]}>", r):
			depth--
		}
		if depth < 0 || r == '/' || depth == 0 && (r == ';' || r == ',') {
			return nil, false
		}
		if unicode.IsSpace(r) {
			tokens = append(tokens, " ")
		} else {
			tokens = append(tokens, text[:size])
		}
		text = text[size:]
	}
	return tokens, depth == 0 && len(tokens) > 0
}

// countArguments counts the type arguments with which tokens start.
func countArguments(tokens []string) int {
	if len(tokens) == 0 || tokens[0] != "<" {
		return 0
	}
	count, depth := 1, 0
	for _, token := range tokens {
		switch token {
		case "(", "[", "{", "<":
			depth++
		case ")", "]", "}", ">":
			depth--
		}
		if depth == 0 {
			break
		} else if depth == 1 && token == "," {
			count++
		}
	}
	return count
}
