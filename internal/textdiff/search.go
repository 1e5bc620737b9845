package textdiff

import (
	"math"
	"slices"
)

// What a search pays for a line. Rewriting one is cheaper than removing and adding
// it, so that among repeated lines an edit stays where it was made.
const (
	shiftCost   = 2
	rewriteCost = 3
)

const (
	// A search looks ahead as far as a cost, and its time is the square of that. The cost
	// halves with each allowance of time spent, which only huge texts with little in common use up.
	maxCost, minCost = 256, 32
	allowance        = 2000 * maxCost * maxCost

	unreached = math.MinInt32
	middle    = maxCost/shiftCost + 1
)

// front holds, for one cost, how many old lines a path can pass on each diagonal.
// At middle+k are the paths that have passed k more old lines than new ones.
type front [2*middle + 1]int32

// walk returns edits for e by one search after another, each from where the last got
// furthest. It reports false as soon as they cost as much as budget.
func (d *differ) walk(e edit, budget int) (out []edit, ok bool) {
	for !e.empty() {
		var moves []edit
		moves, e = d.search(e)
		if budget -= cost(moves); budget <= 0 {
			return nil, false
		}
		out = join(out, moves...)
	}
	return out, true
}

// search is Myers's, with a third move. It returns the cheapest edits for e or,
// if those cost too much, the likeliest first ones and what is left.
func (d *differ) search(e edit) (moves []edit, rest edit) {
	a, b := d.a[e.start:e.end], d.b[e.from:e.to]
	limit := max(maxCost>>(d.spent/allowance), minCost)
	bestCost, bestK, least := 0, 0, math.MaxInt
	for c := 0; c <= limit && least > 0; c++ {
		now, shifted, rewritten := d.fronts(c)
		for k := -c / shiftCost; k <= c/shiftCost; k++ {
			x := int(max(rewritten[middle+k]+1, shifted[middle+k-1]+1, shifted[middle+k+1]))
			if c == 0 {
				x = 0
			}
			if x < 0 || x > len(a) || x-k > len(b) {
				now[middle+k] = unreached
				continue
			}
			for x < len(a) && x-k < len(b) && a[x] == b[x-k] {
				x++
			}
			now[middle+k] = int32(x) //nolint:gosec // a file has fewer lines
			// By the longer side, so that where nothing matches, the path makes up the difference in length.
			if left := max(len(a)-x, len(b)-x+k); left < least {
				bestCost, bestK, least = c, k, left
			}
		}
	}
	d.spent += int64(bestCost * bestCost)
	rest = edit{e.end, e.end, e.to, e.to}
	for c, k := bestCost, bestK; c > 0; {
		var move edit
		move, c, k = d.lastMove(c, k)
		move = edit{e.start + move.start, e.start + move.end, e.from + move.from, e.from + move.to}
		// The last moves of a search that stopped short are a guess.
		if moves = append(moves, move); least > 0 && c >= limit*3/4 {
			moves, rest = moves[:0], edit{move.start, e.end, move.from, e.to}
		}
	}
	slices.Reverse(moves)
	return moves, rest
}

// lastMove returns the move that ended on a diagonal at a cost, and the cost and diagonal before it.
func (d *differ) lastMove(c, k int) (move edit, fromCost, fromK int) {
	_, shifted, rewritten := d.fronts(c)
	rewrite, remove, add := int(rewritten[middle+k])+1, int(shifted[middle+k-1])+1, int(shifted[middle+k+1])
	switch x := max(rewrite, remove, add); x {
	case rewrite:
		return edit{x - 1, x, x - k - 1, x - k}, c - rewriteCost, k
	case remove:
		return edit{x - 1, x, x - k, x - k}, c - shiftCost, k - 1
	default:
		return edit{x, x, x - k - 1, x - k}, c - shiftCost, k + 1
	}
}

// fronts returns the front for a cost, and the two that lead to it. A search writes
// all of a front that any search can reach, so they need no clearing in between.
func (d *differ) fronts(c int) (now, shifted, rewritten *front) {
	c += rewriteCost // the first ones stand for costs below zero
	for len(d.reached) <= c {
		f := new(front)
		for i := range f {
			f[i] = unreached
		}
		d.reached = append(d.reached, f)
	}
	return d.reached[c], d.reached[c-shiftCost], d.reached[c-rewriteCost]
}

// cost is what a search pays for edits.
func cost(edits []edit) (sum int) {
	for _, e := range edits {
		removed, added := e.end-e.start, e.to-e.from
		sum += rewriteCost*min(removed, added) + shiftCost*max(removed-added, added-removed)
	}
	return sum
}
