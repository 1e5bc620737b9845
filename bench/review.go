package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/watch"
)

const (
	writers    = 32
	longList   = 100_000
	deliveries = 200
	// timedWrites are the last documents of the long list.
	timedWrites = 20_000
)

// reviewBench is a page that its owner has shared with a reader.
type reviewBench struct {
	*lab
	server        *offprint
	owner, reader *client.Client
	readerToken   string
	// crowd is the owner again, with a token each, as separate clients have.
	crowd  []*client.Client
	page   api.Published
	target api.Target
}

// reviewSuite measures comments, documents, long lists and the cost of sharing.
func reviewSuite(ctx context.Context, l *lab) ([]row, error) {
	b := &reviewBench{lab: l}
	if err := b.prepare(ctx); err != nil {
		return nil, err
	}
	return inOrder(ctx, b.sharingCost, b.delivery, b.documents, b.comments)
}

func (b *reviewBench) prepare(ctx context.Context) (err error) {
	if b.server, err = b.startOffprint(ctx); err != nil {
		return err
	}
	if b.owner, err = client.New(b.server.url, b.server.token); err != nil {
		return err
	}
	s, err := b.sites.make(b.dir, one)
	if err != nil {
		return err
	}
	if b.page, _, err = b.server.publish(ctx, s, api.Created); err != nil {
		return err
	}
	b.target.Artifact = b.page.ID
	share := api.ShareInput{Target: b.target, Circles: api.Circles{People: []string{"reader"}}, Role: artifact.RoleEditor}
	if _, err := client.Call(ctx, b.owner, api.Share, share); err != nil {
		return err
	}
	if b.reader, b.readerToken, err = b.signIn(ctx, "reader"); err != nil {
		return err
	}
	b.crowd = make([]*client.Client, writers)
	for i := range b.crowd {
		if b.crowd[i], _, err = b.signIn(ctx, ""); err != nil {
			return err
		}
	}
	return checkPage(ctx, s, b.page.ContentURL, b.readerToken)
}

func (b *reviewBench) signIn(ctx context.Context, user string) (*client.Client, string, error) {
	made, err := client.Call(ctx, b.owner, api.CreateToken, api.CreateTokenInput{User: user})
	if err != nil {
		return nil, "", err
	}
	c, err := client.New(b.server.url, made.Token)
	return c, made.Token, err
}

// sharingCost serves the page to the reader, whose grant is looked up, and to the owner, who needs none.
func (b *reviewBench) sharingCost(ctx context.Context) ([]row, error) {
	var shared, owned []float64
	serve := func(token string, rates *[]float64) func() error {
		return func() error {
			rate, err := wrkPage(ctx, b.load, b.page.ContentURL, token)
			*rates = append(*rates, rate)
			return err
		}
	}
	for round := range b.rounds {
		if err := inTurn(round, serve(b.server.token, &owned), serve(b.readerToken, &shared)); err != nil {
			return nil, err
		}
	}
	return []row{rateRow("Serving to someone it is shared with, beside its owner", shared, owned, 0.9)}, nil
}

// delivery times a write until another user has heard of it and fetched it, as the viewer does.
func (b *reviewBench) delivery(ctx context.Context) (rows []row, err error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	arrived := make(chan error, 1)
	go func() {
		options := watch.FollowOptions{URL: b.reader.URL(), Header: b.reader.Header(), Dial: client.Dial, Artifact: b.page.ID}
		documents := 0 // events name no document of a collection that the page does not declare
		err := watch.Follow(ctx, options, func(e api.Event) (err error) {
			switch e.Type {
			case api.EventComment:
				_, err = client.Call(ctx, b.reader, api.GetThread, api.ThreadInput{Target: b.target, Thread: e.Thread})
			case api.EventDocument:
				_, err = client.Call(ctx, b.reader, api.GetDocument, api.DocumentInput{Target: b.target, Collection: e.Collection, ID: strconv.Itoa(documents)})
				documents++
			}
			arrived <- err
			return nil
		})
		arrived <- errors.Join(errors.New("the watch ended"), err)
	}()
	if err := <-arrived; err != nil { // connected
		return nil, err
	}
	for _, kind := range []struct {
		name  string
		write func(context.Context, *client.Client, int) error
	}{{"comment", b.addComment}, {"document", b.setDocument}} {
		times := make([]time.Duration, deliveries)
		for i := range times {
			start := time.Now()
			if err := kind.write(ctx, b.crowd[i%writers], i); err != nil {
				return nil, err
			}
			if err := <-arrived; err != nil {
				return nil, err
			}
			times[i] = time.Since(start)
		}
		rows = append(rows, limitRow(fmt.Sprintf("A %s reaches another viewer, p99 of %d", kind.name, deliveries), milliseconds(percentile(times, 99)), 50, "ms"))
	}
	return rows, nil
}

