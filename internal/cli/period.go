package cli

import (
	"time"

	"github.com/offprint-dev/offprint/artifact"
)

// Period is a length of time as a flag's value: 90m, 12h, 30d or 2w.
type Period time.Duration

// Set parses text, as a flag's value.
func (p *Period) Set(text string) error {
	_, isDate := parseDate(text)
	d, ok := parseLifetime(text)
	if !ok || isDate {
		return artifact.Usagef("give a number and a unit (s, m, h, d, w or y), such as 30d")
	}
	*p = Period(d)
	return nil
}

func (p *Period) String() string { return (*Lifetime)(p).String() }

// Type names the value in help.
func (*Period) Type() string { return "TIME" }
