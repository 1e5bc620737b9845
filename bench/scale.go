package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os/exec"
	"time"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/client"
)

const (
	// fewArtifacts gives the floor a full page to list, and pages that it has not yet served.
	fewArtifacts = 100
	// toured is enough pages to overflow the server's caches of content.
	toured      = 5000
	scaleFactor = 1.5
)

// scaleBench is a full server, and an all but empty one as its floor.
type scaleBench struct {
	*lab
	large, small *seeded
}

func scaleOnSQLite(ctx context.Context, l *lab) ([]row, error) {
	return scaleSuite(ctx, l, "SQLite", func() string { return "" })
}

func scaleOnPostgres(ctx context.Context, l *lab, e *engines) ([]row, error) {
	return scaleSuite(ctx, l, "Postgres", e.postgres())
}

// scaleSuite looks for work that grows with the number of artifacts and versions.
func scaleSuite(ctx context.Context, l *lab, engine string, database func() string) (rows []row, err error) {
	b := &scaleBench{lab: l}
	if b.large, err = l.startSeeded(ctx, database()); err != nil {
		return nil, err
	}
	if b.small, err = l.startSeeded(ctx, database()); err != nil {
		return nil, err
	}
	start := time.Now()
	if err := b.large.seed(ctx, l.artifacts-1); err != nil {
		return nil, err
	}
	if _, err := output(exec.CommandContext(ctx, "sync")); err != nil {
		return nil, err
	}
	log.Printf("Seeded in %.0f s", time.Since(start).Seconds())
	rows, err = inOrder(ctx, b.startUp, b.publishing, b.reading, b.memory)
	if err == nil { // last, since it warms the caches; and on the floor, since it reads every byte
		err = b.small.check(ctx)
	}
	return labelled(fmt.Sprintf("%d artifacts on %s", l.artifacts, engine), rows), err
}

// compare takes n times from each server.
func (b *scaleBench) compare(name string, n int, take func(s *seeded, round int) (time.Duration, error)) (row, error) {
	var times [2][]time.Duration
	for round := range n {
		err := eachInTurn(round, [2]*seeded{b.large, b.small}, func(i int, s *seeded) error {
			took, err := take(s, round)
			times[i] = append(times[i], took)
			return err
		})
		if err != nil {
			return row{}, fmt.Errorf("%s: %w", name, err)
		}
	}
	return timeRow(name, times[0], times[1], scaleFactor), nil
}

// startUp runs each server alone, so that what one does once it is up cannot slow the other's start.
func (b *scaleBench) startUp(ctx context.Context) ([]row, error) {
	if err := errors.Join(b.large.stop(), b.small.stop()); err != nil {
		return nil, err
	}
	measured, err := b.compare("Start-up", b.rounds, func(s *seeded, _ int) (time.Duration, error) {
		took, err := s.start(ctx)
		if err != nil {
			return 0, err
		}
		return took, s.stop()
	})
	if err == nil {
		_, err = b.large.start(ctx)
	}
	if err == nil {
		_, err = b.small.start(ctx)
	}
	if err != nil {
		return nil, err
	}
	return []row{measured}, nil
}

func (b *scaleBench) publishing(ctx context.Context) (rows []row, err error) {
	for _, of := range []shape{one, mid} {
		measured, err := b.publishBeside(ctx, b.large.offprint, b.small.offprint, of, scaleFactor)
		if rows = append(rows, measured...); err != nil {
			return rows, err
		}
	}
	return rows, nil
}

func (b *scaleBench) reading(ctx context.Context) (rows []row, err error) {
	if err := b.small.seed(ctx, fewArtifacts); err != nil {
		return nil, err
	}
	clients := map[*seeded]*client.Client{}
	for _, s := range []*seeded{b.large, b.small} {
		if clients[s], err = client.New(s.url, s.token); err != nil {
			return nil, err
		}
	}
	for _, read := range []struct {
		name string
		do   func(c *client.Client, s *seeded, id string) error
	}{
		{"First view of a page", func(c *client.Client, s *seeded, id string) error { return s.view(ctx, c, id) }},
		{"An artifact's versions", func(c *client.Client, _ *seeded, id string) error {
			list, err := client.Call(ctx, c, api.ListVersions, api.ListVersionsInput{Target: api.Target{Artifact: id}})
			return holdsItems(list, versionsEach, err)
		}},
		{"First page of the list", func(c *client.Client, _ *seeded, _ string) error {
			list, err := client.Call(ctx, c, api.ListArtifacts, api.ListArtifactsInput{})
			return holdsItems(list, api.Paging{}.Size(), err)
		}},
	} {
		measured, err := b.compare(read.name, fewArtifacts, func(s *seeded, round int) (time.Duration, error) {
			return timed(func() error { return read.do(clients[s], s, s.copies[round]) })
		})
		if err != nil {
			return rows, err
		}
		rows = append(rows, measured)
	}
	pages, err := firstPage(b.artifacts, "artifacts", func() (int, error) {
		list, err := client.Call(ctx, clients[b.large], api.ListArtifacts, api.ListArtifactsInput{})
		return len(list.Items), err
	})
	if rows = append(rows, pages...); err != nil {
		return rows, err
	}
	searches := make([]time.Duration, b.rounds)
	for i := range searches {
		searches[i], err = timed(func() error {
			list, err := client.Call(ctx, clients[b.large], api.ListArtifacts, api.ListArtifactsInput{Query: "absent"})
			return holdsItems(list, 0, err)
		})
		if err != nil {
			return rows, err
		}
	}
	return append(rows, limitRow("A search that finds nothing", milliseconds(median(searches)), 250, "ms")), nil
}

// memory takes the server's peak after all of the above, a walk through the whole list, and views of many pages.
func (b *scaleBench) memory(ctx context.Context) ([]row, error) {
	s := b.large
	c, err := client.New(s.url, s.token)
	if err != nil {
		return nil, err
	}
	listed := 0
	for in := (api.ListArtifactsInput{}); listed == 0 || in.Cursor != ""; {
		list, err := client.Call(ctx, c, api.ListArtifacts, in)
		if err != nil {
			return nil, err
		}
		if listed, in.Cursor = listed+len(list.Items), list.NextCursor; in.Cursor == "" && listed < b.artifacts {
			return nil, fmt.Errorf("the list ended after %d artifacts", listed)
		}
	}
	for _, id := range s.copies[:min(toured, len(s.copies))] {
		if err := s.view(ctx, c, id); err != nil {
			return nil, err
		}
	}
	peak, err := s.offprint.memory(residentPeak)
	if err != nil {
		return nil, err
	}
	return []row{limitRow("Server's peak memory", peak/1e6, 300, "MB")}, nil
}

// view asks for an artifact, as the viewer does, and then for its page.
func (s *seeded) view(ctx context.Context, c *client.Client, id string) error {
	a, err := client.Call(ctx, c, api.GetArtifact, api.VersionInput{Target: api.Target{Artifact: id}})
	if err != nil {
		return err
	}
	return expectPage(ctx, s.site, a.ContentURL, s.token)
}

func holdsItems[T any](list api.List[T], want int, err error) error {
	if err == nil && len(list.Items) != want {
		return fmt.Errorf("the list had %d items, not %d", len(list.Items), want)
	}
	return err
}

func timed(fn func() error) (time.Duration, error) {
	start := time.Now()
	err := fn()
	return time.Since(start), err
}
