// Package sheets writes a project's documents: its README, and each component's declarations, usage sheet and props.
package sheets

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/offprint-dev/offprint/design"
)

// component is all that is written about one.
type component struct {
	design.Component
	design.Doc
	// tag is how JSX names it, and exported says that the bundle has it under that name.
	tag      string
	exported bool
}

// Write returns the README and each component's files. exports are the bundle's.
func Write(sys *design.System, docs map[string]design.Doc, tokens []design.Token, exports []string, conventions []byte) design.Files {
	inBundle := map[string]bool{}
	for _, name := range exports {
		inBundle[name] = true
	}
	claims := map[string]int{}
	for _, c := range sys.Components {
		claims[c.Export]++
	}
	var components []component
	for _, c := range sys.Components {
		doc := docs[c.Name]
		if doc.Props == nil {
			doc.Props = []design.Prop{}
		}
		tag, exported := tagOf(c, inBundle, claims[c.Export] > 1)
		if isIdentifier(doc.Root) {
			tag += "." + doc.Root
		}
		components = append(components, component{c, doc, tag, exported})
	}
	slices.SortFunc(components, func(a, b component) int { return strings.Compare(a.Name, b.Name) })

	head, types := heading(conventions), readTypes(components)
	files := design.Files{design.ReadmePath: readme(sys.Name, head, components, tokens)}
	for _, c := range components {
		props, _ := json.MarshalIndent(c.Doc, "", "  ") // strings and booleans always encode
		files[design.ComponentPath(c.Name, ".json")] = append(props, '\n')
		files[design.ComponentPath(c.Name, ".d.ts")] = declarations(c, types)
		files[design.ComponentPath(c.Name, ".md")] = usage(sys.Name, head, c)
	}
	return files
}

// tagOf finds a component in the bundle, which names it after itself if its export is a default or is contested.
func tagOf(c design.Component, inBundle map[string]bool, contested bool) (tag string, exported bool) {
	if c.Export == "default" {
		c.Export = ""
	}
	names := []string{c.Export, identifier(c.Name)}
	if contested && !strings.Contains(c.Export, ".") {
		slices.Reverse(names)
	}
	for _, name := range names {
		if root, _, _ := strings.Cut(name, "."); inBundle[root] && isIdentifier(strings.ReplaceAll(name, ".", "")) {
			return name, true
		}
	}
	return identifier(cmp.Or(c.Export, c.Name)), false
}
