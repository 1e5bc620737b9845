package textdiff

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// TestMain seeds the property tests; -rapid.seed picks another seed.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

func TestUnified(t *testing.T) {
	for _, c := range []struct{ from, to, want string }{
		{"a\n", "a\n", ""},
		{"", "a\n", "@@ -0,0 +1 @@\n+a\n"},
		{"a\nb", "a\nb\n", "@@ -1,2 +1,2 @@\n a\n-b\n\\ No newline at end of file\n+b\n"},
		{"1\n2\n3\n4\n5\n6\n7\n8\n9\n", "x\n2\n3\n4\n5\n6\n7\n8\n", "@@ -1,4 +1,4 @@\n-1\n+x\n 2\n 3\n 4\n@@ -6,4 +6,3 @@\n 6\n 7\n 8\n-9\n"},
		{"\xff\xfea\x00\n\x00", "b\n", "@@ -1 +1 @@\n-a\n+b\n"},
	} {
		if got := strings.TrimPrefix(Unified("a", "b", []byte(c.from), []byte(c.to)), "--- a\n+++ b\n"); got != c.want {
			t.Errorf("%q to %q:\n%s\nwant\n%s", c.from, c.to, got, c.want)
		}
	}
}

func TestMerge(t *testing.T) {
	utf16 := func(s string) string { return string(encode(s, markUTF16LE)) }
	for name, c := range map[string]struct {
		base, local, remote, want string
		conflicts                 int
	}{
		"apart":             {"a\nb\nc\n", "A\nb\nc\n", "a\nb\nC\n", "A\nb\nC\n", 0},
		"neighbours":        {"a\nb\n", "A\nb\n", "a\nB\n", "A\nB\n", 0},
		"the same edit":     {"a\nb\nc\n", "A\nb\nc\n", "A\nb\nC\n", "A\nb\nC\n", 0},
		"overlap":           {"a\nb\n", "x\nb\n", "y\nb\n", "<<<<<<< l\nx\n=======\ny\n>>>>>>> r\nb\n", 1},
		"both append":       {"a\n", "a\nx\n", "a\ny\n", "a\n<<<<<<< l\nx\n=======\ny\n>>>>>>> r\n", 1},
		"delete and edit":   {"a\nb\n", "a\n", "a\nB\n", "a\n<<<<<<< l\n=======\nB\n>>>>>>> r\n", 1},
		"no base":           {"", "a\nx\n", "a\ny\n", "a\n<<<<<<< l\nx\n=======\ny\n>>>>>>> r\n", 1},
		"no final newline":  {"a\nb\nc", "A\nb\nc", "a\nb\nc\nd", "A\nb\nc\nd", 0},
		"open and overlaps": {"a", "x", "y", "<<<<<<< l\nx\n=======\ny\n>>>>>>> r\n", 1},
		"saved as CRLF":     {"a\nb\nc\n", "A\r\nb\r\nc\r\n", "a\nb\nC\n", "A\r\nb\r\nC\r\n", 0},
		"CRLF markers":      {"a\r\n", "x\r\n", "y\r\n", "<<<<<<< l\r\nx\r\n=======\r\ny\r\n>>>>>>> r\r\n", 1},
		"saved with a mark": {"a\nb\nc\n", markUTF8 + "a\nb\nC\n", "A\nb\nc\n", markUTF8 + "A\nb\nC\n", 0},
		"UTF-16":            {utf16("é\nb\nc\n"), utf16("É\nb\nc\n"), utf16("é\nb\nC\n"), utf16("É\nb\nC\n"), 0},
		"Latin-1":           {"\xe9\nb\nc\n", "\xc9\nb\nc\n", "\xe9\nb\nC\n", "\xc9\nb\nC\n", 0},
	} {
		got, conflicts := Merge([]byte(c.base), []byte(c.local), []byte(c.remote), "l", "r")
		if string(got) != c.want || conflicts != c.conflicts || HasMarkers(got, "l", "r") != (conflicts > 0) {
			t.Errorf("%s: got %q with %d conflicts, want %q with %d", name, got, conflicts, c.want, c.conflicts)
		}
	}
}

