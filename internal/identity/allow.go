package identity

import (
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/cases"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/mail"
)

// allowList holds addresses, and domains with a leading @, in lower case.
type allowList []string

func newAllowList(entries, admins []string) (list allowList, err error) {
	for _, given := range entries {
		entry := strings.ToLower(strings.TrimSpace(given))
		if !strings.Contains(entry, "@") {
			entry = "@" + entry
		}
		if !mail.IsAddress("a"+entry) || strings.Contains(entry, "*") {
			return nil, artifact.Usagef("--oidc-allow %q is neither a domain nor an email address", given).
				WithHint("Name each domain in full, such as example.com or eng.example.com.")
		}
		list = append(list, entry)
	}
	for _, admin := range admins {
		list = append(list, strings.ToLower(strings.TrimSpace(admin)))
	}
	return list, nil
}

func (l allowList) has(email string) bool {
	if !mail.IsAddress(email) || strings.ContainsFunc(email, passesForASCII) {
		return false
	}
	email = strings.ToLower(email)
	return slices.Contains(l, email) || slices.Contains(l, email[strings.LastIndex(email, "@"):])
}

// passesForASCII is true of letters such as ſ and ß. Users' names are compared
// with their case folded, so an address with one would find someone else's account.
func passesForASCII(r rune) bool {
	return r >= utf8.RuneSelf && cases.Fold().String(string(r))[0] < utf8.RuneSelf
}
