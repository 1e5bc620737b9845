package main

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/offprint-dev/offprint/api"
)

// memorySuite takes a fresh server's peak while it receives eight of the largest sites at once.
func memorySuite(ctx context.Context, l *lab) ([]row, error) {
	server, err := l.startOffprint(ctx)
	if err != nil {
		return nil, err
	}
	var sites [8]*site
	for i := range sites {
		if sites[i], err = l.sites.make(l.dir, full); err != nil {
			return nil, err
		}
	}
	var published [len(sites)]api.Published
	var group errgroup.Group
	for i, s := range sites {
		group.Go(func() (err error) {
			published[i], _, err = server.publish(ctx, s, api.Created)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	peak, err := server.memory(residentPeak)
	if err != nil {
		return nil, err
	}
	for i, s := range sites {
		if err := server.verify(ctx, published[i], s.digests); err != nil {
			return nil, err
		}
	}
	return []row{limitRow("Server's peak memory, 8 max publishes at once", peak/1e6, 150, "MB")}, nil
}
