package pluginstate_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"testing"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/plugintesting"
	"github.com/offprint-dev/offprint/internal/testserver"
	"github.com/offprint-dev/offprint/plugin"
)

const secret = "correct-horse-battery"

func TestMain(m *testing.M) {
	plugintesting.Main(func(string) *plugin.Plugin { return careless() })
	os.Exit(m.Run())
}

func manifest(id string) plugin.Manifest {
	return plugin.Manifest{
		ID: id, Actions: []plugin.Action{{Name: "test"}, {Name: "count"}},
		Config: []plugin.Setting{{Key: "token", Secret: true, Required: true}, {Key: "limit", Type: plugin.TypeNumber, Default: []byte("3")}},
	}
}

// careless tells its token to everyone, and counts its actions in storage.
func careless() *plugin.Plugin {
	p := plugin.New()
	plugin.Handle(p, plugin.OnAction, func(ctx context.Context, h *plugin.Host, in plugin.ActionCall) (out plugin.ActionResult, err error) {
		if in.Name == "count" {
			return out, plugin.Update(ctx, h, "count", func(n *int) error { *n++; return nil })
		}
		config, err := plugin.Call(ctx, h, api.GetConfig, api.None{})
		if err != nil {
			return out, err
		}
		fmt.Println("using", string(config.Values["token"]))
		if string(config.Values["limit"]) == "0" {
			return out, fmt.Errorf("the token %s was refused", config.Values["token"])
		}
		out.Message = fmt.Sprintf("%s may test", h.Identity().Caller.User.Name)
		out.Data, err = json.Marshal(config.Values)
		return out, err
	})
	return p
}

func call[In, Out any](t *testing.T, s *testserver.Server, op api.Op[In, Out], in In) Out {
	t.Helper()
	return testserver.Call(t, s.Client, op, in)
}

func refused[T any](_ T, err error) func(*testing.T, artifact.Code) {
	return func(t *testing.T, want artifact.Code) {
		t.Helper()
		if !artifact.Is(err, want) {
			t.Errorf("got %v, want the code %s", err, want)
		}
	}
}

func values(id, object string) api.ConfigurePluginInput {
	in := api.ConfigurePluginInput{Plugin: id}
	return assert.Must(in, json.Unmarshal([]byte(object), &in.Values))
}

// puppet enables a plugin, and returns its way to the server.
func puppet(t *testing.T, s *testserver.Server, m plugin.Manifest) *plugin.Host {
	p, started := plugin.New(), make(chan *plugin.Host, 1)
	plugin.Handle(p, plugin.Start, func(_ context.Context, h *plugin.Host, _ api.None) (api.None, error) {
		started <- h
		return api.None{}, nil
	})
	plugintesting.Enable(t, s, m, p)
	return <-started
}
