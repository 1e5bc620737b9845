package textdiff

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// repetitive returns n lines of a few kinds, in one of the orders that programs write.
func repetitive(rng *rand.Rand, order string, n, kinds int) []string {
	out := randomLines(rng, n, kinds)
	for i := range out {
		switch {
		case order == "cycle":
			out[i] = fmt.Sprintln(i % kinds)
		case order == "records" && i%5 != 2:
			out[i] = fmt.Sprintln("field", i%5)
		}
	}
	return out
}

func changed(edits []edit) (n int) {
	for _, e := range edits {
		n += e.end - e.start + e.to - e.from
	}
	return n
}

func TestADiffOfRepeatedLinesIsNoLongerThanItsEdits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		kinds, oneIn := rapid.IntRange(2, 50).Draw(t, "kinds"), rapid.IntRange(8, 40).Draw(t, "oneIn")
		a := repetitive(rng, rapid.SampledFrom([]string{"random", "cycle", "records"}).Draw(t, "order"), 2000, kinds)
		var b []string
		made := 0
		for _, line := range a {
			switch other := a[rng.IntN(len(a))]; rng.IntN(3 * oneIn) {
			case 0:
				made++
			case 1:
				b, made = append(b, other, line), made+1
			case 2:
				b, made = append(b, other), made+2
			default:
				b = append(b, line)
			}
		}
		if rapid.Bool().Draw(t, "a rare line moves far") {
			a, b, made = slices.Insert(a, 0, "rare\n"), append(b, "rare\n"), made+2
		}
		if rapid.Bool().Draw(t, "a long insertion") {
			b, made = slices.Insert(b, len(b)/2, randomLines(rng, 300, 1<<40)...), made+300
		}
		all := edits(a, b)
		if got := changed(all); got > made+made/20 || !slices.Equal(applied(a, b, all), b) {
			t.Fatalf("the diff has %d lines for %d edited, or gives another text", got, made)
		}
	})
}

func TestRewritesOfRepeatedLinesMerge(t *testing.T) {
	for _, order := range []string{"random", "cycle", "records"} {
		for _, kinds := range []int{1, 2, 7, 50} {
			base := repetitive(rand.New(rand.NewPCG(1, 2)), order, 3000, kinds)
			text := func(offsets ...int) []byte {
				out := slices.Clone(base)
				for i := range out {
					if slices.Contains(offsets, i%10) {
						out[i] = fmt.Sprintln("edited", i%10)
					}
				}
				return []byte(strings.Join(out, ""))
			}
			if got, conflicts := Merge(text(), text(2), text(7), "l", "r"); conflicts != 0 || !slices.Equal(got, text(2, 7)) {
				t.Errorf("%d kinds, %s: %d conflicts, or a wrong result", kinds, order, conflicts)
			}
		}
	}
}

func TestARemovalThatBothMadeIsMadeOnce(t *testing.T) {
	got, conflicts := Merge([]byte("a\nb\nx\nx\nx\nx\nc\n"), []byte("A\nb\nx\nx\nx\nc\n"), []byte("a\nb\nx\nx\nx\nc\n"), "l", "r")
	if string(got) != "A\nb\nx\nx\nx\nc\n" || conflicts != 0 {
		t.Errorf("got %q with %d conflicts", got, conflicts)
	}
}
