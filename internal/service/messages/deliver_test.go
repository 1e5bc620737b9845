//go:build unix

package messages_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/server"
	"github.com/offprint-dev/offprint/internal/testpg"
	"github.com/offprint-dev/offprint/internal/testserver"
	"github.com/offprint-dev/offprint/plugin"
)

func hang(ctx context.Context, _ plugin.Delivery) error {
	<-ctx.Done()
	return ctx.Err()
}

func TestEachChangeIsDeliveredBesideAHungPlugin(t *testing.T) {
	t.Parallel()
	s := testserver.Start(t)
	target := page(t, s)
	say(t, s.Client, target, "Before its time")
	hung := newEar(t, manifest("hung", artifact.RoleViewer, api.EventComment))
	hung.answer = hang
	hung.enable(s)
	bot := newEar(t, manifest("bot", artifact.RoleCommenter, api.EventComment, api.EventDeleted)).enable(s)

	thread := say(t, s.Client, target, "0")
	as(bot, s, api.SendMessage, api.SendMessageInput{Target: target, Thread: thread.Thread, Text: "Its own", Key: "k"})
	as(bot, s, api.ResolveThread, thread)
	for i := 1; i < 10; i++ {
		testserver.Call(t, s.Client, api.Reply, api.ReplyInput{ThreadInput: thread, Text: strconv.Itoa(i)})
	}
	hung.want("0")
	var last plugin.Delivery
	for i := range 10 {
		last = bot.want(strconv.Itoa(i))
		equal(t, last.Message.Kind, api.AuthorPerson)
	}
	testserver.Call(t, s.Client, api.EditComment, api.EditCommentInput{MessageInput: api.MessageInput{ThreadInput: thread}, Text: "Nine"})
	testserver.Call(t, s.Client, api.DeleteComment, api.MessageInput{ThreadInput: thread})
	testserver.Call(t, s.Client, api.ReopenThread, thread)
	for _, want := range [][2]string{{"edited", last.Message.ID}, {"deleted", last.Message.ID}, {"reopened", ""}} {
		e := receive(t, bot.heard).Event
		equal(t, [2]string{string(e.Change), e.Message}, want)
	}
	testserver.Call(t, s.Client, api.DeleteArtifact, target)
	equal(t, receive(t, bot.heard).Event.Type, api.EventDeleted)
}

func TestSubscriptions(t *testing.T) {
	t.Parallel()
	s := testserver.Start(t)
	target, other, bot := page(t, s), page(t, s), newEar(t, manifest("bot", "")).enable(s)
	testserver.Call(t, s.Client, api.Share, api.ShareInput{Target: target, Circles: api.Circles{Public: true}})
	_, err := try(bot, s, api.Subscribe, api.SubscribeInput{Target: target})
	refused(t, err, artifact.CodeForbidden)
	s.Share(t, target.Artifact, "bot", artifact.RoleViewer)
	s.Share(t, other.Artifact, "bot", artifact.RoleViewer)
	_, err = try(bot, s, api.Subscribe, api.SubscribeInput{Target: target, Subscription: api.Subscription{Events: []api.EventType{"comments"}}})
	refused(t, err, artifact.CodeInvalid)

	thread := say(t, s.Client, target, "Before")
	as(bot, s, api.Subscribe, api.SubscribeInput{Target: target, Subscription: api.Subscription{Thread: thread.Thread}})
	as(bot, s, api.Subscribe, api.SubscribeInput{Target: other, Subscription: api.Subscription{Events: []api.EventType{api.EventComment}}})
	equal(t, as(bot, s, api.ListSubscriptions, target).Items, []api.Subscription{{Thread: thread.Thread}})
	say(t, s.Client, target, "In another thread")
	testserver.Call(t, s.Client, api.Reply, api.ReplyInput{ThreadInput: thread, Text: "In this one"})
	bot.want("In this one")

	// The later of two events, by their numbers too, shows that the earlier was passed over.
	passedOver := func() {
		testserver.Call(t, s.Client, api.Reply, api.ReplyInput{ThreadInput: thread, Text: "Unheard"})
		for range 2 {
			say(t, s.Client, other, "Heard")
			bot.want("Heard")
		}
	}
	as(bot, s, api.Unsubscribe, api.UnsubscribeInput{Target: target, Thread: thread.Thread})
	s.Publish(t, other.Artifact, "a.md", map[string]string{"a.md": "Of another type"})
	passedOver()
	as(bot, s, api.Subscribe, api.SubscribeInput{Target: target})
	testserver.Call(t, s.Client, api.Unshare, api.UnshareInput{Target: target, Circles: api.Circles{People: []string{"bot"}}})
	passedOver()
}

