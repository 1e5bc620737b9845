//go:build unix

package faults

import (
	"context"
	"flag"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/server"
	"github.com/offprint-dev/offprint/internal/testpg"
	"github.com/offprint-dev/offprint/internal/tests3"
	"github.com/offprint-dev/offprint/internal/testserver"
)

var (
	seed   = flag.Uint64("seed", 1, "decides the order, the moment and the direction of each fault")
	rounds = flag.Int("rounds", 1, "how often each fault strikes each store")
)

// user repeats one kind of call. It goes on to the next number once a call is acknowledged.
type user struct {
	call func(ctx context.Context, n int) error
	// needsFiles says that the call cannot do without the blob store.
	needsFiles   bool
	done, failed atomic.Int64
}

func (u *user) run(t *testing.T, stop *atomic.Bool, r *rand.Rand) {
	for pending := false; pending || !stop.Load(); time.Sleep(time.Duration(r.IntN(60)) * time.Millisecond) {
		err := u.call(t.Context(), int(u.done.Load())+1)
		if pending = err != nil; !pending {
			u.done.Add(1)
		} else if u.failed.Add(1); t.Context().Err() != nil || !told(t, err, "database", "file storage") {
			return
		}
	}
}

// await waits until each counter has grown.
func await(t *testing.T, what string, counters ...*atomic.Int64) {
	t.Helper()
	before := make([]int64, len(counters))
	for i, c := range counters {
		before[i] = c.Load()
	}
	for i, c := range counters {
		for deadline := time.Now().Add(hung); c.Load() == before[i]; time.Sleep(5 * time.Millisecond) {
			if t.Failed() || time.Now().After(deadline) {
				t.Fatalf("%s: user %d did not get there", what, i)
			}
		}
	}
}

func TestOutages(t *testing.T) {
	weed := tests3.Start(t)
	direct, bucket := testpg.Start(t).Database(t), weed.Bucket(t)
	database, databaseURL := newLink(t, "database", direct)
	storage, endpoint := newLink(t, "file storage", weed.Endpoint)
	tests3.Setenv(t, endpoint)
	t.Setenv("AWS_MAX_ATTEMPTS", "1")
	s := testserver.Start(t, func(c *server.Config) {
		c.Database, c.Blobs, c.StorageTimeout, c.Log = databaseURL, bucket, 2*time.Second, slog.New(slog.DiscardHandler)
	})
	t.Run("under load", func(t *testing.T) { underLoad(t, startWork(t, s), database, storage) })
	t.Run("a reply twice", func(t *testing.T) { repliesOnce(t, startWork(t, s)) })
	t.Run("a commit with no answer", func(t *testing.T) { lostCommits(t, startWork(t, s), database, direct) })
}

