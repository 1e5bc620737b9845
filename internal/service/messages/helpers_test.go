//go:build unix

package messages_test

import (
	"context"
	"reflect"
	"testing"
	"time"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/plugintesting"
	"github.com/offprint-dev/offprint/internal/service"
	"github.com/offprint-dev/offprint/internal/testserver"
	"github.com/offprint-dev/offprint/plugin"
)

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v, want %+v", got, want)
	}
}

func refused(t *testing.T, err error, code artifact.Code) {
	t.Helper()
	if !artifact.Is(err, code) {
		t.Fatalf("got %v, want the code %s", err, code)
	}
}

func receive[T any](t *testing.T, c <-chan T) (v T) {
	t.Helper()
	select {
	case v = <-c:
	case <-time.After(time.Minute):
		t.Fatal("nothing came")
	}
	return v
}

func page(t *testing.T, s *testserver.Server) api.Target {
	return api.Target{Artifact: s.Publish(t, "", "a.md", map[string]string{"a.md": "# Plan"}).ID}
}

func say(t *testing.T, c *client.Client, target api.Target, text string) api.ThreadInput {
	t.Helper()
	return api.ThreadInput{Target: target, Thread: testserver.Call(t, c, api.AddComment, api.AddCommentInput{Target: target, Text: text}).ID}
}

func manifest(id string, access artifact.Role, events ...api.EventType) plugin.Manifest {
	return plugin.Manifest{ID: id, Version: "1.0.0", Protocol: plugin.Protocol, Access: access, Events: events}
}

// ear is a plugin that passes on what it is sent.
type ear struct {
	t     *testing.T
	m     plugin.Manifest
	heard chan plugin.Delivery
	ticks chan plugin.Tick
	// answer, if set, gives the result of each delivery.
	answer func(context.Context, plugin.Delivery) error
}

func newEar(t *testing.T, m plugin.Manifest) *ear {
	return &ear{t: t, m: m, heard: make(chan plugin.Delivery, 1000), ticks: make(chan plugin.Tick)}
}

func (e *ear) plugin() *plugin.Plugin {
	p := plugin.New()
	plugin.Handle(p, plugin.Deliver, func(ctx context.Context, _ *plugin.Host, d plugin.Delivery) (none api.None, err error) {
		if e.heard <- d; e.answer != nil {
			err = e.answer(ctx, d)
		}
		return none, err
	})
	plugin.Handle(p, plugin.OnSchedule, func(ctx context.Context, _ *plugin.Host, tick plugin.Tick) (api.None, error) {
		select {
		case e.ticks <- tick:
		case <-ctx.Done():
		}
		return api.None{}, nil
	})
	return p
}

func (e *ear) enable(s *testserver.Server) *ear {
	plugintesting.Enable(e.t, s, e.m, e.plugin())
	return e
}

// want checks that the next delivery is the new message with that text.
func (e *ear) want(text string) plugin.Delivery {
	e.t.Helper()
	d := receive(e.t, e.heard)
	if d.Message == nil || d.Message.Text != text {
		e.t.Fatalf("%s got %+v with %+v, not %q", e.m.ID, d, d.Message, text)
	}
	return d
}

func try[In, Out any](e *ear, s *testserver.Server, op api.Op[In, Out], in In) (Out, error) {
	p, err := s.Plugins.Get(e.t.Context(), e.m.ID)
	assert.OK(e.t, err)
	return service.Invoke(e.t.Context(), s.Core, p.Actor, op, in)
}

// as calls an operation as the plugin.
func as[In, Out any](e *ear, s *testserver.Server, op api.Op[In, Out], in In) Out {
	e.t.Helper()
	out, err := try(e, s, op, in)
	assert.OK(e.t, err)
	return out
}