func TestIsText(t *testing.T) {
	for data, want := range map[string]bool{"": true, "caf\xe9": true, "\xff\xfea\x00": true, "a\x00b": false, "\xff\xfea": false} {
		if IsText([]byte(data)) != want {
			t.Errorf("IsText(%q) is not %v", data, want)
		}
	}
}

func randomLines(rng *rand.Rand, n, kinds int) []string {
	out := make([]string, n)
	for i := range out {
		out[i] = fmt.Sprintln(rng.IntN(kinds))
	}
	return out
}

// mutate deletes some lines, and inserts others that are each unique and start with tag.
func mutate(rng *rand.Rand, base []string, tag string, oneIn int) (out []string) {
	for i, line := range base {
		if rng.IntN(oneIn) == 0 {
			out = append(out, fmt.Sprintln(tag, i))
		}
		if rng.IntN(oneIn) != 0 {
			out = append(out, line)
		}
	}
	return out
}

func applied(a, b []string, edits []edit) (out []string) {
	at := 0
	for _, e := range edits {
		out, at = append(append(out, a[at:e.start]...), b[e.from:e.to]...), e.end
	}
	return append(out, a[at:]...)
}

func TestEditsRebuildTheText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		kinds := rapid.SampledFrom([]int{2, 10, 1000}).Draw(t, "kinds")
		a, b := randomLines(rng, rng.IntN(600), kinds), randomLines(rng, rng.IntN(600), kinds)
		if !slices.Equal(applied(a, b, edits(a, b)), b) {
			t.Fatal("the edits give another text")
		}
	})
}

func TestMergeLaws(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		base := randomLines(rng, rng.IntN(200), rapid.SampledFrom([]int{3, 1 << 30}).Draw(t, "kinds"))
		oneIn := rapid.IntRange(2, 60).Draw(t, "oneIn")
		local, remote := mutate(rng, base, "local", oneIn), mutate(rng, base, "remote", oneIn)
		merge := func(b, l, r []string) ([]string, int) {
			out, n := Merge([]byte(strings.Join(b, "")), []byte(strings.Join(l, "")), []byte(strings.Join(r, "")), "l", "r")
			return lines(string(out)), n
		}
		merged, conflicts := merge(base, local, remote)
		for _, line := range slices.Concat(local, remote) {
			if strings.Contains(line, " ") && !slices.Contains(merged, line) {
				t.Fatalf("lost %q", line)
			}
		}
		if swapped, n := merge(base, remote, local); n != conflicts || n == 0 && !slices.Equal(swapped, merged) {
			t.Fatal("the result depends on which side is local")
		}
		var m merger // past Merge's short cuts
		if m.run(base, local, base); m.out.String() != strings.Join(local, "") {
			t.Fatal("an unchanged side changed the other")
		}
	})
}

func TestManyEditsOfALargeFileStayApart(t *testing.T) {
	for _, kinds := range []int{5, 1 << 40} {
		base := randomLines(rand.New(rand.NewPCG(1, 2)), 60_000, kinds)
		local, remote, want := slices.Clone(base), slices.Clone(base), slices.Clone(base)
		for i := 0; i < len(base); i += 100 {
			local[i], want[i], remote[i+50], want[i+50] = "l\n", "l\n", "r\n", "r\n"
		}
		join := func(l []string) []byte { return []byte(strings.Join(l, "")) }
		if got, conflicts := Merge(join(base), join(local), join(remote), "l", "r"); conflicts != 0 || !slices.Equal(got, join(want)) {
			t.Errorf("%d kinds of line: %d conflicts, or a wrong result", kinds, conflicts)
		}
	}
}

func TestOneStrayLineEndingOverlapsNothing(t *testing.T) {
	base, appended, edited := []byte("a\r\nb\r\nc\r\n"), []byte("a\r\nb\r\nc\r\nd\n"), []byte("A\r\nb\r\nc\r\n")
	for _, sides := range [][2][]byte{{appended, edited}, {edited, appended}} {
		if got, conflicts := Merge(base, sides[0], sides[1], "l", "r"); string(got) != "A\r\nb\r\nc\r\nd\n" || conflicts != 0 {
			t.Errorf("got %q with %d conflicts", got, conflicts)
		}
	}
}
