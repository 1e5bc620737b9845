package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// lab is what the suites work with.
type lab struct {
	options
	root  string
	sites *siteMaker

	// dir and children belong to the suite that is running.
	dir      string
	children []*exec.Cmd
}

func newLab(ctx context.Context, o options) (*lab, error) {
	sites, err := newSiteMaker(ctx, rand.New(rand.NewPCG(o.seed, 0)))
	if err != nil {
		return nil, err
	}
	l := &lab{options: o, sites: sites}
	if o.scratch, err = filepath.Abs(o.scratch); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(o.scratch, 0o700); err != nil {
		return nil, err
	}
	if l.root, err = os.MkdirTemp(o.scratch, "offprint-bench-"); err != nil {
		return nil, err
	}
	if o.publisher != "" {
		l.publisher, err = filepath.Abs(o.publisher)
	} else {
		log.Print("Building the commands")
		l.publisher = filepath.Join(l.root, "publisher")
		build := exec.CommandContext(ctx, "go", "build", "-o", l.root, "github.com/offprint-dev/offprint/cmd/...")
		// As in a release. Go would otherwise link the C library, if it finds a C compiler.
		build.Env = append(os.Environ(), "CGO_ENABLED=0")
		_, err = output(build)
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(l.root))
	}
	return l, nil
}

// measure runs a suite, then stops what it started and removes what it wrote.
func (l *lab) measure(ctx context.Context, s suite) ([]row, error) {
	var lacking []error
	for _, need := range s.needs {
		lacking = append(lacking, need())
	}
	if err := errors.Join(lacking...); err != nil {
		return nil, err
	}
	var err error
	if l.dir, err = os.MkdirTemp(l.root, s.name); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, l.timeout)
	defer func() {
		cancel()
		l.reap()
		_ = os.RemoveAll(l.dir)
	}()
	return s.run(ctx, l)
}

// reap waits for the servers of a suite whose context has ended.
func (l *lab) reap() {
	for _, child := range l.children {
		_ = child.Wait() // it was told to stop, so its status says nothing
	}
	l.children = nil
}

// background starts a server, made with the suite's context, that runs until the suite ends.
func (l *lab) background(cmd *exec.Cmd) error {
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 10 * time.Second
	if cmd.Stderr == nil {
		cmd.Stderr = os.Stderr
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	l.children = append(l.children, cmd)
	return nil
}

// output runs a command, and puts its complaints in the error.
func output(cmd *exec.Cmd) ([]byte, error) {
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%s: %w: %s", filepath.Base(cmd.Path), err, strings.TrimSpace(string(exit.Stderr)))
	}
	return out, err
}

// need says what a suite lacks on this machine, or returns nil.
type need func() error

func program(name string) need {
	return func() error {
		if _, err := exec.LookPath(find(name)); err != nil {
			return fmt.Errorf("%s is not installed (on Debian: apt-get install %[1]s)", name)
		}
		return nil
	}
}

// find also looks where Debian keeps servers, which is not on an ordinary user's PATH.
func find(name string) string {
	if path, err := exec.LookPath(name); err == nil {
		return path
	}
	return "/usr/sbin/" + name
}

func procFS() error {
	if _, err := os.Stat("/proc/self/status"); err != nil {
		return errors.New("it reads the server's memory from /proc, which takes Linux")
	}
	return nil
}
