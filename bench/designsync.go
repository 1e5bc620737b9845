package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"github.com/offprint-dev/offprint/design"
	"github.com/offprint-dev/offprint/design/config"
	"github.com/offprint-dev/offprint/internal/proctree"
)

// memoryInterval is how often memory is sampled, in a run that is not timed.
const memoryInterval = 25 * time.Millisecond

// cold syncs with no cache, and under a name that no project belongs to, so that everything is uploaded.
func (b *designBench) cold(ctx context.Context, dir string, sample func(pid int), then func(dir string) error) (s *synced, err error) {
	b.colds++
	moved := dir + "-" + strconv.Itoa(b.colds)
	if err := errors.Join(os.RemoveAll(config.CacheDir(dir)), os.Rename(dir, moved)); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.Rename(moved, dir)) }()
	if s, err = b.sync(ctx, moved, sample, "--skip-broken"); err != nil {
		return nil, err
	}
	if s.Version != 1 || s.captured() < len(s.pixels()) {
		return nil, fmt.Errorf("a cold sync made version %d, and captured %d of %d stories", s.Version, s.captured(), len(s.pixels()))
	}
	if then != nil {
		err = then(moved)
	}
	return s, err
}

// synced is a verdict, with the time from the process's start to its exit.
type synced struct {
	design.Verdict
	took time.Duration
}

// sync calls sample, if it is set, again and again while the command runs.
func (b *designBench) sync(ctx context.Context, dir string, sample func(pid int), flags ...string) (*synced, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, filepath.Join(filepath.Dir(b.lab.publisher), "designsync"), append([]string{"sync", "--json"}, flags...)...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = dir, b.env, &stdout, &stderr
	start := time.Now()
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	for sample != nil && len(ended) == 0 {
		sample(cmd.Process.Pid)
		time.Sleep(memoryInterval)
	}
	if err := <-ended; err != nil {
		return nil, fmt.Errorf("designsync: %w: %s", err, &stderr)
	}
	s := &synced{took: time.Since(start)}
	return s, json.Unmarshal(stdout.Bytes(), &s.Verdict)
}

func (s *synced) captured() (n int) {
	for _, c := range s.Components {
		for _, p := range c.Previews {
			if p.Captured {
				n++
			}
		}
	}
	return n
}

// pixels has the digest of each story that rendered.
func (s *synced) pixels() map[string]string {
	all := map[string]string{}
	for _, c := range s.Components {
		for _, p := range c.Previews {
			if p.Status == design.OK {
				all[p.ID] = p.SHA256
			}
		}
	}
	return all
}

// treeMemory is the memory of a process and all below it, in bytes. A page that
// several share, as a browser's processes do, is split among them.
func treeMemory(root int) (total float64) {
	for _, pid := range append(proctree.Below(root), root) {
		rollup, _ := os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", pid)) // one that has ended counts for nothing
		if kib, err := numberAfter(string(rollup), "Pss:"); err == nil {
			total += kib * 1024
		}
	}
	return total
}
