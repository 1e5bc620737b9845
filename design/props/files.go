package props

import (
	"fmt"
	"iter"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/offprint-dev/offprint/artifact"
)

func upward(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for yield(dir) && path.Dir(dir) != dir && strings.Contains(dir, "/") {
			dir = path.Dir(dir)
		}
	}
}

func firstFile(candidates ...string) string {
	for _, file := range candidates {
		if info, err := os.Stat(file); err == nil && !info.IsDir() {
			return file
		}
	}
	return ""
}

func isInstalled(file string) bool { return strings.Contains(file, "/node_modules/") }

func isJavaScript(file string) bool {
	return slices.Contains([]string{".js", ".jsx", ".mjs", ".cjs"}, path.Ext(file))
}

func isDeclaration(file string) bool {
	return strings.HasSuffix(file, ".d.ts") || strings.HasSuffix(file, ".d.mts") || strings.HasSuffix(file, ".d.cts")
}

// digest identifies a file's content, or that it is missing.
func digest(file string) string {
	content, err := os.ReadFile(file)
	if err != nil {
		return ""
	}
	return artifact.Sum(content).String()
}

// stamp stands in for digest on installed packages, which are many and are not edited.
func stamp(file string) string {
	info, err := os.Stat(file)
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
}

// scripts lists the files of a package that an import could lead to, and its folders of built files.
func scripts(dir string) (found []string) {
	entries, _ := os.ReadDir(dir) // what cannot be listed cannot be imported
	var walk func(dir string, entries []os.DirEntry)
	walk = func(dir string, entries []os.DirEntry) {
		for _, entry := range entries {
			switch name := entry.Name(); {
			case name[0] == '.' || name == "node_modules" || name == "storybook-static" || name == "coverage":
			case name == "dist":
				found = append(found, dir+"/"+name)
			case entry.IsDir():
				inner, _ := os.ReadDir(dir + "/" + name)
				if !slices.ContainsFunc(inner, func(e os.DirEntry) bool { return e.Name() == "package.json" }) {
					walk(dir+"/"+name, inner)
				}
			case strings.Contains(name, ".stories.") || strings.Contains(name, ".test.") || strings.Contains(name, ".spec."):
			case isJavaScript(name) || slices.Contains([]string{".ts", ".tsx", ".mts", ".cts"}, path.Ext(name)):
				found = append(found, dir+"/"+name)
			}
		}
	}
	walk(dir, entries)
	return found
}

// layout changes when a package's imports may lead elsewhere, or other files of it join every program.
func layout(dir string) string {
	state := []byte(digest(dir + "/package.json"))
	for _, file := range scripts(dir) {
		state = fmt.Appendln(state, file, isDeclaration(file) && isAmbient(file))
	}
	return artifact.Sum(state).String()
}

var (
	augmentation = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`declare\s+(global|module\s*["'])`) })
	moduleSyntax = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^(import|export)\b`) })
)

// isAmbient reports whether a file may change the types of files that do not import it.
func isAmbient(file string) bool {
	content, _ := os.ReadFile(file)
	return augmentation().Match(content) || isDeclaration(file) && !isInstalled(file) && !moduleSyntax().Match(content)
}
