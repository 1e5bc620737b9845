package design

import "path"

// BeforeDir holds, in a proposal, the images that its changes replace.
const BeforeDir = "before/"

// Rendering is what the browser made of a shot.
type Rendering struct {
	Status  Status   `json:"status"`
	Problem *Problem `json:"problem,omitempty"`
	// Screenshot is set if Status is OK.
	Screenshot *Screenshot `json:"screenshot,omitempty"`
	// Volatile says that the story asks not to be compared.
	Volatile bool `json:"volatile,omitempty"`
}

// Evidence is what a run saw, by shot id.
type Evidence struct {
	Now map[string]Rendering
	// Before holds the baseline's previews as this machine renders them, for each shot that is Foreign.
	Before map[string]Rendering
}

// Foreign reports whether two screenshots differ in a way that may be only the machine's doing,
// and that rendering the old one again would settle.
func Foreign(old, now *Screenshot) bool {
	return old != nil && now != nil && old.Environment != now.Environment && !samePixels(old, now) &&
		(old.Origin == nil || old.Origin.Version != 0)
}

func samePixels(a, b *Screenshot) bool { return a.Pixels == b.Pixels || a.Digest == b.Digest }

// Diff is how a run's shots stand against its baseline.
type Diff struct {
	// Shots are the records of the new sidecar.
	Shots   []Record
	Changes []Change
	// Unseen are the changes that shots which were not rendered might be. Only a rejection of one counts.
	Unseen []Change
	// Incomparable lists the Foreign shots for which there was no evidence.
	Incomparable []string
	// Before holds the images that Changes refer to under BeforeDir, by shot id, at their usual paths.
	Before map[string]Screenshot
}

// Compare settles each shot from the evidence, or else from the baseline.
func Compare(shots []Record, base Baseline, seen Evidence) Diff {
	d := Diff{Shots: make([]Record, 0, len(shots)), Changes: []Change{}, Before: map[string]Screenshot{}}
	remaining := base.ByID()
	for _, r := range shots {
		old := remaining[r.ID]
		delete(remaining, r.ID)
		d.Shots = append(d.Shots, d.settle(r, old, base, seen))
	}
	for _, old := range base.Shots {
		if _, gone := remaining[old.ID]; gone && !old.Placeholder {
			d.add(change(Removed, old, old), old.Screenshot)
		}
	}
	return d
}

func (d *Diff) settle(r, old Record, base Baseline, seen Evidence) Record {
	rendering, rendered := seen.Now[r.ID]
	switch {
	case rendered:
		r.Status, r.Problem, r.Screenshot = r.Failure(rendering.Status), rendering.Problem, rendering.Screenshot
	case holds(old, r):
		r.Status, r.Problem, r.Screenshot, r.Lost = old.Status, old.Problem, old.Screenshot, old.Lost
		return r
	case r.Live != "":
		r.Status, r.Unverified = OK, true
		if old.broken() || old.Status == NeedsPreview && r.Generated {
			r.Status, r.Problem = old.Status, old.Problem
		}
		unseen := change(Changed, r, old)
		unseen.Subject.After.Key = r.Key
		d.Unseen = append(d.Unseen, unseen)
	}

	if r.Current() != nil {
		return d.weigh(r, old, seen)
	}
	if r.broken() && !old.broken() {
		d.add(change(Broken, r, old), old.Screenshot)
	}
	if r.Screenshot, r.Lost = nil, old.Lost; old.Screenshot != nil {
		kept := *old.Screenshot
		kept.Origin = new(base.Origin(old, r))
		r.Screenshot = &kept
	}
	return r
}

// weigh compares a shot that rendered with its last accepted look.
func (d *Diff) weigh(r, old Record, seen Evidence) Record {
	before := old.Screenshot
	if before == nil {
		if old.Lost == (Look{}) {
			d.add(change(Added, r, old), nil)
		} else if !old.Lost.Same(r.Screenshot.Look) && !seen.Now[r.ID].Volatile {
			d.add(change(Changed, r, old), nil)
		}
		return r
	}
	if Foreign(before, r.Screenshot) {
		switch again, ok := seen.Before[r.ID]; {
		case !ok:
			d.Incomparable = append(d.Incomparable, r.ID)
			return r
		case again.Screenshot != nil:
			before = again.Screenshot
		}
	}
	switch {
	case !samePixels(before, r.Screenshot) && !seen.Now[r.ID].Volatile:
		d.add(change(Changed, r, old), before)
	case holds(old, r) && old.Status == OK:
		// A canary on another machine must not rewrite the sidecar.
		r.Screenshot = old.Screenshot
	}
	return r
}

func change(kind ChangeKind, r, old Record) Change {
	c := Change{ID: r.ID, Component: r.Component, Name: r.Name, Kind: kind, Subject: Subject{ID: r.ID, Before: old.Lost}}
	if r.Variant.Name != "" {
		c.Name += " (" + r.Variant.Name + ")"
	}
	if old.Screenshot != nil {
		c.Subject.Before = old.Screenshot.Look
	}
	if now := r.Current(); now != nil && kind != Removed {
		c.After, c.Subject.After = &now.Image, now.Look
	}
	if kind == Broken {
		// Its key sets it apart from a removal, which a grade can accept.
		c.Problem, c.Subject.After.Key = r.Problem, r.Key
	}
	return c
}

func (d *Diff) add(c Change, before *Screenshot) {
	if before != nil {
		image := before.Image
		image.Path = BeforeDir + path.Base(before.Path)
		c.Before, d.Before[c.ID] = &image, *before
	}
	d.Changes = append(d.Changes, c)
}

// Components says how each component of a settled sidecar stands, and names what is gone.
// The previews lack what only the run knows: Screenshot and Captured.
func Components(now Sidecar, base Baseline, changes []Change) (components []ComponentVerdict, removed []string) {
	components, removed = []ComponentVerdict{}, []string{}
	before, existed, exists := base.ByID(), map[string]bool{}, map[string]bool{}
	for _, old := range base.Shots {
		existed[old.Component] = true
	}
	for _, r := range now.Shots {
		exists[r.Component] = true
	}
	touched, blocking := map[string]bool{}, map[string]bool{}
	for _, c := range changes {
		switch {
		case c.Kind == Broken:
			blocking[c.ID] = !c.Accepted
		case c.Kind == Removed && exists[c.Component]:
			removed = append(removed, c.ID)
		case c.Kind == Removed && !touched[c.Component]:
			removed = append(removed, c.Component)
		}
		touched[c.Component] = true
	}
	for _, group := range byComponent(now.Shots) {
		name := group[0].Component
		c := ComponentVerdict{Name: name, Status: Unchanged}
		for _, r := range group {
			p := PreviewVerdict{ID: r.ID, Status: r.Status, Unverified: r.Unverified, Known: r.broken() && !blocking[r.ID], Problem: r.Problem}
			if s := r.Current(); s != nil {
				p.SHA256 = s.Pixels.String()
			}
			if c.Previews = append(c.Previews, p); before[r.ID].Key != r.Key {
				c.Status = Changed
			}
		}
		switch {
		case !existed[name]:
			c.Status = Added
		case touched[name] || now.Docs[name] != base.Docs[name]:
			c.Status = Changed
		}
		components = append(components, c)
	}
	return components, removed
}
