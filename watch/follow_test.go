package watch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
)

func TestFirstConnectionFailsAtOnce(t *testing.T) {
	run(t, func(r *rig) {
		for _, code := range []artifact.Code{artifact.CodeUnauthorized, artifact.CodeNotFound, artifact.CodeInternal} {
			r.deny("ann", code)
			r.follow("ann", nil).wantEnd(code)
		}
		r.down = errors.New("connection refused")
		r.follow("bob", nil).wantEnd(artifact.CodeUnreachable)
	})
}

func TestAnotherKindOfServerIsUnreachable(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	if err := Follow(t.Context(), FollowOptions{URL: server.URL}, nil); !artifact.Is(err, artifact.CodeUnreachable) {
		t.Fatal(err)
	}
}

func TestResumesAfterARestartWithBackoff(t *testing.T) {
	run(t, func(r *rig) {
		w := r.follow("", nil)
		w.want(0, 0)
		r.hub.Close()
		r.commit(5)
		time.Sleep(time.Minute)
		r.locked(func() {
			r.hub = NewHub(r.log)
			if r.dials < 10 || r.dials > 35 {
				r.t.Errorf("%d attempts in a minute", r.dials)
			}
		})
		time.Sleep(maxBackoff)
		w.want(0, 5)
		if w.outages != 1 {
			r.t.Errorf("one outage was reported as %d", w.outages)
		}
	})
}

func TestGreetsAgainWhenTheLogHasGoneBack(t *testing.T) {
	run(t, func(r *rig) {
		r.commit(5)
		w := r.follow("", nil)
		w.want(5, 5)
		r.locked(func() { w.events, r.events = nil, r.events[:2] })
		r.cut()
		time.Sleep(maxBackoff)
		r.commit(1)
		w.want(2, 3)
	})
}

func TestGivesUpASilentServer(t *testing.T) {
	run(t, func(r *rig) {
		w := r.follow("", nil)
		w.want(0, 0)
		// The server forgets the socket without closing it, as a machine that lost power does.
		r.hub.mu.Lock()
		for s := range r.hub.topics["a"].sockets {
			s.leave()
			_ = s.conn.SetReadDeadline(time.Time{})
		}
		r.hub.mu.Unlock()
		r.commit(1)
		time.Sleep(deadAfter + maxBackoff)
		w.want(0, 1)
	})
}

func TestStopsForItsCaller(t *testing.T) {
	run(t, func(r *rig) {
		enough := errors.New("enough")
		options := FollowOptions{URL: "http://offprint.test", Dial: r.dial}
		if err := Follow(r.t.Context(), options, func(api.Event) error { return enough }); !errors.Is(err, enough) {
			r.t.Fatal(err)
		}
		r.wantSockets(0)

		options.Dial = func(context.Context, string, string) (net.Conn, error) {
			near, mute := net.Pipe()
			go func() { _, _ = io.Copy(io.Discard, mute) }()
			return near, nil
		}
		ctx, cancel := context.WithCancel(r.t.Context())
		w := &watcher{t: r.t}
		go func() { w.err, w.ended = Follow(ctx, options, nil), true }()
		synctest.Wait()
		cancel()
		w.wantEnd(artifact.CodeInterrupted)
	})
}

// Whatever mix of commits, joins, cuts and failing reads, each watcher gets each event once and in order.
func TestNothingIsMissedOrRepeated(t *testing.T) {
	for seed := range uint64(20) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			run(t, func(r *rig) {
				random := rand.New(rand.NewPCG(seed, 0))
				starts := map[*watcher]int64{}
				var head int64
				for range 40 {
					switch random.IntN(8) {
					case 0:
						r.locked(func() { r.logFails = nil })
						since := random.Int64N(head + 1)
						starts[r.follow("", &since)] = since
						synctest.Wait()
					case 1:
						r.cut()
					case 2:
						r.locked(func() { r.logFails = errors.New("the database is busy") })
					case 3:
						time.Sleep(time.Duration(random.IntN(300)) * time.Millisecond)
						r.locked(func() { r.logFails = nil })
					default:
						count := 1 << random.IntN(7)
						head += int64(count)
						r.commit(count)
					}
				}
				r.locked(func() { r.logFails = nil })
				time.Sleep(2 * maxBackoff)
				for w, since := range starts {
					w.want(since, head)
				}
			})
		})
	}
}

func TestLosingAccessIsNoOutage(t *testing.T) {
	for denied, want := range map[artifact.Code]artifact.Code{
		artifact.CodeNotFound: artifact.CodeForbidden, artifact.CodeUnauthorized: artifact.CodeUnauthorized,
	} {
		run(t, func(r *rig) {
			w := r.follow("ann", nil)
			w.want(0, 0)
			r.deny("ann", denied)
			time.Sleep(maxBackoff)
			w.wantEnd(want)
			if w.outages != 0 {
				r.t.Errorf("%s was reported as an outage", denied)
			}
		})
	}
}
