package sheets

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
)

// declarations writes a file that needs only React's types. The package's other types are named, but left open.
func declarations(c component, types map[string]typeText) []byte {
	if c.Module == "" && !c.exported && len(c.Props) == 0 {
		return []byte("// These previews show no single component.\nexport {};\n")
	}
	name := identifier(c.tag)
	open := map[string]int{}
	use := func(text string) string {
		t := types[text]
		for name, arity := range t.open {
			open[name] = max(open[name], arity)
		}
		return t.source
	}

	var body strings.Builder
	seen := map[string]bool{}
	for _, p := range c.Props {
		if seen[p.Name] {
			continue
		}
		seen[p.Name] = true
		text := strings.Replace("\n"+p.Description, "\nDeprecated:", "\n@deprecated", 1)
		if p.Deprecated && !strings.Contains(text, "@deprecated") {
			text = strings.TrimSuffix(text, "\nDeprecated") + "\n@deprecated"
		}
		if p.Default != "" {
			text += "\n@default " + p.Default
		}
		mark := "?"
		if p.Required {
			mark = ""
		}
		fmt.Fprintf(&body, "%s  %s%s: %s;\n", docComment("  ", text), propertyName(p.Name), mark, use(p.Type))
	}

	props := "export interface " + name + "Props {\n" + body.String() + "}\n"
	if inherited := use(c.Extends); strings.HasPrefix(inherited, "React.") {
		own := name + "OwnProps"
		props = fmt.Sprintf("interface %s {\n%s}\n\nexport type %sProps = %[1]s & Omit<%[4]s, keyof %[1]s>;\n", own, &body, name, inherited)
		delete(open, own)
	}
	delete(open, name+"Props")

	var b strings.Builder
	b.WriteString("import type * as React from \"react\";\n\n")
	for i, name := range slices.Sorted(maps.Keys(open)) {
		if i == 0 {
			b.WriteString("// The package defines these types.\n")
		}
		var parameters []string
		for n := range open[name] {
			parameters = append(parameters, fmt.Sprintf("_%d = any", n))
		}
		fmt.Fprintf(&b, "type %s = any;\n", strings.TrimSuffix(name+"<"+strings.Join(parameters, ", ")+">", "<>"))
		if i == len(open)-1 {
			b.WriteString("\n")
		}
	}
	fmt.Fprintf(&b, "%s\n%sexport declare function %s(props: %[3]sProps): React.ReactNode;\n", props, docComment("", c.Description), name)
	return []byte(b.String())
}

func docComment(indent, text string) string {
	text = strings.TrimSpace(strings.ReplaceAll(text, "*/", `*\/`))
	if text == "" {
		return ""
	} else if !strings.Contains(text, "\n") {
		return indent + "/** " + oneLine(text) + " */\n"
	}
	comment := indent + "/**\n"
	for line := range strings.Lines(text) {
		comment += strings.TrimRight(indent+" * "+oneLine(line), " ") + "\n"
	}
	return comment + indent + " */\n"
}

func isWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r == '$' }

func isIdentifier(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool { return !isWord(r) }) && strings.IndexFunc(name, unicode.IsDigit) != 0
}

// identifier makes any name one that JSX takes for a component, and that is no keyword.
func identifier(name string) string {
	var b strings.Builder
	for _, word := range strings.FieldsFunc(name, func(r rune) bool { return !isWord(r) }) {
		letters := []rune(word)
		b.WriteString(string(unicode.ToUpper(letters[0])) + string(letters[1:]))
	}
	if !isIdentifier(b.String()) || b.String() == "React" {
		return "Component" + b.String()
	}
	return b.String()
}

func propertyName(name string) string {
	if isIdentifier(name) {
		return name
	}
	return quote(name)
}

func quote(text string) string {
	quoted, _ := json.Marshal(text) // a string always encodes
	return string(quoted)
}
