package cli

import (
	"time"

	"github.com/offprint-dev/offprint/artifact"
)

// Moment is a time as a flag's value: a date, a moment, or how long ago, such as 90m or 7d.
type Moment time.Time

// Set parses text, as a flag's value.
func (m *Moment) Set(text string) error {
	t, ok := parseDate(text)
	if !ok {
		ago, ok := parseLifetime(text)
		if !ok || ago <= 0 {
			return artifact.Usagef("give a length of time such as 12h or 30d, or a date such as 2030-01-31")
		}
		t = time.Now().Add(-ago)
	}
	*m = Moment(t)
	return nil
}

func parseDate(text string) (time.Time, bool) {
	for _, layout := range []string{time.RFC3339, time.DateOnly} {
		if t, err := time.ParseInLocation(layout, text, time.Local); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}

func (m *Moment) String() string {
	if time.Time(*m).IsZero() {
		return ""
	}
	return time.Time(*m).Format(time.RFC3339)
}

// Type names the value in help.
func (*Moment) Type() string { return "WHEN" }