func underLoad(t *testing.T, w *work, database, storage *link) {
	r := rand.New(rand.NewPCG(*seed, 0))
	publisher := &user{needsFiles: true, call: func(ctx context.Context, n int) error { return w.publish(ctx, n+1) }}
	commenter := &user{call: w.comment}
	id := w.target.Artifact
	users := []*user{
		publisher, commenter,
		{needsFiles: true, call: func(ctx context.Context, n int) error { return w.read(ctx, 1+n%int(1+publisher.done.Load())) }},
		{call: func(ctx context.Context, _ int) error { return w.get(ctx, w.Core.Site.ArtifactURL(id)) }},
	}
	// A page may be served from memory, so it need not fail; but if it does, it must say so rightly.
	browser := &user{call: func(ctx context.Context, _ int) error { return w.get(ctx, w.Core.Site.ContentURL(id, 0)+"data.txt") }}
	var stop atomic.Bool
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	done := []*atomic.Int64{&browser.done}
	for _, u := range users {
		done = append(done, &u.done)
	}
	for i, u := range append(users, browser) {
		running.Go(func() { u.run(t, &stop, rand.New(rand.NewPCG(*seed, uint64(i+1)))) })
	}

	for range *rounds {
		for _, n := range r.Perm(6) {
			l, fault, stream := []*link{database, storage}[n%2], []string{"cut", "silent", "slow"}[n/2], []string{"upstream", "downstream"}[r.IntN(2)]
			what := fmt.Sprintf("seed %d, %s %s %s", *seed, l.part, fault, stream)
			var failed []*atomic.Int64
			for _, u := range users {
				if u.needsFiles || l == database {
					failed = append(failed, &u.failed)
				}
			}
			time.Sleep(time.Duration(r.IntN(100)) * time.Millisecond)
			switch fault {
			case "cut":
				l.cut(t)
				await(t, what, failed...)
				if err := w.publish(t.Context(), -1); err == nil {
					t.Fatalf("%s: a publish was acknowledged", what)
				} else {
					told(t, err, l.part)
				}
			case "silent":
				l.poison(t, "timeout", stream, `"timeout": 0`)
				await(t, what, failed...)
			case "slow":
				l.poison(t, "latency", stream, fmt.Sprintf(`"latency": %d`, 5+r.IntN(15)))
				await(t, what, done...)
			}
			l.mend(t)
			await(t, what+", mended", done...)
		}
	}
	stop.Store(true)
	running.Wait()
	w.verify(t, 1+int(publisher.done.Load()), int(commenter.done.Load()))
}

func repliesOnce(t *testing.T, w *work) {
	eventually(t, func() error { return w.comment(t.Context(), 1) })
	<-w.events // the version
	in := api.ReplyInput{ThreadInput: api.ThreadInput{Target: w.target, Thread: (<-w.events).Thread}, Text: "Same"}
	var got api.Thread
	for _, in.Key = range []string{"a", "a", "b"} {
		eventually(t, func() (err error) {
			got, err = client.Call(t.Context(), w.Client, api.Reply, in)
			return err
		})
	}
	if len(got.Messages) != 3 {
		t.Errorf("two keys made %d replies", len(got.Messages)-1)
	}
}

// lostCommits cuts the link while Postgres is inside a COMMIT, which a trigger holds up and then lets succeed.
func lostCommits(t *testing.T, w *work, database *link, direct string) {
	conn, err := pgx.Connect(t.Context(), direct)
	assert.OK(t, err)
	defer conn.Close(t.Context())
	run := func(sql string) {
		_, err := conn.Exec(t.Context(), sql)
		assert.OK(t, err)
	}
	until := func(sql string) {
		for met, deadline := false, time.Now().Add(hung); !met; time.Sleep(5 * time.Millisecond) {
			if assert.OK(t, conn.QueryRow(t.Context(), sql).Scan(&met)); time.Now().After(deadline) {
				t.Fatalf("never true: %s", sql)
			}
		}
	}
	run(`CREATE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_advisory_xact_lock_shared(7); RETURN NULL; END';
		CREATE CONSTRAINT TRIGGER hold AFTER INSERT ON events INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION hold()`)
	for i, call := range []func() error{
		func() error { return w.publish(t.Context(), 2) },
		func() error { return w.comment(t.Context(), 1) },
	} {
		run(`SELECT pg_advisory_lock(7)`)
		answer := make(chan error, 1)
		go func() {
			// Connections from before the last cut fail first.
			err := call()
			for artifact.Is(err, artifact.CodeUnreachable) {
				err = call()
			}
			answer <- err
		}()
		until(`SELECT EXISTS (SELECT FROM pg_locks WHERE locktype = 'advisory' AND objid = 7 AND NOT granted)`)
		database.cut(t)
		if err := <-answer; !artifact.Is(err, artifact.CodeUncertain) || !told(t, err, "database") {
			t.Fatalf("a commit with no answer gave %v", err)
		}
		run(`SELECT pg_advisory_unlock(7)`)
		until(fmt.Sprintf(`SELECT seq = %d FROM artifacts WHERE id = '%s'`, i+2, w.target.Artifact))
		database.mend(t)
		eventually(t, call)
	}
	w.verify(t, 2, 1)
}
