package term

import (
	"fmt"
	"time"
)

// Count writes a number with its noun: "1 file", "2 files".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Time writes a moment: roughly for a person, exactly for a pipe.
func (w *Writer) Time(t time.Time) string {
	const day = 24 * time.Hour
	switch ago := time.Since(t); {
	case !w.IsTerminal:
		return t.UTC().Format(time.RFC3339)
	case ago < time.Minute:
		return "just now"
	case ago < time.Hour:
		return Count(int(ago/time.Minute), "minute") + " ago"
	case ago < day:
		return Count(int(ago/time.Hour), "hour") + " ago"
	case ago < 30*day:
		return Count(int(ago/day), "day") + " ago"
	}
	return t.Local().Format(time.DateOnly)
}
