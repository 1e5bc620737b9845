package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gorilla/websocket"
	"golang.org/x/sync/errgroup"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/client"
)

// watchSuite times commits until the last of many watchers has each. The clock
// starts before the commit is asked for, so its request and fsync are included.
func watchSuite(ctx context.Context, l *lab) ([]row, error) {
	server, err := l.startOffprint(ctx)
	if err != nil {
		return nil, err
	}
	c, err := client.New(server.url, server.token)
	if err != nil {
		return nil, err
	}
	id, err := twoVersions(ctx, l, server)
	if err != nil {
		return nil, err
	}
	before, err := server.memory(residentNow)
	if err != nil {
		return nil, err
	}
	crowd := &crowd{size: int64(l.watchers), reached: make(chan time.Time, 1), failed: make(chan error, 1)}
	if err := crowd.connect(ctx, c, id); err != nil {
		return nil, fmt.Errorf("%w (each watcher takes a file; see ulimit -n)", err)
	}

	times := make([]time.Duration, l.commits)
	for i := range times {
		start := time.Now()
		// A rollback is a whole commit, and starts no process to compete with the fan-out.
		if _, err := client.Call(ctx, c, api.Rollback, api.VersionInput{Target: api.Target{Artifact: id}, Version: 1 + i%2}); err != nil {
			return nil, err
		}
		select {
		case last := <-crowd.reached:
			times[i] = last.Sub(start)
		case err := <-crowd.failed:
			return nil, fmt.Errorf("a watcher failed: %w", err)
		case <-time.After(30 * time.Second):
			return nil, errors.New("a commit did not reach every watcher")
		}
	}
	peak, err := server.memory(residentPeak)
	if err != nil {
		return nil, err
	}
	name := fmt.Sprintf("Commit to the last of %d watchers, p99 of %d (median %.0f ms)", l.watchers, l.commits, milliseconds(median(times)))
	return []row{
		limitRow(name, milliseconds(percentile(times, 99)), 150, "ms"),
		limitRow("Server's peak memory a socket", (peak-before)/1e3/float64(l.watchers), 20, "kB"),
	}, nil
}

// twoVersions publishes an artifact that can be rolled back and forth.
func twoVersions(ctx context.Context, l *lab, server *offprint) (id string, err error) {
	s, err := l.sites.make(l.dir, one)
	if err != nil {
		return "", err
	}
	if _, _, err := server.publish(ctx, s, api.Created); err != nil {
		return "", err
	}
	if err := l.sites.edit(s); err != nil {
		return "", err
	}
	published, _, err := server.publish(ctx, s, api.Updated)
	return published.ID, err
}

// crowd is many watchers of one artifact. They share the cores with the server,
// so they read into fixed buffers and look only at the sequence number.
type crowd struct {
	size     int64
	received atomic.Int64
	// reached gets the time at which the last watcher received an event.
	reached chan time.Time
	failed  chan error
}

// connect returns once every watcher has been greeted. They leave when ctx ends.
func (c *crowd) connect(ctx context.Context, server *client.Client, id string) error {
	dialer := websocket.Dialer{NetDialContext: client.Dial, ReadBufferSize: 256, WriteBufferPool: &sync.Pool{}, HandshakeTimeout: 30 * time.Second}
	target := strings.Replace(server.URL(), "http", "ws", 1) + api.WatchPath + "?artifact=" + id
	group, dialing := errgroup.WithContext(ctx)
	group.SetLimit(32)
	for range c.size {
		group.Go(func() error {
			conn, resp, err := dialer.DialContext(dialing, target, server.Header())
			if err != nil {
				return err
			}
			resp.Body.Close()
			context.AfterFunc(ctx, func() { _ = conn.Close() })
			var greeting api.Event
			if err := conn.ReadJSON(&greeting); err != nil {
				return err
			}
			go func() {
				err := c.listen(conn, greeting.Seq)
				select {
				case c.failed <- err:
				default:
				}
			}()
			return nil
		})
	}
	return group.Wait()
}

func (c *crowd) listen(conn *websocket.Conn, seq int64) error {
	message, want := make([]byte, 256), make([]byte, 0, 32)
	for {
		_, r, err := conn.NextReader()
		if err != nil {
			return err
		}
		seq++
		want = append(strconv.AppendInt(append(want[:0], `"seq":`...), seq, 10), ',')
		if n, _ := io.ReadFull(r, message); !bytes.Contains(message[:n], want) {
			return fmt.Errorf("got %s instead of event %d", message[:n], seq)
		}
		if c.received.Add(1)%c.size == 0 {
			c.reached <- time.Now()
		}
	}
}
