package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/client"
)

// These leave room under an artifact's limits.
const mostAssets, mostTasks = 9900, 4900

// crowded is a server with a Markdown page and a design project, and much of everything on and around them.
type crowded struct {
	*offprint
	client *client.Client
	agent  agent
	dir    string
	// known has the variables that every trip starts with.
	known map[string]string
	// items is how many versions and threads the page began with.
	items   int
	trips   *atomic.Int64
	clients *sync.Map
}

// newCrowded fills a server through its API. Its agent is to be hung up.
func (l *lab) newCrowded(ctx context.Context, items int) (c *crowded, err error) {
	c = &crowded{items: items, trips: new(atomic.Int64), clients: new(sync.Map)}
	c.offprint, err = l.startOffprint(ctx, "--token-write-rate", "unlimited", "--sign-in-rate", "unlimited", "--allow-private-webhooks")
	if err != nil {
		return nil, err
	}
	if c.dir, err = os.MkdirTemp(l.dir, "crowded"); err != nil {
		return nil, err
	}
	if c.client, err = client.New(c.url, c.token); err != nil {
		return nil, err
	}
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	context.AfterFunc(ctx, receiver.Close)
	c.known = map[string]string{
		"dir": c.dir, "page": filepath.Join(c.dir, crowdedPage), "name": "report", "quote": passage(7), "receiver": receiver.URL,
	}
	if err := errors.Join(c.writeWorkflow(ctx), c.writePlugins(), c.found(ctx)); err != nil {
		return nil, err
	}
	if err := c.fill(ctx); err != nil {
		return nil, err
	}
	c.agent, _, err = c.startAgent(ctx, "read", "reply", "resolve", "share", "upload_asset", "delete_asset", "write_db", "delete_db", "workflow")
	return c, err
}

// found makes the things that there is one of, and keeps their variables.
func (c *crowded) found(ctx context.Context) error {
	t := c.traveller()
	err := t.travel(ctx, trip{
		do(api.Publish, `"name":"$name",$manifest`, "").with("$source").after(newPage).keep("id=id"),
		do(api.Publish, `"key":"project","kind":"design",$manifest`, "").with("$source").after(newProposal).keep("project=id"),
		do(api.Share, `"artifact":"$id","people":["colleague"]`, ""),
		do(api.CreateToken, `"user":"colleague"`, "").keep("colleague=token"),
		do(api.AddWebhook, `"artifact":"$id","url":"$receiver","events":["asset"]`, ""),
		typing("plugin install $helper", ""),
		typing("plugin enable "+helperPlugin, ""),
		do(api.BindTasks, `"artifact":"$id","plugin":"`+helperPlugin+`"`, ""),
	}, byGo, nil)
	for name, value := range map[string]string{
		"id": "$id", "project": "$project", "colleague": "$colleague", "on": `"artifact":"$id"`, "url": `"url":"$id"`, "at": `"artifact":"$project"`,
	} {
		c.known[name] = t.expand(value)
	}
	return err
}

// fill adds the things that there are many of, within their limits.
func (c *crowded) fill(ctx context.Context) error {
	some := max(1, c.items/5)
	draft := do(api.Publish, `$on,"force":true,$manifest`, "").with("$source").after(newDraft)
	page := do(api.Publish, `"key":"$n",$manifest`, "").with("$source").after(newDraft).keep("made=id")
	project := do(api.Publish, `$at,"kind":"design","force":true,$manifest`, "").with("$source").after(newDraft)
	proposal, sync := project, project
	proposal.input += `,"propose":true`
	sync.input += `,"source":{"branch":"main","default":true}`
	// The drafts come before the page, which its threads need, and the project's history before its catalog.
	// The plugin's writes come last: each hundred is one call, which would time out behind the other writers.
	for _, stage := range [][]struct {
		count, atOnce int
		trip
	}{{
		{c.items - 2, 1, trip{draft}},
		{some, 1, trip{sync, proposal}},
		{some, writers, trip{page}},
		{max(1, some/5), writers, trip{page, do(api.DeleteArtifact, `"artifact":"$made"`, "")}},
		{min(some, mostAssets), writers, trip{do(api.UploadAsset, `$on,"name":"note.md","size":$size`, "").with("$source").after(newDraft)}},
		{2 * c.items, writers, trip{do(api.SetDocument, `$on,"collection":"votes","id":"$n","data":{"choice":"blue","weight":$n}`, "")}},
		{some, writers, slices.Concat(newUser(), trip{do(api.CreateToken, ``, "")})},
		{min(some, api.MaxRuns-100), 4, trip{do(api.SubmitRun, `$script`, "").keep("run=id"), do(api.StopRun, `"run":"$run"`, "")}},
	}, {
		{1, 1, trip{sync.after(newProposal), do(api.GetArtifact, `$on`, "").after(publishPage)}},
	}, {
		{c.items, writers, trip{do(api.AddComment, `$on,"text":"Remark $n","anchor":{"quote":"$quote"}`, "").after(nextQuote).as("$colleague")}},
	}, {
		{(min(some, 900) + 9) / 10, 1, trip{do(api.Share, `$on,"people":["k$n","l$n","m$n","n$n","o$n","p$n","q$n","r$n","s$n","t$n"]`, "")}},
		{(min(some, mostTasks) + 99) / 100, 4, trip{
			do(api.SetStored, `"key":"s$n-#","value":$n`, "").repeated(min(some, 100)),
			do(api.CreateTask, `$on,"subjectKey":"$n-#","title":"Task"`, "").repeated(min(some, 100)),
		}},
	}} {
		group, ctx := errgroup.WithContext(ctx)
		for _, many := range stage {
			group.Go(func() error {
				return manyTimes(ctx, many.count, many.atOnce, func() error { return c.traveller().travel(ctx, many.trip, byGo, nil) })
			})
		}
		if err := group.Wait(); err != nil {
			return fmt.Errorf("fill the server: %w", err)
		}
	}
	return nil
}

// manyTimes does something n times, some at once.
func manyTimes(ctx context.Context, n, atOnce int, do func() error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	for i := 0; i < n && ctx.Err() == nil; i++ {
		group.Go(do)
	}
	return group.Wait()
}
