package agent

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/offprint-dev/offprint/internal/child"
)

// resolve splits a command line, and makes the program and any file written as ./NAME mean the same in every folder.
func resolve(line string) ([]string, error) {
	words, err := child.Command(line)
	if err != nil {
		return nil, err
	}
	if words[0], err = exec.LookPath(words[0]); err != nil {
		return nil, err
	}
	for i, word := range words {
		if i > 0 && !isRelativeFile(word) {
			continue
		}
		if words[i], err = filepath.Abs(word); err != nil {
			return nil, err
		}
	}
	return words, nil
}

// Anchor gives the files that a command line names in the working folder by their full paths, so that `node agent.js`
// is the same agent in a clone, or on a resume from elsewhere. A line that cannot be run is left for New to refuse.
func Anchor(line string) string {
	given, _ := child.Split(line)
	words, err := resolve(line)
	if err != nil {
		return line
	}
	if filepath.Base(given[0]) == given[0] {
		words[0] = given[0] // PATH finds it from any folder
	}
	for i, word := range words[1:] {
		if full, err := filepath.Abs(word); err == nil && filepath.Ext(word) != "" && isRelativeFile("./"+word) {
			words[i+1] = full
		}
	}
	if slices.Equal(words, given) {
		return line
	}
	return child.Join(words)
}

// RelativePath returns a word of a command line that names another file in each folder, or "".
func RelativePath(line string) string {
	words, _ := child.Split(line)
	for i, word := range words {
		if startsWithDots(word) || i == 0 && filepath.Base(word) != word && !filepath.IsAbs(word) {
			return word
		}
	}
	return ""
}

func startsWithDots(word string) bool {
	first, _, isPath := strings.Cut(filepath.ToSlash(word), "/")
	return isPath && (first == "." || first == "..")
}

func isRelativeFile(word string) bool {
	info, err := os.Stat(word)
	return startsWithDots(word) && err == nil && info.Mode().IsRegular()
}
