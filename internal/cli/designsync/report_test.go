package designsync

import (
	"fmt"
	"strings"
	"testing"

	"github.com/offprint-dev/offprint/design"
	"github.com/offprint-dev/offprint/internal/cli"
	"github.com/offprint-dev/offprint/internal/cli/term"
)

func TestAWidespreadErrorIsPrintedOnce(t *testing.T) {
	var previews []design.PreviewVerdict
	for i, message := range []string{"common", "rare", "common", "common", "rare", "common"} {
		problem := &design.Problem{Message: message, File: "a.tsx", Line: i + 1}
		previews = append(previews, design.PreviewVerdict{ID: fmt.Sprint("p", i+1), Status: design.Error, Problem: problem})
	}
	var screen strings.Builder
	w := &term.Writer{Raw: &screen}
	report{app: &cli.App{Out: w, Err: w}, Verdict: &design.Verdict{Components: []design.ComponentVerdict{{Previews: previews}}}}.printProblems()
	const want = "a.tsx:1: error: p1 and 3 more: common\na.tsx:2: error: p2: rare\na.tsx:5: error: p5: rare\n"
	if screen.String() != want {
		t.Errorf("printed:\n%swant:\n%s", &screen, want)
	}
}
