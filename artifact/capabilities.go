package artifact

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Capabilities is what a page asks the viewer to let it do.
type Capabilities struct {
	Downloads bool            `json:"downloads,omitempty"`
	Assets    bool            `json:"assets,omitempty"`
	Data      bool            `json:"data,omitempty"`
	Decisions bool            `json:"decisions,omitempty"`
	DB        map[string]Rule `json:"db,omitempty" doc:"Who writes to each collection: editors, commenters or own. The name * stands for any other."`
}

// Rule says who may write to a collection. Whoever can open the artifact may read it.
type Rule string

// The rules.
const (
	RuleEditors    Rule = "editors"
	RuleCommenters Rule = "commenters"
	// RuleOwn lets a commenter change only the documents that they made, and an editor any.
	RuleOwn Rule = "own"
)

// AnyCollection declares every collection that has no rule of its own.
const AnyCollection = "*"

// Limits on collections.
const (
	MaxCollections    = 100
	MaxCollectionName = 64
)

// IsZero keeps an empty map out of a manifest's JSON, and so out of its digest.
func (c Capabilities) IsZero() bool { return len(c.Names()) == 0 }

// Names lists what is declared, in alphabetical order.
func (c Capabilities) Names() (names []string) {
	for name, declared := range map[string]bool{"assets": c.Assets, "data": c.Data, "db": len(c.DB) > 0, "decisions": c.Decisions, "downloads": c.Downloads} {
		if declared {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// Rule returns a collection's rule, or "" if it is not declared.
func (c Capabilities) Rule(collection string) Rule {
	return cmp.Or(c.DB[collection], c.DB[AnyCollection])
}

// Check refuses a collection with a bad name or an unknown rule.
func (c Capabilities) Check() error {
	if len(c.DB) > MaxCollections {
		return Errorf(CodeLimit, "%d collections are declared; the limit is %d", len(c.DB), MaxCollections)
	}
	for name, rule := range c.DB {
		if err := CheckCollection(name); err != nil && name != AnyCollection {
			return err
		}
		if rule != RuleEditors && rule != RuleCommenters && rule != RuleOwn {
			return Errorf(CodeInvalid, "the collection %q has the rule %.40q, which is not editors, commenters or own", name, rule)
		}
	}
	return nil
}

// CheckCollection refuses a name that no collection can have.
func CheckCollection(name string) error {
	foreign := func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit) && !strings.ContainsRune("_-.", r)
	}
	if name == "" || utf8.RuneCountInString(name) > MaxCollectionName || strings.ContainsFunc(name, foreign) {
		return Errorf(CodeInvalid, "%.80q cannot name a collection: use 1 to %d letters, digits, dots, hyphens and underscores", name, MaxCollectionName)
	}
	return nil
}
