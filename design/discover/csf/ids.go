package csf

import (
	"path"
	"regexp"
	"strings"
	"sync"
)

// Slug turns a title or a story's name into its half of an id.
func Slug(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return strings.ContainsRune(" ’–—―′¿'`~!@#$%^&*()_|+-=?;:\",.<>{}[]\\/", r)
	}), "-")
}

// ID is the id that Storybook gives an export under a title, or under a meta's id.
func ID(title, export string) string { return Slug(title) + "--" + Slug(Words(export)) }

// wordBreaks are applied in turn: Storybook's ids depend on that order.
var wordBreaks = sync.OnceValue(func() []*regexp.Regexp {
	return []*regexp.Regexp{
		regexp.MustCompile(`(.)([A-Z][a-z])`),
		regexp.MustCompile(`([a-z])([A-Z])`),
		regexp.MustCompile(`([a-zA-Z])([0-9])`),
		regexp.MustCompile(`([0-9])([a-zA-Z])`),
	}
})

// Words is the name of a story that has none but its export's: "withIcon2" is "With Icon 2".
func Words(export string) string {
	text := strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == '.' {
			return ' '
		}
		return r
	}, export)
	for _, at := range wordBreaks() {
		text = at.ReplaceAllString(text, "$1 $2")
	}
	words := strings.Fields(text)
	for i, word := range words {
		if 'a' <= word[0] && word[0] <= 'z' {
			words[i] = strings.ToUpper(word[:1]) + word[1:]
		}
	}
	return strings.Join(words, " ")
}

// Title is a file's place in the gallery. declared is its meta's title, if any, and
// file its path from the folder of the stories entry that has the prefix.
func Title(prefix, declared, file string) string {
	parts := func(text string) []string {
		return strings.FieldsFunc(prefix+"/"+text, func(r rune) bool { return r == '/' })
	}
	if declared != "" {
		if prefix == "" {
			return declared
		}
		return strings.Join(parts(declared), "/")
	}
	folders := parts(file)
	folders = folders[:len(folders)-1]
	name := strings.TrimSuffix(path.Base(file), path.Ext(file))
	if ext := path.Ext(name); strings.EqualFold(ext, ".stories") || strings.EqualFold(ext, ".story") {
		name = strings.TrimSuffix(name, ext)
	} else if len(folders) > 0 && (strings.EqualFold(name, "stories") || strings.EqualFold(name, "story")) {
		return strings.Join(folders, "/")
	}
	switch last := len(folders) - 1; {
	case last >= 0 && strings.EqualFold(name, folders[last]):
		folders = folders[:last]
	case last >= 0 && strings.EqualFold(name, "index"):
		return strings.Join(folders, "/")
	}
	return strings.Join(append(folders, name), "/")
}
