package testbin

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"testing"
	"time"
)

// Process is a command that keeps running, such as serve or watch.
type Process struct {
	t      testing.TB
	cmd    *exec.Cmd
	stdout *bufio.Reader
	stderr bytes.Buffer
}

// Start runs the command with --json in the background. It is killed when the test ends.
func (h *Home) Start(args ...string) *Process {
	h.t.Helper()
	p := &Process{t: h.t, cmd: h.Command(h.program, append([]string{"--json"}, args...)...)}
	p.cmd.Stderr = &p.stderr
	stdout, err := p.cmd.StdoutPipe()
	if err == nil {
		err = p.cmd.Start()
	}
	if err != nil {
		h.t.Fatal(err)
	}
	p.stdout = bufio.NewReader(stdout)
	h.t.Cleanup(func() { p.End(os.Kill) })
	return p
}

// Serve starts `publisher serve`, and returns once it accepts requests.
func (h *Home) Serve(args ...string) (p *Process, url string) {
	h.t.Helper()
	p = h.Start(append([]string{"serve"}, args...)...)
	var ready struct{ URL string }
	p.Next(&ready)
	return p, ready.URL
}

// PID is the process's id.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Next decodes the next line of output into v.
func (p *Process) Next(v any) {
	p.t.Helper()
	line, err := p.stdout.ReadBytes('\n')
	if err == nil {
		err = json.Unmarshal(line, v)
	}
	if err != nil {
		p.t.Fatalf("%q: %v in %q; it ended with %+v", p.cmd.Args[1:], err, line, p.End(os.Kill))
	}
}

// End sends a signal, and waits.
func (p *Process) End(signal os.Signal) Result {
	_ = p.cmd.Process.Signal(signal) // it may have ended already
	return p.Wait()
}

// Wait returns when the process has ended, with the output that Next has not read.
func (p *Process) Wait() Result {
	rest, _ := io.ReadAll(p.stdout)
	_ = p.cmd.Wait() // the exit code says how it ended
	return Result{string(rest), p.stderr.String(), p.cmd.ProcessState.ExitCode()}
}

// Eventually waits for something that another process will bring about.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}
