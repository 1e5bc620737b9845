package bundle

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/design"
)

// A request costs a page more than a few kilobytes do. So code gets a file of its own
// only if it is sizeable and would otherwise be repeated a lot; the rest is in the page.
// What goes where has no bearing on a page's key, since the page gets the same modules either way.
const (
	leastShared = 8 << 10
	leastSaved  = 256 << 10
)

// inlineStart opens the script that holds a page's own units.
const inlineStart = "<script>\n"

func worthSharing(size, pages int) bool { return size >= leastShared && size*(pages-1) >= leastSaved }

// audience is a set of pages: those that use some piece of code.
type audience struct {
	pages string
	count int
}

// audiences gives each key the audience that has it. Keys with the same pages get the same pointer.
func audiences(pages int, keys func(page int, add func(key any))) map[any]*audience {
	members := map[any][]byte{}
	for i := range pages {
		keys(i, func(key any) { members[key] = binary.BigEndian.AppendUint32(members[key], uint32(i)) })
	}
	sets, all := map[string]*audience{}, make(map[any]*audience, len(members))
	for key, list := range members {
		if sets[string(list)] == nil {
			sets[string(list)] = &audience{pages: string(list), count: len(list) / 4}
		}
		all[key] = sets[string(list)]
	}
	return all
}

func addShared(files design.Files, ext, text string) string {
	name := "shared-" + short(digest(text)) + ext
	files[design.PreviewsDir+name] = []byte(text)
	return name
}

// shareScripts returns each page's script elements.
func shareScripts(pages []*page, files design.Files) []string {
	type identity struct {
		head string
		key  artifact.Digest
	}
	// A barrel's unit is made for each page, and equal ones are one.
	first, canonical := map[identity]*unit{}, map[*unit]*unit{}
	of := audiences(len(pages), func(i int, add func(any)) {
		for j, u := range pages[i].units {
			if canonical[u] == nil {
				if first[identity{u.head, u.key}] == nil {
					first[identity{u.head, u.key}] = u
				}
				canonical[u] = first[identity{u.head, u.key}]
			}
			pages[i].units[j] = canonical[u]
			add(canonical[u])
		}
	})
	groups := map[*audience][]*unit{}
	for _, u := range first {
		groups[of[u]] = append(groups[of[u]], u)
	}
	prelude := `var __offprint=` + registry() + `("");` + "\n"
	base, shared := "<script>"+prelude+"</script>", map[*audience]string{}
	for a, units := range groups {
		size := 0
		for _, u := range units {
			size += u.size()
		}
		if a.count < len(pages) && !worthSharing(size, a.count) {
			continue
		}
		slices.SortFunc(units, func(x, y *unit) int { return strings.Compare(x.head, y.head) })
		var w strings.Builder
		if a.count == len(pages) {
			w.WriteString(prelude)
			writeUnits(&w, units)
			base, shared[a] = scriptElement(addShared(files, ".js", w.String())), ""
		} else {
			writeUnits(&w, units)
			shared[a] = scriptElement(addShared(files, ".js", w.String()))
		}
	}

	elements := make([]string, len(pages))
	for i, p := range pages {
		var own strings.Builder
		elements[i] = base
		linked := map[*audience]bool{}
		for _, u := range p.units {
			if element, ok := shared[of[u]]; !ok {
				writeUnits(&own, []*unit{u})
			} else if !linked[of[u]] {
				linked[of[u]], elements[i] = true, elements[i]+element
			}
		}
		// The opening of a comment changes how HTML finds the end of a script.
		if text := own.String(); strings.Contains(text, "<!--") || strings.Contains(text, "</script") || len(text) > leastSaved/4 {
			elements[i] += scriptElement(addShared(files, ".js", text))
		} else if text != "" {
			elements[i] += inlineStart + text + "</script>"
		}
	}
	return elements
}

func scriptElement(src string) string { return `<script src="` + src + `"></script>` }

// shareStyles returns each page's style elements. Order matters in CSS, so only neighbours share a file.
func shareStyles(pages []*page, files design.Files) []string {
	of := audiences(len(pages), func(i int, add func(any)) {
		for _, s := range pages[i].sheets {
			add(s)
		}
	})
	elements, made := make([]string, len(pages)), map[artifact.Digest]string{}
	for i, p := range pages {
		for rest := p.sheets; len(rest) > 0; {
			a, n := of[rest[0]], 0
			var sums []string
			for ; n < len(rest) && of[rest[n]] == a; n++ {
				sums = append(sums, string(rest[n].digest[:]))
			}
			key := digest(append(sums, a.pages)...)
			if made[key] == "" {
				text := joinSheets(rest[:n])
				if made[key] = "<style>" + text + "</style>"; worthSharing(len(text), a.count) || len(text) > leastSaved/4 {
					made[key] = `<link rel="stylesheet" href="` + addShared(files, ".css", text) + `">`
				}
			}
			elements[i], rest = elements[i]+made[key], rest[n:]
		}
	}
	return elements
}
