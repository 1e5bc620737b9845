package pagedata

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/offprint-dev/offprint/artifact/render"
)

const maxNames = 5

// explain says which rule of the schema failed. The library's error quotes the value, so
// only these are taken from it: the path in the schema, which its last wrapping gives, the
// keyword that it opens with, and what the schema asks for.
func explain(err error) string {
	var path string
	for inner := errors.Unwrap(err); inner != nil; err, inner = inner, errors.Unwrap(inner) {
		path = strings.TrimPrefix(strings.TrimSuffix(err.Error(), ": "+inner.Error()), "validating ")
	}
	message := err.Error()
	keyword := message[:max(0, strings.IndexAny(message, ":["))]
	var reason string
	switch {
	case keyword == "required":
		reason = "it lacks " + strings.Join(showable(quoted(message)), ", ")
	case keyword == "type":
		reason = typeReason(message)
	case strings.HasPrefix(keyword, "unexpected additional properties"):
		reason = "it has a property that is not declared"
	case render.IsName(keyword):
		reason = "it fails the rule " + keyword
	default:
		reason = "it is not allowed"
	}
	if !strings.HasPrefix(path, "/") {
		return reason
	}
	return fmt.Sprintf("at /%.160s, %s", strings.Join(showable(strings.Split(path[1:], "/")), "/"), reason)
}

// typeReason reads a message that ends as: has type "string", want "integer".
func typeReason(message string) string {
	types := quoted(message[max(0, strings.LastIndex(message, ` has type "`)):])
	known := []string{"null", "boolean", "integer", "number", "string", "array", "object"}
	if len(types) != 2 || !slices.Contains(known, types[0]) || !slices.Contains(known, types[1]) {
		return "it fails the rule type"
	}
	return fmt.Sprintf("it is of type %s, not %s", types[0], types[1])
}

// quoted returns the first few strings that a message has in Go's quotes.
func quoted(message string) (found []string) {
	for at := strings.IndexByte(message, '"'); at >= 0 && len(found) < maxNames; at = strings.IndexByte(message, '"') {
		literal, err := strconv.QuotedPrefix(message[at:])
		if err != nil {
			break
		}
		found, message = append(found, literal[1:len(literal)-1]), message[at+len(literal):]
	}
	return found
}

// showable stars out whatever is more than a short name.
func showable(names []string) []string {
	for i, name := range names {
		if !render.IsName(strings.TrimPrefix(name, "$")) {
			names[i] = "*"
		}
	}
	return names
}
