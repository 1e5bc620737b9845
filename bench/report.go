package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

// row is one measurement and its target.
type row struct {
	name, measured, floor, ratio, target string
	met                                  bool
}

// timeRow is met if the median time is at most limit times the floor's.
func timeRow(name string, times, floors []time.Duration, limit float64) row {
	ours, floor := milliseconds(median(times)), milliseconds(median(floors))
	return row{
		name: name, measured: fmt.Sprintf("%.1f ms", ours), floor: fmt.Sprintf("%.1f ms", floor),
		ratio: fmt.Sprintf("%.2fx", ours/floor), target: fmt.Sprintf("at most %gx", limit), met: ours/floor <= limit,
	}
}

// rateRow is met if the median rate is at least limit times the floor's.
func rateRow(name string, rates, floors []float64, limit float64) row {
	ours, floor := median(rates), median(floors)
	return row{
		name: name, measured: fmt.Sprintf("%.0f req/s", ours), floor: fmt.Sprintf("%.0f req/s", floor),
		ratio: fmt.Sprintf("%.2fx", ours/floor), target: fmt.Sprintf("at least %gx", limit), met: ours/floor >= limit,
	}
}

// speedRow is met if the peer's median time is at least limit times ours.
func speedRow(name string, times, peers []time.Duration, limit float64) row {
	ours, peer := median(times).Seconds(), median(peers).Seconds()
	return row{
		name: name, measured: fmt.Sprintf("%.2f s", ours), floor: fmt.Sprintf("%.2f s", peer),
		ratio: fmt.Sprintf("%.1fx as fast", peer/ours), target: fmt.Sprintf("at least %gx", limit), met: peer/ours >= limit,
	}
}

// limitRow has no floor: it is met if the value is under limit.
func limitRow(name string, value, limit float64, unit string) row {
	return row{name: name, measured: fmt.Sprintf("%.1f %s", value, unit), target: fmt.Sprintf("under %g %s", limit, unit), met: value < limit}
}

func table(rows []row) string {
	var b strings.Builder
	b.WriteString("| Measure | Offprint | Floor | Ratio | Target | Met |\n|---|--:|--:|--:|---|---|\n")
	for _, r := range rows {
		met := "**no**"
		if r.target == "" {
			met = ""
		} else if r.met {
			met = "yes"
		}
		fmt.Fprintf(&b, "| %s | %s | %s | %s | %s | %s |\n", r.name, r.measured, r.floor, r.ratio, r.target, met)
	}
	return b.String()
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

func median[T cmp.Ordered](samples []T) T { return percentile(samples, 50) }

// percentile is the least sample that p percent of them do not exceed.
func percentile[T cmp.Ordered](samples []T, p int) T {
	rank := int(math.Ceil(float64(p*len(samples)) / 100))
	return slices.Sorted(slices.Values(samples))[rank-1]
}

// inTurn runs both, with the other one first in every second round, so that neither gains from its place.
func inTurn(round int, a, b func() error) error {
	if round%2 == 1 {
		a, b = b, a
	}
	if err := a(); err != nil {
		return err
	}
	return b()
}

// eachInTurn is inTurn for the same work on two things.
func eachInTurn[T any](round int, pair [2]T, fn func(int, T) error) error {
	return inTurn(round, func() error { return fn(0, pair[0]) }, func() error { return fn(1, pair[1]) })
}

// inOrder gathers the rows of each measure, until one fails.
func inOrder(ctx context.Context, measures ...func(context.Context) ([]row, error)) (rows []row, err error) {
	for _, measure := range measures {
		measured, err := measure(ctx)
		if rows = append(rows, measured...); err != nil {
			return rows, err
		}
	}
	return rows, nil
}

// labelled says before each row's name what it was measured on.
func labelled(label string, rows []row) []row {
	for i := range rows {
		rows[i].name = label + ": " + rows[i].name
	}
	return rows
}
