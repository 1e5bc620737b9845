package bundle

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/design"
	"github.com/offprint-dev/offprint/design/config"
)

// cache keeps the results of slow steps, each under a digest of its input.
// Imports are resolved afresh in every build, so nothing here depends on where files are.
type cache struct {
	path string
	// stamp changes with whatever else decides a result: this program, and the repo's constants.
	stamp artifact.Digest

	mu         sync.Mutex
	last, next entries
	dirty      bool
}

type entries struct {
	Stamp   artifact.Digest
	Scripts map[artifact.Digest]*script
	Styles  map[artifact.Digest]*compiledStyle
	Tools   map[artifact.Digest]*toolResult
	Tokens  map[artifact.Digest][]design.Token
}

func openCache(dir string, defines map[string]string) *cache {
	c := &cache{stamp: digest(programStamp(), literal(defines))}
	c.next = entries{
		Stamp:   c.stamp,
		Scripts: map[artifact.Digest]*script{},
		Styles:  map[artifact.Digest]*compiledStyle{},
		Tools:   map[artifact.Digest]*toolResult{},
		Tokens:  map[artifact.Digest][]design.Token{},
	}
	if dir == "" {
		return c
	}
	c.path = filepath.Join(dir, "build.gob")
	data, _ := os.ReadFile(c.path) // a missing or damaged cache is an empty one
	if len(data) < sha256.Size || artifact.Sum(data[sha256.Size:]) != artifact.Digest(data[:sha256.Size]) ||
		gob.NewDecoder(bytes.NewReader(data[sha256.Size:])).Decode(&c.last) != nil || c.last.Stamp != c.stamp {
		c.last = entries{}
	}
	return c
}

func programStamp() string {
	program, _ := os.Executable()
	info, err := os.Stat(program)
	if err != nil {
		return fmt.Sprint(os.Getpid())
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
}

// cached returns the last build's result for a key, if it has one that valid (which may be nil) accepts.
// Otherwise it computes one. Failures are not kept.
func cached[T any](c *cache, last, next map[artifact.Digest]T, key artifact.Digest, valid func(T) bool, compute func() (T, error)) (T, error) {
	value, hit := last[key]
	if hit = hit && (valid == nil || valid(value)); !hit {
		var err error
		if value, err = compute(); err != nil {
			return value, err
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	next[key] = value
	c.dirty = c.dirty || !hit
	return value, nil
}

// save keeps what this build used, and drops the rest.
func (c *cache) save() error {
	if !c.dirty || c.path == "" {
		return nil
	}
	buffer := bytes.NewBuffer(make([]byte, sha256.Size))
	if err := gob.NewEncoder(buffer).Encode(c.next); err != nil {
		return err
	}
	data := buffer.Bytes()
	sum := artifact.Sum(data[sha256.Size:])
	copy(data, sum[:])
	if err := os.MkdirAll(filepath.Dir(c.path), 0o777); err != nil {
		return err
	}
	return config.WriteFile(c.path, data)
}
