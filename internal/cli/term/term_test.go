package term

import (
	"strings"
	"testing"
	"time"
)

func TestLinefEscapesItsArguments(t *testing.T) {
	var out strings.Builder
	w := &Writer{Raw: &out, Colour: true}
	w.Linef("%s %d %s", "a\x1b[2J\n\u009b\xff\u202e é👩‍🔬", 3, Red.Of("b\r"))
	if want := `a\x1b[2J\n\u009b\xff\u202e é👩‍🔬 3 ` + "\x1b[31m" + `b\r` + "\x1b[0m\n"; out.String() != want {
		t.Errorf("got %q, want %q", &out, want)
	}
}

func TestTable(t *testing.T) {
	table := &Table{Header: []string{"ID", "TITLE", "N"}, Flexible: "TITLE"}
	table.Add("1", "報告", "x")
	table.Add("22", "a\ttitle that is far too long", "y")
	for want, w := range map[string]Writer{
		"1\t報告\tx\n22\ta\\ttitle that is far too long\ty\n":                             {},
		"ID  TITLE              N\n1   報告               x\n22  a\\ttitle that is…  y\n": {IsTerminal: true, Width: 24},
	} {
		var out strings.Builder
		w.Raw = &out
		if w.Table(table); out.String() != want {
			t.Errorf("got\n%s\nwant\n%s", &out, want)
		}
	}
}

func TestProgressIsForLongJobsOnATerminal(t *testing.T) {
	for _, c := range []struct {
		terminal bool
		wait     time.Duration
		shown    bool
	}{{true, -time.Second, true}, {true, time.Hour, false}, {false, -time.Second, false}} {
		var out strings.Builder
		p := (&Writer{Raw: &out, IsTerminal: c.terminal}).Progress("Uploading")
		p.next = time.Now().Add(c.wait)
		p.Update(1<<20, 4<<20)
		p.Close()
		shown := strings.Contains(out.String(), "25%  1 MiB of 4 MiB") && strings.HasSuffix(out.String(), " \r")
		if shown != c.shown || !shown && out.Len() > 0 {
			t.Errorf("%+v: %q", c, &out)
		}
	}
}
