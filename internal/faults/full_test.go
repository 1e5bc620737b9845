//go:build unix

package faults

import (
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/server"
	"github.com/offprint-dev/offprint/internal/service"
	"github.com/offprint-dev/offprint/internal/testserver"
)

// limitFiles has the kernel refuse this process any write past size in a file, until lift is called.
func limitFiles(t *testing.T, size uint64) (lift func()) {
	t.Helper()
	var old syscall.Rlimit
	assert.OK(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &old))
	assert.OK(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: size, Max: old.Max}))
	lift = func() { assert.OK(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &old)) }
	t.Cleanup(lift)
	return lift
}

func TestStartingNeedsNoRoomInTheDatabase(t *testing.T) {
	dir, token := t.TempDir(), service.NewSecret()
	config := func(c *server.Config) { c.DataDir, c.OwnerToken = dir, token }
	w := &work{}
	t.Run("before", func(t *testing.T) {
		w.target.Artifact = testserver.Start(t, config).Publish(t, "", "index.html", files(1)).ID
	})
	w.Server = testserver.Start(t, config)
	assert.OK(t, w.read(t.Context(), 1))
	// A limit low enough to fail a first write would fail SQLite's index of its log too.
	log, err := filepath.Glob(filepath.Join(dir, "*-wal"))
	if assert.OK(t, err); len(log) != 1 {
		t.Fatalf("the database's log is not one of %v", log)
	}
	info, err := os.Stat(log[0])
	if assert.OK(t, err); info.Size() > 0 {
		t.Errorf("starting and reading wrote %d bytes to the database", info.Size())
	}
}

func TestFullDisk(t *testing.T) {
	dir := t.TempDir()
	w := startWork(t, testserver.Start(t, func(c *server.Config) { c.DataDir, c.Log = dir, slog.New(slog.DiscardHandler) }))
	full := func(err error, part string) {
		t.Helper()
		if !artifact.Is(err, artifact.CodeFull) || !told(t, err, part) {
			t.Fatalf("want a full %s; got %v", part, err)
		}
	}
	// SQLite's log grows past this before it is first reused.
	const room = 2 << 20
	lift := limitFiles(t, room)

	full(w.send(t.Context(), map[string]string{"index.html": "<title>Large</title>", "large.txt": strings.Repeat("x", room)}), "disk")
	if packs, _ := filepath.Glob(filepath.Join(dir, "packs", "*")); len(packs) != 1 {
		t.Errorf("the refused upload is among %v", packs)
	}

	versions, comments := 1, 0
	var err error
	for ; versions < 1000; versions++ {
		if err = w.publish(t.Context(), versions+1); err != nil {
			break
		}
	}
	full(err, "database")
	for ; comments < 1000; comments++ {
		if err = w.comment(t.Context(), comments+1); err != nil {
			break
		}
	}
	full(err, "database")

	id := w.target.Artifact
	assert.OK(t, w.read(t.Context(), versions))
	assert.OK(t, w.get(t.Context(), w.Core.Site.ArtifactURL(id)))
	assert.OK(t, w.get(t.Context(), w.Core.Site.ContentURL(id, 0)))

	lift()
	assert.OK(t, w.comment(t.Context(), comments+1))
	w.verify(t, versions, comments+1)
}
