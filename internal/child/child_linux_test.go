package child

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/testbin"
)

func TestSplitExpandsNothing(t *testing.T) {
	words, err := Command(`echo "a b" '$HOME' ; *`)
	if want := []string{"echo", "a b", "$HOME", ";", "*"}; err != nil || !slices.Equal(words, want) {
		t.Errorf("got %q, %v", words, err)
	}
	for _, line := range []string{"", " ", `echo "a`, "./no-such-program"} {
		if _, err := Command(line); !artifact.Is(err, artifact.CodeUsage) {
			t.Errorf("%q: %v", line, err)
		}
	}
}

func TestOutputLeavesNoProcess(t *testing.T) {
	t.Setenv("OFFPRINT_TOKEN", "secret")
	for _, c := range []struct {
		script, want string
		code         artifact.Code
		timeout      time.Duration
	}{
		{`cat; echo "[$OFFPRINT_TOKEN]$EXTRA"`, "in[]x\n", "", time.Minute},
		{`echo sorry >&2; exit 3`, `exit status 3, saying "sorry"`, artifact.CodeFailed, time.Minute},
		{`yes`, "more than 100 bytes", artifact.CodeLimit, time.Minute},
		{`wait`, "did not end", artifact.CodeTimeout, time.Second},
	} {
		file := filepath.Join(t.TempDir(), "pid")
		out, err := Output(t.Context(), Job{
			Words: []string{"sh", "-c", `sleep 600 >/dev/null 2>&1 & printf %s $! >"$0"; ` + c.script, file},
			Env:   []string{"EXTRA=x"}, Input: []byte("in"), Timeout: c.timeout, MaxOutput: 100,
		})
		if c.code == "" && (err != nil || string(out) != c.want) || c.code != "" && (!artifact.Is(err, c.code) || !strings.Contains(err.Error(), c.want)) {
			t.Errorf("%s: %q, %v", c.script, out, err)
		}
		if pid, _ := os.ReadFile(file); len(pid) > 0 { // a slow machine may reach the time-out first
			testbin.Eventually(t, "the grandchild is gone", func() bool {
				line, _ := os.ReadFile(fmt.Sprintf("/proc/%s/cmdline", pid))
				return len(line) == 0
			})
		}
	}
}
