package cli

import (
	"strings"
	"testing"
	"time"
)

// Some flags refuse less than a day, so the example must be one that they take.
func TestAPeriodsExampleWorks(t *testing.T) {
	var p Period
	err := p.Set("90")
	if err == nil {
		t.Fatal("a number with no unit was taken")
	}
	_, example, _ := strings.Cut(err.Error(), "such as ")
	if err := p.Set(example); err != nil || time.Duration(p) < day {
		t.Errorf("the example %q gives %v, %v", example, time.Duration(p), err)
	}
}
