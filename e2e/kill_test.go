//go:build unix

package e2e

import (
	"flag"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/testbin"
	"github.com/offprint-dev/offprint/internal/testpg"
	"github.com/offprint-dev/offprint/internal/tests3"
)

var (
	kills    = flag.Int("kills", 4, "how often TestKills kills each server under load")
	killSeed = flag.Uint64("seed", 1, "what TestKills writes, and when it kills")
)

func TestKills(t *testing.T) {
	t.Parallel()
	t.Run("sqlite", func(t *testing.T) { killRepeatedly(t, newHome(t)) })
	t.Run("postgres", func(t *testing.T) {
		h := newHome(t)
		bucket, env := tests3.Start(t).BucketForCommands()
		h.Env = append(slices.DeleteFunc(h.Env, func(v string) bool { return strings.HasPrefix(v, "AWS_") }), env...)
		killRepeatedly(t, h, "--database", testpg.Start(t).Database(t), "--blobs", bucket)
	})
}

func killRepeatedly(t *testing.T, h *testbin.Home, flags ...string) {
	flags = append(flags, "--listen", "127.0.0.1:0")
	random := rand.New(rand.NewPCG(*killSeed, 0))
	l := &ledger{t: t, facts: map[string]*fact{}, counts: map[string]int{}}
	var token string
	start := func() *testbin.Process {
		server, address := h.Serve(flags...)
		if token == "" {
			token = h.Token()
		}
		var err error
		l.client, err = client.New(address, token)
		assert.OK(t, err)
		return server
	}

	for round := range *kills {
		// Some kills come while the server starts: as it first migrates, or recovers from the last one.
		if round == 0 || random.IntN(10) == 0 {
			starting := h.Start(append([]string{"serve"}, flags...)...)
			time.Sleep(time.Duration(random.Int64N(int64(150 * time.Millisecond))))
			starting.End(os.Kill)
			l.count("kills while starting", 1)
		}
		server := start()
		if round == 0 {
			l.furnish(random)
		}
		l.verify(math.MaxInt)
		l.loadUntilKilled(server, random)
		if t.Failed() {
			t.Fatalf("in round %d of seed %d", round, *killSeed)
		}
	}

	server := start()
	// What the kills abandoned must be old enough for the last collection to take.
	time.Sleep(time.Second)
	assert.OK(t, l.collect(random))
	// A command may run for only so long, so each batch has a server of its own.
	for l.reopen(); !l.verify(300); server = start() {
		server.End(os.Kill)
	}
	var checked api.Checked
	if h.JSON(&checked, "admin", "check"); !checked.OK || checked.Versions < l.counts["publishes"] {
		t.Errorf("admin check: %+v", checked)
	}
	t.Logf("%d kills under load; %d versions and %d bytes checked; %v", *kills, checked.Versions, checked.Bytes, l.counts)
}

// loadUntilKilled counts answers rather than time, so that a slow machine does as much between kills.
func (l *ledger) loadUntilKilled(server *testbin.Process, random *rand.Rand) {
	answered, killing := make(chan struct{}), make(chan struct{})
	var writers sync.WaitGroup
	for _, write := range []func(*rand.Rand) error{l.publish, l.publish, l.comment, l.document, l.churn, l.collect} {
		own := rand.New(rand.NewPCG(random.Uint64(), 0))
		writers.Go(func() {
			for {
				err := write(own)
				select {
				case answered <- struct{}{}:
					if err != nil {
						l.t.Errorf("before the kill: %v", err)
					}
				case <-killing:
					if err != nil {
						return
					}
				}
			}
		})
	}
	for range random.IntN(40) {
		<-answered
	}
	close(killing)
	time.Sleep(time.Duration(random.Int64N(int64(20 * time.Millisecond))))
	if ended := server.End(os.Kill); ended.Exit != -1 {
		l.t.Errorf("the server had ended by itself: %+v", ended)
	}
	writers.Wait()
}
