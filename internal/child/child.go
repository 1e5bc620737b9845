// Package child runs other people's programs, so that they get none of
// Offprint's credentials and leave no process behind.
package child

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/offprint-dev/offprint/artifact"
)

// Environ is env without Offprint's variables.
func Environ(env []string) []string {
	return slices.DeleteFunc(env, func(v string) bool { return strings.HasPrefix(strings.ToUpper(v), "OFFPRINT_") })
}

// Job is one run of a program.
type Job struct {
	Words []string
	// Dir is where it runs; "" is this process's folder.
	Dir string
	// Env is added to this process's environment, less Offprint's variables.
	Env       []string
	Input     []byte
	Timeout   time.Duration
	MaxOutput int
}

// Output runs the job, and returns its standard output. The error says if it did not exit 0 within its limits.
func Output(ctx context.Context, job Job) ([]byte, error) {
	guard, err := NewGuard("")
	if err != nil {
		return nil, err
	}
	defer guard.Finish()
	return job.output(ctx, func(cmd *exec.Cmd) error {
		guard.Adopt(cmd)
		return cmd.Run()
	})
}

func (job Job) output(ctx context.Context, run func(*exec.Cmd) error) ([]byte, error) {
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	ctx, cancel := context.WithTimeoutCause(ctx, job.Timeout, artifact.Errorf(artifact.CodeTimeout, "the command did not end within %s", job.Timeout))
	defer cancel()

	stdout, stderr := &bounded{limit: job.MaxOutput, abort: abort}, &tail{}
	cmd := exec.CommandContext(ctx, job.Words[0], job.Words[1:]...)
	cmd.Dir = job.Dir
	cmd.Env = append(Environ(cmd.Environ()), job.Env...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(job.Input), stdout, stderr
	cmd.WaitDelay = time.Second // a grandchild may keep the pipes open
	switch err := run(cmd); {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return stdout.kept, artifact.Errorf(artifact.CodeFailed, "the command failed: %w%s", err, stderr)
	}
	return stdout.kept, nil
}

// bounded ends the run once there is too much.
type bounded struct {
	kept  []byte
	limit int
	abort context.CancelCauseFunc
}

func (b *bounded) Write(p []byte) (int, error) {
	if len(b.kept)+len(p) > b.limit {
		b.abort(artifact.Errorf(artifact.CodeLimit, "the command wrote more than %d bytes", b.limit))
	} else {
		b.kept = append(b.kept, p...)
	}
	return len(p), nil
}

// tail keeps the end of a stream, where a program says why it failed.
type tail struct{ kept []byte }

const tailSize = 500

func (t *tail) Write(p []byte) (int, error) {
	t.kept = append(t.kept, p...)
	t.kept = t.kept[max(0, len(t.kept)-tailSize):]
	return len(p), nil
}

func (t *tail) String() string {
	if text := bytes.TrimSpace(t.kept); len(text) > 0 {
		return fmt.Sprintf(", saying %q", text)
	}
	return ""
}
