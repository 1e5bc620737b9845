package main

import (
	"context"
	"errors"
	"maps"
	"os"
	"os/exec"
	"time"

	"github.com/offprint-dev/offprint/api"
)

// publishSuite times a first publish and an edit of each site.
func publishSuite(ctx context.Context, l *lab) ([]row, error) {
	floor, err := l.startNginx(ctx)
	if err != nil {
		return nil, err
	}
	server, err := l.startOffprint(ctx)
	if err != nil {
		return nil, err
	}
	var firsts, edits []row
	for _, target := range []struct {
		shape
		first, edit float64
	}{{one, 1.5, 1.5}, {mid, 2.7, 1.7}, {full, 2.9, 0.7}} {
		var floors, first, edit []time.Duration
		for round := range 1 + l.rounds {
			times, err := publishRound(ctx, l, floor, server, target.shape, round)
			if err != nil {
				return nil, err
			}
			if round > 0 { // the first only warms both servers
				floors, first, edit = append(floors, times.floor), append(first, times.first), append(edit, times.edit)
			}
		}
		firsts = append(firsts, timeRow("First publish, "+target.name, first, floors, target.first))
		edits = append(edits, timeRow("One file edited, "+target.name, edit, floors, target.edit))
	}
	return append(firsts, edits...), nil
}

type publishTimes struct{ floor, first, edit time.Duration }

func publishRound(ctx context.Context, l *lab, floor *nginx, server *offprint, of shape, round int) (times publishTimes, err error) {
	s, err := l.settledSite(ctx, of)
	if err != nil {
		return times, err
	}
	defer os.RemoveAll(s.dir)
	original := maps.Clone(s.digests)
	var created, updated api.Published
	err = inTurn(round, func() (err error) {
		if times.floor, err = floor.upload(ctx, s); err != nil {
			return err
		}
		return settle(ctx) // nginx leaves what it wrote unsynced
	}, func() (err error) {
		created, times.first, err = server.publish(ctx, s, api.Created)
		return err
	})
	if err != nil {
		return times, err
	}
	if err := l.sites.edit(s); err != nil {
		return times, err
	}
	if updated, times.edit, err = server.publish(ctx, s, api.Updated); err != nil {
		return times, err
	}
	return times, errors.Join(server.verify(ctx, created, original), server.verify(ctx, updated, s.digests))
}

// settle syncs the disk, or the server's fsync could be left waiting for what others wrote.
func settle(ctx context.Context) error {
	_, err := output(exec.CommandContext(ctx, "sync"))
	return err
}

func (l *lab) settledSite(ctx context.Context, of shape) (*site, error) {
	s, err := l.sites.make(l.dir, of)
	if err == nil {
		err = settle(ctx)
	}
	return s, err
}

// publishBeside times first publishes and edits on a server and on its floor, which is another Offprint.
func (l *lab) publishBeside(ctx context.Context, server, floor *offprint, of shape, limit float64) ([]row, error) {
	return l.publishBoth(ctx, [2]publishFunc{server.verified(server.publish), floor.verified(floor.publish)}, of, limit)
}

// publishBoth times first publishes and edits in two ways, of which the second is the floor.
func (l *lab) publishBoth(ctx context.Context, ways [2]publishFunc, of shape, limit float64) ([]row, error) {
	var firsts, edits [2][]time.Duration
	for round := range 1 + l.rounds {
		err := eachInTurn(round, ways, func(i int, publish publishFunc) error {
			s, err := l.settledSite(ctx, of)
			if err != nil {
				return err
			}
			_, first, err := publish(ctx, s, api.Created)
			if err = errors.Join(err, l.sites.edit(s)); err != nil {
				return err
			}
			_, edit, err := publish(ctx, s, api.Updated)
			if round > 0 { // the first only warms both servers
				firsts[i], edits[i] = append(firsts[i], first), append(edits[i], edit)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return []row{
		timeRow("First publish, "+of.name, firsts[0], firsts[1], limit),
		timeRow("One file edited, "+of.name, edits[0], edits[1], limit),
	}, nil
}
