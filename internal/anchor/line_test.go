package anchor

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
)

func TestALineIsFollowedWithoutItsText(t *testing.T) {
	parse := func(src string) *Page {
		p, err := Parse(artifact.TypeText, "a.txt", []byte(src))
		if err != nil {
			t.Fatal(err)
		}
		return p
	}
	first := parse("same\none\n\nsame\ntwo\n")
	if first.AtLine(3) != (api.SourceLine{}) || first.AtLine(9) != (api.SourceLine{}) {
		t.Error("a blank or missing line was described")
	}
	for src, want := range map[string]int{
		"same\none\n\nsame\ntwo\n":              4,
		"\r\n\r\n\r\nsame\r\none\r\n  same\r\n": 6,
		"one\nedited\ntwo\n":                    2,
		"one\ntwo\n":                            0,
	} {
		if got := parse(src).FindLine(first.AtLine(4)); got != want {
			t.Errorf("in %q: line %d, want %d", src, got, want)
		}
	}
}

// randomPage has lines of a few kinds, some blank.
func randomPage(t testing.TB, rng *rand.Rand, lines, kinds int) *Page {
	t.Helper()
	var src []byte
	for range lines {
		if rng.IntN(5) > 0 {
			src = fmt.Append(src, rng.IntN(kinds))
		}
		src = append(src, '\n')
	}
	p, err := Parse(artifact.TypeText, "a.txt", src)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestFindLineAgreesWithAScan(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		kinds := 1 + rng.IntN(30)
		old, page := randomPage(t, rng, 40, kinds), randomPage(t, rng, rng.IntN(60), kinds)
		for _, marked := range old.lines() {
			want, line, best := old.AtLine(marked.line), 0, 1000
			for i := range page.lines() {
				l := describeLine(page.lines(), i)
				score := 500 - max(l.Number-want.Number, want.Number-l.Number)
				for j, same := range []bool{l.Mark == want.Mark, l.Before == want.Before, l.After == want.After} {
					if same {
						score += []int{1500, 500, 500}[j]
					}
				}
				if score > best {
					line, best = l.Number, score
				}
			}
			if got := page.FindLine(want); got != line {
				t.Fatalf("line %d is found at %d, not %d", want.Number, got, line)
			}
		}
	}
}

func BenchmarkFindLines(b *testing.B) {
	for _, kinds := range []int{3, 1 << 30} {
		b.Run(fmt.Sprint(kinds, " kinds"), func(b *testing.B) {
			rng := rand.New(rand.NewPCG(1, 2))
			old := randomPage(b, rng, 100_000, kinds)
			for b.Loop() {
				page := randomPage(b, rng, 100_000, kinds)
				for _, l := range old.lines()[:5000] {
					page.FindLine(old.AtLine(l.line))
				}
			}
		})
	}
}
