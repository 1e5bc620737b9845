package design

import "slices"

// Waivers are what a sync's flags accept without a grade.
type Waivers struct{ Changes, Removals, Broken bool }

// Ruling is what stands between a set of changes and the head.
type Ruling struct {
	// Changes are those judged, with Accepted set where a waiver applied.
	Changes []Change
	// Pending and Rejected name components.
	Pending, Rejected []string
	// Broken are the newly broken shots that block.
	Broken []Change
	// Wanted are the waivers that would settle what is pending.
	Wanted Waivers
}

// OK reports whether nothing blocks.
func (r Ruling) OK() bool { return len(r.Pending)+len(r.Rejected)+len(r.Broken) == 0 }

// Judge applies grades, by shot id, and waivers. No waiver overrules a rejection.
func Judge(d Diff, grades map[string]*Grade, w Waivers) Ruling {
	r := Ruling{Changes: slices.Clone(d.Changes), Pending: []string{}, Rejected: []string{}}
	rejected := func(c Change) bool { return grades[c.ID] != nil && !grades[c.ID].Accepted }
	for i := range r.Changes {
		c := &r.Changes[i]
		switch {
		case c.Kind == Broken:
			if c.Accepted = w.Broken; !c.Accepted {
				r.Broken = append(r.Broken, *c)
			}
		case rejected(*c):
			c.Accepted, r.Rejected = false, append(r.Rejected, c.Component)
		case grades[c.ID] != nil || !c.NeedsGrade():
		case c.Kind == Changed && w.Changes || c.Kind == Removed && w.Removals:
			c.Accepted = true
		default:
			r.Pending = append(r.Pending, c.Component)
			r.Wanted.Changes = r.Wanted.Changes || c.Kind == Changed
			r.Wanted.Removals = r.Wanted.Removals || c.Kind == Removed
		}
	}
	for _, c := range d.Unseen {
		if rejected(c) {
			r.Rejected = append(r.Rejected, c.Component)
		}
	}
	slices.Sort(r.Pending)
	slices.Sort(r.Rejected)
	r.Pending, r.Rejected = slices.Compact(r.Pending), slices.Compact(r.Rejected)
	return r
}
