// Package jsonref walks decoded JSON, as the checks of a schema's references must.
package jsonref

import (
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// Follow returns the part of root that a reference of the form #/a/b names.
func Follow(root any, ref string) (node any, ok bool) {
	pointer, err := url.PathUnescape(ref)
	steps := strings.Split(pointer, "/")
	if err != nil || !strings.HasPrefix(ref, "#") || steps[0] != "#" {
		return nil, false
	}
	node = root
	for _, step := range steps[1:] {
		object, _ := node.(map[string]any)
		items, _ := node.([]any)
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(items) {
			node = items[i]
		} else if node, ok = object[strings.ReplaceAll(strings.ReplaceAll(step, "~1", "/"), "~0", "~")]; !ok {
			return nil, false
		}
	}
	return node, true
}

// Children returns an array's items, or an object's values in no order.
func Children(value any) []any {
	if object, ok := value.(map[string]any); ok {
		return slices.Collect(maps.Values(object))
	}
	items, _ := value.([]any)
	return items
}
