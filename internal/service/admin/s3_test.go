//go:build unix

package admin_test

import (
	"io"
	"strings"
	"testing"
	"time"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/blob"
	"github.com/offprint-dev/offprint/internal/server"
	"github.com/offprint-dev/offprint/internal/testpg"
	"github.com/offprint-dev/offprint/internal/tests3"
	"github.com/offprint-dev/offprint/internal/testserver"
)

func testOnS3(t *testing.T, cluster *testpg.Cluster) {
	s3 := tests3.Start(t)
	for name, run := range map[string]func(*lab){
		"purge": testPurge, "purge of a version": testPurgeVersion, "keeping the last versions": testKeep,
		"a second node": testSecondNode, "abandoned uploads": testAbandonedObject,
	} {
		t.Run(name, func(t *testing.T) {
			bucket := s3.Bucket(t)
			l := newLab(t, cluster.Database(t), func(c *server.Config) { c.Blobs = bucket })
			l.blobs = assert.Must(blob.OpenS3(t.Context(), bucket, t.TempDir(), artifact.StoragePatience))
			run(l)
		})
	}
}

// packsHolding lists the packs that hold some text, in a folder or in a bucket.
func (l *lab) packsHolding(text string) (names []string) {
	if l.blobs == nil {
		return l.holding("packs/*", text)
	}
	for object, err := range l.blobs.List(l.Context()) {
		l.ok(err)
		body := assert.Must(l.blobs.Open(l.Context(), object.Name, 0, object.Size))
		if strings.Contains(string(assert.Must(io.ReadAll(body))), text) {
			names = append(names, object.Name)
		}
		l.ok(body.Close())
	}
	return names
}

func testAbandonedObject(l *lab) {
	a := l.publish("", "live")
	in := testserver.Input("a.md", page("late"))
	assert.Must(l.s.Core.Blobs.Write(l.Context(), in.Manifest.Files, in.Body))
	if out := l.collectAll(); out != (api.Collected{Waiting: 1}) || len(l.packsHolding("late")) > 0 {
		l.Errorf("%+v", out)
	}
	l.expectText(a, 0, "live")
}

func testSecondNode(l *lab) {
	a := l.leak("hunter2secret")
	other := &lab{T: l.T, s: testserver.Start(l, func(c *server.Config) {
		c.Database, c.Blobs, c.OwnerToken = l.config.Database, l.config.Blobs, l.s.Token
	})}
	other.expectText(a, 3, "third")
	emptied := make(chan struct{}, 100)
	other.s.Core.Caches.Add(func() { emptied <- struct{}{} })
	call(l, api.PurgeVersion, at(a, 3))
	refused(other, artifact.CodeNotFound, api.GetVersion, at(a, 3))
	refused(other, artifact.CodeNotFound, api.Rollback, at(a, 3))
	other.expectWhole()
	select {
	case <-emptied:
	case <-time.After(time.Minute):
		l.Error("the other node kept its caches")
	}
}
