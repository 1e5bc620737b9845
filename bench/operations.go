package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/offprint-dev/offprint/api"
)

const (
	// everydayLimit is the time in which an everyday operation answers.
	everydayLimit = 50 * time.Millisecond
	// fewItems is the versions and the threads on the small server.
	fewItems = 5
	// tripRounds bounds -rounds, since a round has over a thousand steps.
	tripRounds = 3
)

// operationsBench is a crowded server and a small one, which is its floor.
type operationsBench struct {
	*lab
	large, small *crowded
}

// operationsSuite times every operation through each interface, whole lists, and commands over a slow link.
func operationsSuite(ctx context.Context, l *lab) (rows []row, err error) {
	b := operationsBench{lab: l}
	if b.small, err = l.newCrowded(ctx, fewItems); err != nil {
		return nil, err
	}
	defer b.small.agent.hangUp() //nolint:errcheck // all was measured by then
	if b.large, err = l.newCrowded(ctx, l.items); err != nil {
		return nil, err
	}
	defer b.large.agent.hangUp() //nolint:errcheck // as above
	return inOrder(ctx, b.wholeLists, b.interfaces, b.restore, b.roundTrips)
}

// timing is a step's times by each way, on the crowded server and on the small one.
type timing struct {
	name  string
	times [2][ways][]time.Duration
}

// interfaces gives a row for each area or, with -each, for each step.
func (b operationsBench) interfaces(ctx context.Context) (rows []row, err error) {
	var failures []error
	for _, a := range areas() {
		timings, err := b.timeArea(ctx, a)
		if failures = append(failures, err); err != nil {
			continue
		}
		if !b.each {
			rows = append(rows, slowestRow(fmt.Sprintf("%s: the slowest of %d", a.name, len(timings)), timings, a.name != maintenance))
			continue
		}
		for _, t := range timings {
			rows = append(rows, slowestRow(a.name+": "+t.name, []*timing{t}, a.name != maintenance))
		}
	}
	return rows, errors.Join(failures...)
}

func (b operationsBench) timeArea(ctx context.Context, a area) (timings []*timing, err error) {
	rounds := min(b.rounds, tripRounds)
	if a.name == maintenance {
		rounds = 1
	}
	byName := map[string]*timing{}
	for _, s := range slices.Concat(a.trips...) {
		if !s.aside && byName[s.name] == nil {
			byName[s.name] = &timing{name: s.name}
			timings = append(timings, byName[s.name])
		}
	}
	for _, steps := range a.trips {
		for by := range ways {
			offered := slices.ContainsFunc(steps, func(s step) bool { return !s.aside && s.offers(by) })
			for round := 0; offered && round < rounds; round++ {
				failed := eachInTurn(round, [2]*crowded{b.large, b.small}, func(i int, c *crowded) error {
					return c.traveller().travel(ctx, steps, by, func(s step, took time.Duration) {
						byName[s.name].times[i][by] = append(byName[s.name].times[i][by], took)
					})
				})
				err, offered = errors.Join(err, failed), failed == nil
			}
		}
	}
	return timings, err
}

// slowestRow has, for each way, the highest median on the crowded server, and that step's on the small one.
func slowestRow(name string, timings []*timing, everyday bool) row {
	var cells [2][]string
	var worst [2]time.Duration
	for by := range ways {
		var slowest [2]time.Duration
		for _, t := range timings {
			if len(t.times[0][by]) > 0 && median(t.times[0][by]) > slowest[0] {
				slowest = [2]time.Duration{median(t.times[0][by]), median(t.times[1][by])}
			}
		}
		for i, took := range slowest {
			cell := "-"
			if took > 0 {
				cell = fmt.Sprintf("%.1f", milliseconds(took))
			}
			cells[i] = append(cells[i], cell)
		}
		if slowest[0] > worst[0] {
			worst = slowest
		}
	}
	r := timeRow(name, worst[:1], worst[1:], 0)
	r.measured, r.floor = strings.Join(cells[0], " / ")+" ms", strings.Join(cells[1], " / ")+" ms"
	if r.target, r.met = "", true; everyday {
		r.target, r.met = fmt.Sprintf("each under %g ms", milliseconds(everydayLimit)), worst[0] < everydayLimit
	}
	return r
}

