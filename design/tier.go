package design

// canaries is how many previews the sample tier renders, at most.
const canaries = 3

// Rigour overrides the tier.
type Rigour struct {
	// Sample, if above 0, is how many shots to render.
	Sample int
	// None renders nothing.
	None bool
}

// Plan is what a run has to render.
type Plan struct {
	Tier  Tier
	Shots []Record
	// Fresh says that the point is to render, so an earlier capture on this machine will not do.
	Fresh bool
	// Canaries says that if one of the shots differs, Everything is the plan.
	Canaries bool
}

// Everything is the plan that trusts no key.
func Everything(shots []Record) Plan {
	plan := Plan{Tier: Full, Fresh: true}
	for _, r := range shots {
		if r.Live != "" {
			plan.Shots = append(plan.Shots, r)
		}
	}
	return plan
}

// PlanCapture picks the tier for a sync whose shots have not been rendered yet.
func PlanCapture(now Sidecar, base Baseline, rigour Rigour) Plan {
	before := base.ByID()
	var stale, steady []Record
	inputsChanged := false
	for _, r := range now.Shots {
		switch old := before[r.ID]; {
		case !holds(old, r):
			if inputsChanged = true; r.Live != "" {
				stale = append(stale, r)
			}
		case old.Status == OK:
			steady = append(steady, r)
		}
	}
	switch {
	case rigour.None:
		return Plan{Tier: Skip}
	case rigour.Sample > 0:
		picked := spread(stale, rigour.Sample)
		return Plan{Tier: Sample, Fresh: true, Shots: append(picked, spread(steady, rigour.Sample-len(picked))...)}
	case base.Salvaged:
		return Everything(now.Shots)
	case inputsChanged:
		return Plan{Tier: Full, Shots: stale}
	case now.Content != base.Content || len(now.Shots) != len(base.Shots):
		return Plan{Tier: Sample, Fresh: true, Canaries: true, Shots: spread(steady, min(canaries, (len(steady)+1)/2))}
	}
	return Plan{Tier: Skip}
}

// holds reports whether what the baseline says of a shot is still true.
func holds(old, now Record) bool {
	return old.Key == now.Key && old.Generated == now.Generated && !old.Unverified
}

// spread picks n shots, evenly apart, so that they come from different components.
func spread(shots []Record, n int) []Record {
	n = min(n, len(shots))
	picked := make([]Record, n)
	for i := range picked {
		picked[i] = shots[i*len(shots)/n]
	}
	return picked
}
