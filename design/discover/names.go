package discover

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/offprint-dev/offprint/design"
)

// maxName keeps a name, with an extension, well within what file systems allow.
const maxName = 60

// shortName joins the words of a title's last parts: "Forms/Date picker" gives DatePicker, and then FormsDatePicker.
func shortName(title string, parts int) string {
	all := strings.Split(norm.NFC.String(title), "/")
	var name []rune
	for word := range strings.FieldsFuncSeq(strings.Join(all[max(0, len(all)-parts):], " "), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_'
	}) {
		letters := []rune(word)
		if !strings.HasPrefix(word, "use") || len(letters) < 4 || !unicode.IsUpper(letters[3]) { // a hook keeps its case
			letters[0] = unicode.ToUpper(letters[0])
		}
		name = append(name, letters...)
	}
	short := cmp.Or(string(name[max(0, len(name)-maxName):]), "Stories")
	device := strings.ToUpper(strings.TrimRight(short, "123456789"))
	if slices.Contains([]string{"CON", "PRN", "AUX", "NUL", "COM", "LPT"}, device) { // Windows keeps these
		return short + "_"
	}
	return short
}

// nameComponents gives each nameless one the shortest end of its title that no other has. Titles that still collide are numbered.
func nameComponents(components []design.Component) {
	depth, taken := 1, map[string]bool{}
	for _, c := range components {
		taken[strings.ToLower(c.Name)] = true
		depth = max(depth, strings.Count(c.Title, "/")+1)
	}
	for parts := 1; parts <= depth+1; parts++ {
		wanted := map[string]int{}
		for _, c := range components {
			if c.Name == "" {
				wanted[strings.ToLower(shortName(c.Title, parts))]++
			}
		}
		for i, c := range components {
			if c.Name != "" {
				continue
			}
			base := shortName(c.Title, parts)
			name := base
			for n := 2; parts > depth && taken[strings.ToLower(name)]; n++ {
				name = base + strconv.Itoa(n)
			}
			if key := strings.ToLower(name); !taken[key] && (wanted[key] == 1 || parts > depth) {
				components[i].Name, taken[key] = name, true
			}
		}
	}
}