func TestAFailureHoldsUpOnlyItsArtifact(t *testing.T) {
	t.Parallel()
	s := testserver.Start(t)
	stuck, free, bot := page(t, s), page(t, s), newEar(t, manifest("bot", artifact.RoleViewer, api.EventComment))
	var mended atomic.Bool
	bot.answer = func(_ context.Context, d plugin.Delivery) error {
		if d.Message.Text == "free" {
			mended.Store(true)
		}
		if !mended.Load() {
			return errors.New("not yet")
		}
		return nil
	}
	bot.enable(s)
	say(t, s.Client, stuck, "first")
	say(t, s.Client, stuck, "second")
	first := bot.want("first")
	say(t, s.Client, free, "free")
	for d := receive(t, bot.heard); d.Message.Text != "free"; d = receive(t, bot.heard) {
		equal(t, d, first)
	}
	equal(t, bot.want("first"), first)
	bot.want("second")
	say(t, s.Client, stuck, "third")
	bot.want("third")
}

func TestWhatWaitsOutlastsARestartAndADisable(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	start := func(t *testing.T) *testserver.Server {
		return testserver.Start(t, func(c *server.Config) { c.DataDir = dir })
	}
	m := manifest("bot", artifact.RoleViewer, api.EventComment)
	var target api.Target
	var first plugin.Delivery
	t.Run("before", func(t *testing.T) {
		s, bot := start(t), newEar(t, m)
		target, bot.answer = page(t, s), hang
		bot.enable(s)
		say(t, s.Client, target, "first")
		say(t, s.Client, target, "second")
		first = bot.want("first")
	})
	s, bot := start(t), newEar(t, m)
	var awake atomic.Bool
	bot.answer = func(ctx context.Context, d plugin.Delivery) error {
		if awake.Swap(true) {
			return nil
		}
		return hang(ctx, d)
	}
	equal(t, bot.enable(s).want("first"), first)
	_, err := s.Plugins.Disable(t.Context(), "bot")
	assert.OK(t, err)
	say(t, s.Client, target, "while disabled")
	_, err = s.Plugins.Enable(t.Context(), "bot", false)
	assert.OK(t, err)
	say(t, s.Client, target, "third")
	for _, text := range []string{"first", "second", "third"} {
		bot.want(text)
	}
}

func TestMissedTicksRunAsOne(t *testing.T) {
	t.Parallel()
	s, m := testserver.Start(t), manifest("bot", "")
	m.Schedules = []plugin.Schedule{{Name: "poll", Every: "1s"}}
	yesterday := time.Now().Add(-24 * time.Hour).UTC().Truncate(time.Second)
	_, err := s.Core.Store.ScheduleDue(t.Context(), "bot", "poll", "1s", yesterday)
	assert.OK(t, err)
	began := time.Now()
	bot := newEar(t, m).enable(s)
	equal(t, receive(t, bot.ticks), plugin.Tick{Name: "poll", Time: yesterday})
	if next := receive(t, bot.ticks); next.Time.Before(began) {
		t.Errorf("a second missed tick ran: %+v", next)
	}
}

func TestOneOfTwoNodesTakesEach(t *testing.T) {
	t.Parallel()
	database, packs := testpg.Start(t).Database(t), t.TempDir()
	start := func(t *testing.T) *testserver.Server {
		return testserver.Start(t, func(c *server.Config) {
			c.Database = database
			assert.OK(t, os.Symlink(packs, filepath.Join(c.DataDir, "packs")))
		})
	}
	m := manifest("bot", artifact.RoleViewer, api.EventComment)
	m.Schedules = []plugin.Schedule{{Name: "poll", Every: "1s"}}
	stays, bot := start(t), newEar(t, m)
	targets := []api.Target{page(t, stays), page(t, stays), page(t, stays)}
	var tick plugin.Tick
	laterTick := func() {
		next := receive(t, bot.ticks)
		if !next.Time.After(tick.Time) {
			t.Errorf("the tick %v followed %v", next.Time, tick.Time)
		}
		tick = next
	}
	t.Run("together", func(t *testing.T) {
		leaves, twin := start(t), *bot
		twin.t = t
		twin.enable(leaves)
		say(t, stays.Client, targets[0], "led by the node that leaves")
		twin.want("led by the node that leaves")
		bot.enable(stays)
		const each = 15
		var writers sync.WaitGroup
		for i, target := range targets {
			writers.Go(func() {
				random := rand.New(rand.NewPCG(1, uint64(i)))
				for n := range each {
					say(t, []*testserver.Server{stays, leaves}[random.IntN(2)].Client, target, strconv.Itoa(n))
				}
			})
		}
		writers.Wait()
		counts := map[string]int{}
		for range each * len(targets) {
			d := receive(t, bot.heard)
			equal(t, d.Message.Text, strconv.Itoa(counts[d.Event.Artifact]))
			counts[d.Event.Artifact]++
		}
		laterTick()
		laterTick()
	})
	say(t, stays.Client, targets[0], "taken over")
	bot.want("taken over")
	laterTick()
}