func (b *reviewBench) addComment(ctx context.Context, c *client.Client, i int) error {
	_, err := client.Call(ctx, c, api.AddComment, api.AddCommentInput{Target: b.target, Text: "Remark " + strconv.Itoa(i)})
	return err
}

func (b *reviewBench) setDocument(ctx context.Context, c *client.Client, i int) error {
	in := api.SetDocumentInput{Data: json.RawMessage(`{"choice":"blue","weight":` + strconv.Itoa(i) + `}`)}
	in.DocumentInput = api.DocumentInput{Target: b.target, Collection: "votes", ID: strconv.Itoa(i)}
	_, err := client.Call(ctx, c, api.SetDocument, in)
	return err
}

// seed adds n copies of a list's first item, and makes sure that the table then has as many rows as it should.
func (b *reviewBench) seed(ctx context.Context, table string, n int, copyFirst func(copier) error) error {
	db, err := b.server.openDatabase("")
	if err != nil {
		return err
	}
	defer db.Close()
	if err := errors.Join(db.list(ctx, newIDs(n)), copyFirst(db)); err != nil {
		return err
	}
	var held int
	if err = db.QueryRowContext(ctx, `SELECT COUNT(*) FROM `+table).Scan(&held); err == nil && held != deliveries+n {
		err = fmt.Errorf("there are %d %s, not %d", held, table, deliveries+n)
	}
	return err
}

// writeRate has the crowd write the last documents, and returns how many it made a second.
func (b *reviewBench) writeRate(ctx context.Context) (float64, error) {
	var taken atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	start := time.Now()
	for _, c := range b.crowd {
		group.Go(func() error {
			for i := int(taken.Add(1)); i <= timedWrites; i = int(taken.Add(1)) {
				if err := b.setDocument(ctx, c, longList-i); err != nil {
					return err
				}
			}
			return nil
		})
	}
	err := group.Wait()
	return timedWrites / time.Since(start).Seconds(), err
}

func (b *reviewBench) documents(ctx context.Context) ([]row, error) {
	err := b.seed(ctx, "documents", longList-timedWrites-deliveries, func(db copier) error {
		if err := db.copy(ctx, "documents", map[string]string{"id": "c.id"}, `id = '0'`); err != nil {
			return err
		}
		_, err := db.ExecContext(ctx, `UPDATE collections SET (documents, size) = (SELECT COUNT(*), SUM(size) FROM documents)`)
		return err
	})
	if err != nil {
		return nil, err
	}
	rate, err := b.writeRate(ctx)
	if err != nil {
		return nil, err
	}
	writes := row{
		name: fmt.Sprintf("Durable document writes from %d clients", writers), measured: fmt.Sprintf("%.0f a second", rate),
		target: "at least 2000", met: rate >= 2000,
	}
	listed, err := firstPage(longList, "documents", func() (int, error) {
		list, err := client.Call(ctx, b.reader, api.ListDocuments, api.ListDocumentsInput{Target: b.target, Collection: "votes"})
		return len(list.Items), err
	})
	return append([]row{writes}, listed...), err
}

func (b *reviewBench) comments(ctx context.Context) ([]row, error) {
	err := b.seed(ctx, "comments", longList-deliveries, func(db copier) error {
		return errors.Join(
			db.copy(ctx, "threads", map[string]string{"id": "c.id", "number": fmt.Sprint("c.n + ", deliveries)}, `number = 1`),
			db.copy(ctx, "comments", map[string]string{"thread_id": "c.id"}, `thread_id = (SELECT id FROM threads WHERE number = 1)`))
	})
	if err != nil {
		return nil, err
	}
	return firstPage(longList, "comments", func() (int, error) {
		list, err := client.Call(ctx, b.reader, api.ListThreads, api.ListThreadsInput{Target: b.target})
		return len(list.Items), err
	})
}

// firstPage times a list, which must come back full.
func firstPage(length int, of string, list func() (int, error)) ([]row, error) {
	times := make([]time.Duration, 51)
	for i := range times {
		start := time.Now()
		n, err := list()
		if times[i] = time.Since(start); err != nil {
			return nil, err
		}
		if n != (api.Paging{}).Size() {
			return nil, fmt.Errorf("the first page of %s had %d", of, n)
		}
	}
	return []row{limitRow(fmt.Sprintf("First page of %d %s", length, of), milliseconds(median(times)), 10, "ms")}, nil
}
