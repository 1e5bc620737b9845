package textdiff

import (
	"hash/maphash"
	"slices"
	"sort"
)

// anchor pairs a line of each side.
type anchor struct{ a, b int }

// plenty is the share of the lines, as one in so many, that are enough anchors to look no further.
const plenty = 8

// anchors returns equal lines that a diff can keep, in order. Each starts a run of lines that is on each side once.
// A short run fits between close edits, and a long one identifies a place where every line repeats.
func anchors(a, b []string) (best []anchor) {
	seed := maphash.MakeSeed()
	hashA, hashB := hashLines(seed, a), hashLines(seed, b)
	for run := 1; run <= 64 && len(best)*plenty < min(len(a), len(b)); run *= 2 {
		pairs := uniquePairs(hashA, hashB)
		// Equal hashes are not proof.
		if pairs = slices.DeleteFunc(pairs, func(p anchor) bool { return a[p.a] != b[p.b] }); len(pairs) > len(best) {
			if rising := longestRising(pairs); len(rising) > len(best) {
				best = rising
			}
		}
		hashA, hashB = doubleRuns(hashA, run), doubleRuns(hashB, run)
	}
	return best
}

func hashLines(seed maphash.Seed, lines []string) []uint64 {
	hashes := make([]uint64, len(lines))
	for i, line := range lines {
		hashes[i] = maphash.String(seed, line)
	}
	return hashes
}

// doubleRuns turns the hashes of runs, each at the index of its first line, into those of runs twice as long.
func doubleRuns(hashes []uint64, run int) []uint64 {
	multiplier := uint64(0x9e3779b97f4a7c15)
	for power := 1; power < run; power *= 2 {
		multiplier *= multiplier
	}
	n := max(0, len(hashes)-run)
	for i := range n {
		hashes[i] = hashes[i]*multiplier + hashes[i+run]
	}
	return hashes[:n]
}

// uniquePairs pairs the values that occur once on each side, in the order of b.
func uniquePairs(a, b []uint64) []anchor {
	last := make(map[uint64]int, len(a))
	// Both count at a value's last index in a, and stop at 2.
	inA, inB := make([]uint8, len(a)), make([]uint8, len(a))
	for i, value := range a {
		known := len(last)
		if last[value], inA[i] = i, 1; len(last) == known {
			inA[i] = 2
		}
	}
	pairs := make([]anchor, 0, min(len(last), len(b)))
	for j, value := range b {
		if i, ok := last[value]; ok && inA[i] == 1 {
			inB[i] = min(inB[i]+1, 2)
			pairs = append(pairs, anchor{i, j})
		}
	}
	return slices.DeleteFunc(pairs, func(p anchor) bool { return inB[p.a] > 1 })
}

// longestRising picks the longest subsequence of pairs whose a rises.
func longestRising(pairs []anchor) []anchor {
	tails := make([]int, 0, len(pairs))
	before := make([]int, len(pairs))
	for i, p := range pairs {
		n := len(tails)
		if n > 0 && pairs[tails[n-1]].a > p.a { // only a line that has moved needs the search
			n = sort.Search(n, func(k int) bool { return pairs[tails[k]].a > p.a })
		}
		if n > 0 {
			before[i] = tails[n-1]
		}
		if n == len(tails) {
			tails = append(tails, i)
		}
		tails[n] = i
	}
	out := make([]anchor, len(tails))
	for k, i := len(out)-1, tails[len(tails)-1]; k >= 0; k, i = k-1, before[i] {
		out[k] = pairs[i]
	}
	return out
}
