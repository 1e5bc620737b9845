package cli

import (
	"math"
	"strconv"
	"time"

	"github.com/offprint-dev/offprint/artifact"
)

// Lifetime is how long something lasts, as a flag's value: 90m, 12h, 30d, 2w, or
// the date or moment when it ends. Zero means not given, and so for ever.
type Lifetime time.Duration

const (
	day     = 24 * time.Hour
	maxDays = 100 * 365
)

// Set parses text, as a flag's value.
func (l *Lifetime) Set(text string) error {
	d, ok := parseLifetime(text)
	switch {
	case !ok:
		return artifact.Usagef("give a length of time such as 12h or 30d, or a date such as 2030-01-31")
	case text != "never" && (d <= 0 || d > maxDays*day):
		return artifact.Usagef("it must end in the future, within 100 years")
	}
	*l = Lifetime(d)
	return nil
}

func parseLifetime(text string) (d time.Duration, ok bool) {
	if text == "" || text == "never" {
		return 0, text != ""
	}
	if end, ok := parseDate(text); ok {
		return time.Until(end), true
	}
	last := len(text) - 1
	if days := map[byte]uint64{'d': 1, 'w': 7, 'y': 365}[text[last]]; days != 0 {
		n, err := strconv.ParseUint(text[:last], 10, 32)
		return time.Duration(min(n*days, maxDays+1)) * day, err == nil
	}
	d, err := time.ParseDuration(text)
	return d, err == nil
}

// Seconds rounds up, so that a short lifetime does not become none at all.
func (l *Lifetime) Seconds() int64 { return int64(math.Ceil(time.Duration(*l).Seconds())) }

func (l *Lifetime) String() string {
	if *l == 0 {
		return ""
	}
	return time.Duration(*l).String()
}

// Type names the value in help.
func (*Lifetime) Type() string { return "WHEN" }

// End is when a lifetime that starts now is over: the zero time for never.
func (l *Lifetime) End() time.Time {
	if *l == 0 {
		return time.Time{}
	}
	return time.Now().Add(time.Duration(*l))
}
