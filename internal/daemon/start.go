package daemon

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/home"
)

// Command is the argument with which a binary is run to be the background server.
const Command = "__serve"

// maxLog is the size past which the log is set aside at the next start.
const maxLog = 8 * artifact.MiB

// Ensure returns the home's server, of at least the given API level. If there
// is none, or an older one in the background, it starts this binary as one.
func Ensure(ctx context.Context, h home.Home, level int) (*Record, error) {
	if r, err := Find(h); err != nil || r != nil && r.Level >= level {
		return r, err
	}
	if err := h.Create(); err != nil {
		return nil, err
	}
	turn, err := acquire(ctx, h, startLock)
	if err != nil {
		return nil, err
	}
	defer turn.Close()

	switch r, err := Find(h); {
	case err != nil, r != nil && r.Level >= level:
		return r, err
	case r != nil && !r.Background:
		return nil, artifact.Errorf(artifact.CodeFailed,
			"the server at %s is too old for this program (API level %d, not %d), and was started by `serve`, so it is not replaced",
			r.URL, r.Level, level).WithHint("End it with `publisher stop`, then run `publisher serve` from this release.")
	case r != nil:
		if err := stop(ctx, h, r); err != nil {
			return nil, err
		}
	}
	return start(ctx, h)
}

func start(ctx context.Context, h home.Home) (*Record, error) {
	log, err := openLog(h)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	logStart, err := log.Seek(0, io.SeekEnd)
	if err != nil {
		return nil, err
	}
	exited, err := spawn(h, log)
	if err != nil {
		return nil, fmt.Errorf("start the local server: %w", err)
	}

	var r *Record
	err = await(ctx, h, "the server to start", func() (bool, error) {
		// Sampled first, because the child also exits when another server got there before it.
		gone := len(exited) > 0
		if r, err = Find(h); r != nil || err != nil || !gone {
			return r != nil, err
		}
		said, _ := io.ReadAll(io.NewSectionReader(log, logStart, 2048))
		return false, artifact.Errorf(artifact.CodeFailed, "the local server did not start (%v): %s", <-exited, bytes.TrimSpace(said)).
			WithHint("See %s, or run `publisher serve` to watch it start.", h.LogFile())
	})
	return r, err
}

func openLog(h home.Home) (*os.File, error) {
	if info, err := os.Stat(h.LogFile()); err == nil && info.Size() > maxLog {
		_ = os.Rename(h.LogFile(), h.LogFile()+".old") // a long log is no reason not to start
	}
	return os.OpenFile(h.LogFile(), os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
}

// spawn runs this binary as the server, holding nothing of its caller's: no
// pipe that a reader waits on, no working folder, no credential.
func spawn(h home.Home, log *os.File) (exited <-chan *os.ProcessState, err error) {
	binary, err := os.Executable()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(binary, Command)
	cmd.Dir = filepath.VolumeName(string(h)) + string(filepath.Separator)
	cmd.Stdout, cmd.Stderr = log, log
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "OFFPRINT_TOKEN=") || strings.HasPrefix(v, "OFFPRINT_SERVER=")
	})
	cmd.Env = append(cmd.Env, home.Variable+"="+string(h))
	Detach(cmd)
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	done := make(chan *os.ProcessState, 1)
	go func() {
		_ = cmd.Wait() // the state says how it ended
		done <- cmd.ProcessState
	}()
	return done, nil
}
