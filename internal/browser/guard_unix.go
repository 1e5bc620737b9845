//go:build unix

package browser

import (
	"io"
	"os"
	"os/exec"
	"syscall"
)

// guardScript waits for its input to close, which happens however its parent
// ends. It ends its process group, which the browser has joined, with a signal
// that only the shell ignores, removes the profile, and kills whatever is left.
const guardScript = `trap '' HUP INT TERM ALRM; read _; kill -s ALRM 0; rm -rf -- "$1" || { sleep 1; rm -rf -- "$1"; }; kill -s KILL 0`

// guard is a shell that outlives this process just long enough to clear up after the browser.
type guard struct {
	shell *exec.Cmd
	input io.Closer
}

func startGuard(profile string) (*guard, error) {
	shell := exec.Command("/bin/sh", "-c", guardScript, "sh", profile)
	shell.Env = []string{"PATH=/usr/bin:/bin:" + os.Getenv("PATH")}
	shell.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	input, err := shell.StdinPipe()
	if err != nil {
		return nil, err
	}
	return &guard{shell, input}, shell.Start()
}

// adopt puts the browser in the guard's care, with any script that wraps it.
func (g *guard) adopt(browser *exec.Cmd) {
	browser.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: g.shell.Process.Pid}
	browser.Cancel = g.input.Close
}

// finish returns once the browser and its profile are gone.
func (g *guard) finish() {
	_ = g.input.Close()
	_ = g.shell.Wait() // it ends by killing itself
}
