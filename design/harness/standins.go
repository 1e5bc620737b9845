package harness

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// storybookModules matches every import that may have a stand-in.
const storybookModules = `^(@storybook/|storybook/|storybook-|@vueless/storybook-dark-mode$|msw-storybook-addon$)`

const inert = "standins/inert.cts"

// bareName is what a module of Storybook is called in every version: it has moved
// from @storybook/x to storybook/internal/x and on to storybook/x.
func bareName(module string) string {
	for _, prefix := range []string{"@storybook/core/", "@storybook/", "storybook/internal/", "storybook/", "@vueless/"} {
		if name, ok := strings.CutPrefix(module, prefix); ok {
			return name
		}
	}
	return module
}

// standIn returns the harness's file that replaces a module, or nothing if the installed one is needed.
func standIn(module string, wanted imported) string {
	switch bareName(module) {
	case "react", "react/preview", "react-vite", "react-webpack5", "nextjs", "nextjs-vite", "experimental-nextjs-vite",
		"tanstack-react", "react-native-web-vite", "storybook-react-rsbuild", "testing-react":
		return "standins/framework.ts"
	case "preview-api", "addons", "client-api":
		return "standins/preview-api.ts"
	case "actions", "actions/decorator", "addon-actions", "addon-actions/decorator", "addon-links":
		return "standins/actions.ts"
	case "instrumenter":
		return "standins/instrumenter.ts"
	case "manager-api", "api", "addon-a11y", "addon-a11y/preview", "addon-docs/preview", "addon-vitest", "addon-designs":
		return inert
	case "blocks", "addon-docs", "addon-docs/blocks":
		// These draw something by themselves, so stories of design tokens use them.
		if !wanted.anyOf("ColorPalette", "ColorItem", "Typeset", "IconGallery", "IconItem") {
			return inert
		}
	case "csf":
		if wanted.only("definePreview", "definePreviewAddon") {
			return "standins/framework.ts"
		}
	case "storybook-dark-mode":
		if wanted.only("useDarkMode", "DARK_MODE_EVENT_NAME", "UPDATE_DARK_MODE_EVENT_NAME") {
			return "standins/dark-mode.ts"
		}
	case "msw-storybook-addon":
		if wanted.only("initialize", "mswLoader", "mswDecorator", "getWorker", "applyRequestHandlers") {
			return "standins/msw.ts"
		}
	case "test":
		if wanted.only("fn") {
			return "standins/spy.ts"
		}
	}
	return ""
}

// imported gives the names that a file imports from a module. It gives none if they cannot all be told.
type imported func() []string

func (i imported) only(known ...string) bool {
	names := i()
	return len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(known, name) })
}

func (i imported) anyOf(known ...string) bool {
	return slices.ContainsFunc(i(), func(name string) bool { return slices.Contains(known, name) })
}

var namedImport = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\bimport\s*(type\s*)?\{([^{}]*)\}\s*from\s*$`)
})

func importedBy(file, module string) imported {
	return sync.OnceValue(func() []string {
		text, _ := os.ReadFile(file) // a generated module has no file, and so no names
		return importedNames(string(text), module)
	})
}

// importedNames reads `import {a, b as c} from "module"`. Any other mention of the module makes it give up.
func importedNames(text, module string) []string {
	var names []string
	pieces := strings.Split(strings.ReplaceAll(text, "'", `"`), `"`+module+`"`)
	for _, before := range pieces[:len(pieces)-1] {
		match := namedImport().FindStringSubmatch(before[max(strings.LastIndex(before, "import"), 0):])
		if match == nil {
			return nil
		}
		for item := range strings.SplitSeq(match[2], ",") {
			if words := strings.Fields(item); match[1] == "" && len(words) > 0 && words[0] != "type" {
				names = append(names, words[0])
			}
		}
	}
	return names
}
