package mcp

import (
	"sort"
	"strings"
)

// Budget is how many bytes of others' text one result may hold, as JSON.
const Budget = 24_000

// Trim cuts text to at most limit bytes, between characters.
func Trim(text string, limit int) (kept string, cut bool) {
	if len(text) <= limit {
		return text, false
	}
	return strings.ToValidUTF8(text[:limit], ""), true
}

// FitText returns as much of the start of a UTF-8 text as fits the budget, its escapes counted.
func FitText(text string) string {
	over := sort.Search(min(len(text), Budget)+1, func(n int) bool {
		kept, _ := Trim(text, n)
		return len(jsonOf(kept)) > Budget
	})
	kept, _ := Trim(text, over-1)
	return kept
}

// Fit returns how many of the first items fit the budget together. That is 0 if the first alone is over it.
func Fit[T any](items []T) int {
	size := len("[")
	for i, item := range items {
		if size += len(jsonOf(item)) + len(","); size > Budget {
			return i
		}
	}
	return len(items)
}

func jsonOf(value any) string {
	text, _ := encode(value) // the result that holds it reports a failure
	return string(text)
}
