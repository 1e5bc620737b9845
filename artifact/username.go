package artifact

import (
	"strings"
	"unicode"
)

// CheckUserName refuses a name that could pass for someone else's.
func CheckUserName(name string) error {
	invisible := func(r rune) bool { return unicode.In(r, unicode.Cf, unicode.Other_Default_Ignorable_Code_Point) }
	if strings.ContainsFunc(name, invisible) {
		return Errorf(CodeInvalid, "the name %+.80q holds an invisible character", name).WithHint("Type it again rather than pasting it.")
	}
	plain := strings.ReplaceAll(strings.ToLower(CleanTitle(name)), "’", "'")
	for _, mark := range []string{"'s agent", "(guest)"} {
		if strings.HasSuffix(plain, mark) {
			return Errorf(CodeInvalid, "a name cannot end in %q, which is how Offprint marks agents and guests", mark).WithHint("Choose another name.")
		}
	}
	return nil
}
