package anchor

import (
	"cmp"
	"slices"
	"strings"

	"github.com/offprint-dev/offprint/api"
)

// chance is how many bytes of context may agree by accident: a space on each side, and a full stop.
const chance = 3

// Seen takes an anchor from the running page. What the source lacks is put down to a script, if the page has any.
func (p *Page) Seen(a api.Anchor) api.Origin {
	o := api.Origin{Anchor: a, Basis: api.BasisText}
	if !byQuote(a) {
		if a.Nth >= len(p.elements[element{a.Tag, a.Attribute, a.Value}]) && p.scripted {
			o.Basis = api.BasisScript
		}
		return o
	}
	at, fit := p.shown.best(a)
	// The source may well have the same words elsewhere.
	elsewhere := fit <= chance && fit < len(a.Prefix+a.Suffix) && len(a.Quote) < contextSize/2
	switch {
	case p.scripted && (at < 0 || elsewhere):
		o.Basis = api.BasisScript
	case at >= 0:
		o = p.shown.origin(a, at, api.BasisText)
	}
	return o
}

// Typed takes an anchor whose quote was copied from the page or from its source, and reports whether that is there.
// Of several places it prefers the best context, then the nearest to line if that is set, then whole words, then the first.
func (p *Page) Typed(a api.Anchor, line int) (api.Origin, bool) {
	if !byQuote(a) {
		return api.Origin{Anchor: a, Basis: api.BasisText}, a.Nth < len(p.elements[element{a.Tag, a.Attribute, a.Value}])
	}
	t, basis := p.shown, api.BasisText
	if len(t.all(a.Quote)) == 0 {
		written := p.source().all(a.Quote)
		if len(written) == 0 {
			return api.Origin{}, false
		}
		if shown := p.asShown(a.Quote); len(t.all(shown)) > 0 {
			a.Quote, line = shown, cmp.Or(line, p.source().line(written[0]))
		} else {
			t, basis = p.source(), api.BasisSource
		}
	}
	at, _ := t.best(a)
	if a.Prefix+a.Suffix == "" && a.Nth == 0 {
		cost := func(at int) (n int) {
			if line > 0 {
				n = 2 * max(t.line(at)-line, line-t.line(at))
			}
			if !t.whole(at, at+len(a.Quote)) {
				n++
			}
			return n
		}
		at = slices.MinFunc(t.all(a.Quote), func(x, y int) int { return cost(x) - cost(y) })
	}
	return t.origin(a, at, basis), true
}

// Find returns an origin's anchor as it fits this page, and its line if it has one. It reports false if the place is gone.
func (p *Page) Find(o api.Origin) (a api.Anchor, line int, ok bool) {
	switch {
	case !byQuote(o.Anchor):
		if lines := p.elements[element{o.Tag, o.Attribute, o.Value}]; o.Nth < len(lines) {
			return o.Anchor, lines[o.Nth], true
		}
		return o.Anchor, 0, o.Basis == api.BasisScript
	case o.Basis == api.BasisScript:
		if places := p.source().all(o.Quote); len(places) == 1 {
			line = p.source().line(places[0])
		}
		return o.Anchor, line, true
	}
	t := p.shown
	if o.Basis == api.BasisSource {
		t = p.source()
	}
	at, fit := t.best(o.Anchor)
	// One of several is gone, and what is left fits no better than the others did.
	if at < 0 || fit <= o.Rival && fit < len(o.Prefix+o.Suffix) && len(t.all(o.Quote)) < o.Count {
		return o.Anchor, 0, false
	}
	return t.describe(o.Anchor, at), t.line(at), true
}

func byQuote(a api.Anchor) bool { return a.Quote != "" && a.Attribute == "" }

// best returns the offset of the quote that fits its context best, or -1, and how well it fits.
func (t *text) best(a api.Anchor) (at, fit int) {
	if same := t.all(a.Prefix + a.Quote + a.Suffix); len(same) > 0 {
		return same[min(a.Nth, len(same)-1)] + len(a.Prefix), len(a.Prefix + a.Suffix)
	}
	at, fit = -1, -1
	try := func(prefix, suffix string) {
		places := t.all(prefix + a.Quote + suffix)
		for _, place := range places[:min(len(places), many)] {
			place += len(prefix)
			if n := t.fit(place, place+len(a.Quote), a.Prefix, a.Suffix); n > fit {
				at, fit = place, n
			}
		}
	}
	if try("", ""); len(t.all(a.Quote)) > many {
		// Too common to try each: let the index find those that keep some of the context.
		for n := contextSize; n > 0; n /= 2 {
			try(a.Prefix[max(0, len(a.Prefix)-n):], "")
			try("", a.Suffix[:min(n, len(a.Suffix))])
		}
	}
	return at, fit
}

// describe gives an anchor the context that its quote has at an offset.
func (t *text) describe(a api.Anchor, at int) api.Anchor {
	a.Prefix, a.Suffix = t.around(at, at+len(a.Quote))
	a.Nth, _ = slices.BinarySearch(t.all(a.Prefix+a.Quote+a.Suffix), at-len(a.Prefix))
	return a
}

func (t *text) origin(a api.Anchor, at int, basis api.Basis) api.Origin {
	places := t.all(a.Quote)
	o := api.Origin{Anchor: t.describe(a, at), Basis: basis, Count: len(places)}
	for _, other := range places {
		if other != at {
			o.Rival = max(o.Rival, chance, t.fit(other, other+len(a.Quote), o.Prefix, o.Suffix))
		}
	}
	return o
}

// Clean folds an anchor's text, and moves white space at the ends of its quote into the context.
func Clean(a api.Anchor) api.Anchor {
	quote := Fold(a.Quote)
	if strings.HasPrefix(quote, " ") && a.Prefix != "" {
		a.Prefix += " "
	}
	if strings.HasSuffix(quote, " ") && a.Suffix != "" {
		a.Suffix = " " + a.Suffix
	}
	a.Quote, a.Prefix, a.Suffix, a.Tag, a.Nth = strings.TrimSpace(quote), Fold(a.Prefix), Fold(a.Suffix), strings.ToLower(a.Tag), max(a.Nth, 0)
	return a
}
