package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
)

// offprint is a running `publisher serve` with its default settings, in a home of its own.
type offprint struct {
	lab        *lab
	env        []string
	pid        int
	url, token string
}

func (l *lab) startOffprint(ctx context.Context) (*offprint, error) {
	// The user's own settings could point at a real server.
	env := slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "OFFPRINT_") })
	o := &offprint{lab: l, env: append(env, "OFFPRINT_HOME="+filepath.Join(l.dir, "home"))}
	serve := o.command(ctx, l.dir, "serve", "--listen", "127.0.0.1:0")
	stdout, err := serve.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := l.background(serve); err != nil {
		return nil, err
	}
	var answer struct{ URL, Token string }
	if err := json.NewDecoder(stdout).Decode(&answer); err != nil {
		return nil, fmt.Errorf("the server did not start: %w", err)
	}
	out, err := output(o.command(ctx, l.dir, "token", "create"))
	if err == nil {
		err = json.Unmarshal(out, &answer)
	}
	o.pid, o.url, o.token = serve.Process.Pid, answer.URL, answer.Token
	return o, err
}

func (o *offprint) command(ctx context.Context, dir string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, o.lab.publisher, append(args, "--json")...)
	cmd.Dir, cmd.Env = dir, o.env
	return cmd
}

// publish times the whole process, from its start to its exit.
func (o *offprint) publish(ctx context.Context, s *site, want api.Outcome) (p api.Published, took time.Duration, err error) {
	cmd := o.command(ctx, s.dir, "publish", ".")
	start := time.Now()
	out, err := output(cmd)
	took = time.Since(start)
	if err == nil {
		err = json.Unmarshal(out, &p)
	}
	if err == nil && (p.Status != want || p.Files != len(s.digests)) {
		err = fmt.Errorf("the publish was %s with %d files, not %s with %d", p.Status, p.Files, want, len(s.digests))
	}
	return p, took, err
}

// verify pulls a version, and checks that every file arrived.
func (o *offprint) verify(ctx context.Context, p api.Published, digests map[string]artifact.Digest) error {
	dir, err := os.MkdirTemp(o.lab.dir, "pulled")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if _, err := output(o.command(ctx, dir, "pull", p.ID, ".", "--version", strconv.Itoa(p.Version))); err != nil {
		return err
	}
	return holds(dir, digests)
}

// The fields of /proc/PID/status for resident memory.
const (
	residentNow  = "VmRSS:"
	residentPeak = "VmHWM:"
)

// memory returns the server's resident memory in bytes.
func (o *offprint) memory(field string) (float64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", o.pid))
	if err != nil {
		return 0, err
	}
	kib, err := numberAfter(string(status), field)
	return kib * 1024, err
}

func numberAfter(text, label string) (n float64, err error) {
	_, rest, _ := strings.Cut(text, label)
	if _, err := fmt.Sscan(rest, &n); err != nil {
		return 0, fmt.Errorf("no number after %q in:\n%s", label, text)
	}
	return n, nil
}