// wholeLists times the commands that print every item, beside a tenth of the items.
func (b operationsBench) wholeLists(ctx context.Context) (rows []row, err error) {
	for _, list := range []struct {
		name string
		n    int
		step
	}{
		{"versions", b.items, typing("versions $page --limit $limit", "")},
		{"assets", min(b.items/5, mostAssets), typing("asset list $page --limit $limit", "")},
		{"documents", b.items, typing("db list $page votes --limit $limit", "")},
		{"comments", b.items, typing("comments $page --limit $limit", "")},
		{"comments, after a new version", b.items, typing("comments $page --limit $limit", "").after(publishPage)},
	} {
		var times [2][]time.Duration
		for round := range min(b.rounds, tripRounds) {
			err := eachInTurn(round, [2]int{list.n, list.n / 10}, func(i, n int) error {
				t := b.large.traveller()
				t.vars["limit"] = strconv.Itoa(n)
				out, took, err := t.take(ctx, list.step, byCommand)
				if times[i] = append(times[i], took); err != nil {
					return err
				}
				var got api.List[struct{}]
				if err := json.Unmarshal(out, &got); err != nil || len(got.Items) != n || bytes.Contains(out, []byte(`"outdated":true`)) {
					return fmt.Errorf("%s: %d of %d were listed, or some lost their place", list.name, len(got.Items), n)
				}
				return nil
			})
			if err != nil {
				return rows, err
			}
		}
		rows = append(rows, timeRow(fmt.Sprintf("All %d %s, beside a tenth", list.n, list.name), times[0], times[1], 10))
	}
	return rows, nil
}

// restore reads each server's backup into a new one.
func (b operationsBench) restore(ctx context.Context) (_ []row, err error) {
	restoring := &timing{}
	for i, c := range []*crowded{b.large, b.small} {
		t := c.traveller()
		if _, _, err := t.take(ctx, typing("admin backup $n.backup", ""), byCommand); err != nil {
			return nil, err
		}
		if t.offprint, err = b.startOffprint(ctx); err != nil {
			return nil, err
		}
		_, took, err := t.take(ctx, typing("admin restore $n.backup", `!"artifacts":0`), byCommand)
		if err != nil {
			return nil, err
		}
		restoring.times[i][byCommand] = []time.Duration{took}
	}
	return []row{slowestRow(maintenance+": "+api.Restore.Name, []*timing{restoring}, false)}, nil
}

// roundTrips runs commands on the crowded server from a home of their own, on the far side of a slow link.
func (b operationsBench) roundTrips(ctx context.Context) (rows []row, err error) {
	server, err := url.Parse(b.large.url)
	if err != nil {
		return nil, err
	}
	link, err := startLink(ctx, "127.0.0.1:"+server.Port())
	if err != nil {
		return nil, err
	}
	far := b.large.traveller()
	if far.offprint, err = b.newOffprint(); err != nil {
		return nil, err
	}
	far.env = append(far.env, "OFFPRINT_SERVER="+link.url, "OFFPRINT_TOKEN="+b.large.token)
	if err := editPage(ctx, far); err != nil {
		return nil, err
	}
	overtake := func(ctx context.Context, _ *traveller) error {
		return b.large.traveller().travel(ctx, trip{do(api.ReplaceText, `$on,"old":"# Report","new":"# Summary"`, "")}, byGo, nil)
	}
	for _, s := range []step{
		typing("publish $page", `"updated"`).also("an edit"),
		typing("show $page", "$id").also("by path"),
		typing("comment $id Why?", "Why?").also("by id"),
		typing("comments $name --limit 1", " of part ").also("by name"),
		typing("pull $page .", `"written":["`+crowdedPage).after(overtake).also("a new version"),
	} {
		before := link.trips()
		_, took, err := far.take(ctx, s, byCommand)
		if err != nil {
			return rows, err
		}
		trips := link.trips() - before
		r := timeRow("Over a slow link: "+s.name, []time.Duration{took}, []time.Duration{linkDelay}, 0)
		r.ratio, r.target, r.met = fmt.Sprintf("%d round trips", trips), "at most 2", trips <= 2
		rows = append(rows, r)
	}
	return rows, nil
}
