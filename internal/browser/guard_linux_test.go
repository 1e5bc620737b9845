package browser_test

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/offprint-dev/offprint/internal/browser"
)

const childVariable = "BROWSER_TEST_CHILD"

// users counts the processes whose command line names the folder.
func users(folder string) (n int) {
	lines, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, name := range lines {
		if line, _ := os.ReadFile(name); bytes.Contains(line, []byte(folder)) {
			n++
		}
	}
	return n
}

func TestNothingOutlivesAKilledParent(t *testing.T) {
	if os.Getenv(childVariable) != "" {
		tab, _, err := browser.Start(context.Background())
		if err != nil {
			t.Fatal(err)
		}
		fmt.Println("started")
		t.Fatal(chromedp.Do(tab, chromedp.Evaluate[chromedp.Void]("for (;;);")))
	}
	temp := t.TempDir()
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), childVariable+"=1", "TMPDIR="+temp)
	out, _ := child.StdoutPipe()
	if err := child.Start(); err != nil {
		t.Fatal(err)
	}
	line, _ := bufio.NewReader(out).ReadString('\n')
	running := users(temp)
	_ = child.Process.Kill()
	_ = child.Wait()
	if line != "started\n" || running == 0 {
		t.Fatalf("the child said %q, with %d processes", line, running)
	}
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		left, _ := filepath.Glob(filepath.Join(temp, "offprint-*"))
		if len(left) == 0 && users(temp) == 0 {
			return
		} else if time.Now().After(deadline) {
			t.Fatalf("%d processes and %q are left", users(temp), left)
		}
	}
}
