package blob_test

import (
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/server"
	"github.com/offprint-dev/offprint/internal/testpg"
	"github.com/offprint-dev/offprint/internal/tests3"
	"github.com/offprint-dev/offprint/internal/testserver"
)

func serves(t *testing.T, weed *tests3.Server) {
	var requests atomic.Int32
	var down atomic.Bool
	address, database := weed.Bucket(t), testpg.Start(t).Database(t)
	weed.Intercept(t, func(w http.ResponseWriter, r *http.Request, store http.Handler) {
		if down.Load() {
			panic(http.ErrAbortHandler)
		}
		if !r.URL.Query().Has("list-type") { // collecting garbage lists in its own time
			requests.Add(1)
		}
		store.ServeHTTP(w, r)
	})
	t.Setenv("AWS_MAX_ATTEMPTS", "1")
	s := testserver.Start(t, func(c *server.Config) { c.Database, c.Blobs = database, address })
	files := map[string]string{"index.html": "<title>One</title>", "twin.txt": "7 "}
	for i := range 200 {
		files[fmt.Sprintf("%03d.txt", i)] = strings.Repeat(fmt.Sprint(i, " "), 1+i%7*100)
	}
	requests.Store(0)
	id := s.Publish(t, "", "index.html", files).Artifact.ID
	if n := requests.Swap(0); n > 2 {
		t.Errorf("a publish made %d requests", n)
	}
	if pulls(t, s, id, files); requests.Load() != 1 {
		t.Errorf("a pull made %d requests", requests.Load())
	}

	changed := map[string]string{"index.html": "<title>Two</title>"}
	publish := func(body string) error {
		in := testserver.Input("index.html", changed)
		in.Artifact, in.Force, in.Body = id, true, strings.NewReader(body)
		_, err := client.Call(t.Context(), s.Client, api.Publish, in)
		return err
	}
	failed(t, publish("<title>Owt</title>"), artifact.CodeFileChanged, "Nothing was published")
	down.Store(true)
	failed(t, publish(changed["index.html"]), artifact.CodeUnreachable, "Try again")
	down.Store(false)
	delete(files, "001.txt") // leaves a gap in the run
	pulls(t, s, id, files)
	assert.OK(t, publish(changed["index.html"]))
	pulls(t, s, id, changed)

	refused(t, server.Config{DataDir: t.TempDir(), Database: database}, address)
	refused(t, server.Config{DataDir: t.TempDir(), Database: database, Blobs: address + "-other"}, address)
}

// moves takes a SQLite server's packs from disk to S3.
func moves(t *testing.T, weed *tests3.Server) {
	dir, address := t.TempDir(), weed.Bucket(t)
	files := map[string]string{"index.html": "<title>One</title>"}
	var id string
	t.Run("on disk", func(t *testing.T) {
		s := testserver.Start(t, func(c *server.Config) { c.DataDir = dir })
		s.Publish(t, "", "other.html", map[string]string{"other.html": "<title>Other</title>"})
		id = s.Publish(t, "", "index.html", files).Artifact.ID
	})
	packs, err := filepath.Glob(filepath.Join(dir, "packs", "*"))
	assert.OK(t, err)
	bucket := openS3(t, address)
	for _, pack := range packs {
		refused(t, server.Config{DataDir: dir, Blobs: address}, "the home's data folder")
		data, err := os.ReadFile(pack)
		assert.OK(t, err)
		assert.OK(t, bucket.Put(t.Context(), filepath.Base(pack), strings.NewReader(string(data)), int64(len(data))))
		assert.OK(t, os.Remove(pack))
	}
	t.Run("on S3", func(t *testing.T) {
		pulls(t, testserver.Start(t, func(c *server.Config) { c.DataDir, c.Blobs = dir, address }), id, files)
	})
	refused(t, server.Config{DataDir: dir}, address)
}

func pulls(t *testing.T, s *testserver.Server, id string, files map[string]string) {
	t.Helper()
	in := api.ReadFilesInput{Paths: slices.Sorted(maps.Keys(files))}
	in.Artifact = id
	out, err := client.Call(t.Context(), s.Client, api.ReadFiles, in)
	assert.OK(t, err)
	defer out.Body.Close()
	got, err := io.ReadAll(out.Body)
	assert.OK(t, err)
	var want strings.Builder
	for _, path := range in.Paths {
		want.WriteString(files[path])
	}
	if string(got) != want.String() {
		t.Errorf("pulled %d other bytes", len(got))
	}
}

func refused(t *testing.T, config server.Config, place string) {
	t.Helper()
	listener, err := (&net.ListenConfig{}).Listen(t.Context(), "tcp", "127.0.0.1:0")
	assert.OK(t, err)
	defer listener.Close()
	config.Listener = listener
	_, err = server.New(t.Context(), config)
	if failed(t, err, artifact.CodeUsage, "--blobs"); !strings.Contains(err.Error(), "keeps its files in "+place) {
		t.Errorf("%s is not named: %v", place, err)
	}
}
