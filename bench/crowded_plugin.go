package main

import (
	"archive/zip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/plugin"
	"github.com/offprint-dev/offprint/plugin/wire"
)

const (
	// asHelper makes this program the plugin of the operations suite.
	asHelper = "-as-helper"
	// helperPlugin is always enabled. sparePlugin is the same program, there to be installed and removed.
	helperPlugin, sparePlugin = "helper", "spare"
)

// errand is an operation for the helper to call, and then its answer and time.
type errand struct {
	Operation string
	JSON      json.RawMessage
	// Times repeats the call, each time with its own number in place of "#", since calls to a plugin have a rate.
	Times int
	Took  time.Duration
}

// helper has one of everything that a plugin can declare, and runs errands.
func helper() *plugin.Plugin {
	operations := map[string]*operation{}
	for _, a := range areas() {
		for _, s := range slices.Concat(a.trips...) {
			if s.op != nil {
				operations[s.op.Name] = s.op
			}
		}
	}
	p := plugin.New()
	plugin.Handle(p, plugin.OnTool, func(ctx context.Context, h *plugin.Host, in plugin.ToolCall) (out plugin.ToolResult, err error) {
		if in.Name == "echo" {
			return plugin.ToolResult{Text: "Echo"}, nil
		}
		var e errand
		if err := json.Unmarshal(in.Arguments, &e); err != nil {
			return out, err
		}
		input, start := string(e.JSON), time.Now()
		for i := range max(1, e.Times) {
			if e.JSON, err = operations[e.Operation].byPlugin(ctx, h, []byte(strings.ReplaceAll(input, "#", fmt.Sprint(i)))); err != nil {
				return out, err
			}
		}
		e.Took = time.Since(start)
		out.Data, err = json.Marshal(e)
		return out, err
	})
	plugin.Handle(p, plugin.OnAction, func(context.Context, *plugin.Host, plugin.ActionCall) (plugin.ActionResult, error) {
		return plugin.ActionResult{Message: "Tested"}, nil
	})
	plugin.Handle(p, plugin.HTTP, func(context.Context, *plugin.Host, plugin.HTTPRequest) (plugin.HTTPResponse, error) {
		return plugin.HTTPResponse{Payload: wire.Payload{Body: []byte("Routed")}}, nil
	})
	plugin.Handle(p, plugin.Produce, func(_ context.Context, _ *plugin.Host, in plugin.OutputRequest) (plugin.Produced, error) {
		size := int64(len(in.RequestID))
		return plugin.Produced{Size: size, SHA256: artifact.Sum([]byte(in.RequestID)), Upload: api.Upload{Body: strings.NewReader(in.RequestID), Length: size}}, nil
	})
	plugin.Handle(p, plugin.Deliver, func(context.Context, *plugin.Host, plugin.Delivery) (api.None, error) { return api.None{}, nil })
	return p
}

// throughPlugin has the helper call an operation.
func throughPlugin(ctx context.Context, c *client.Client, e errand) ([]byte, time.Duration, error) {
	arguments, err := json.Marshal(e)
	if err != nil {
		return nil, 0, err
	}
	out, err := client.Call(ctx, c, api.CallPluginTool, api.CallPluginToolInput{Plugin: helperPlugin, Tool: "errand", Arguments: arguments})
	if err == nil {
		err = json.Unmarshal(out.Data, &e)
	}
	return e.JSON, e.Took, err
}

// writePlugins makes the folders $helper and $spare, and the latter's zip as $archive.
func (c *crowded) writePlugins() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	spare := plugin.Manifest{ID: sparePlugin, Version: "1.0.0", Protocol: plugin.Protocol, Command: []string{self, asHelper}}
	full := spare
	full.ID, full.Access, full.Tasks, full.Workflows = helperPlugin, artifact.RoleCommenter, true, []string{"bench.js"}
	full.Config, full.Actions = []plugin.Setting{{Key: "motto"}}, []plugin.Action{{Name: "test"}}
	full.Panel, full.Routes = &plugin.Panel{Title: "Helper", File: "panel.html"}, []plugin.Route{{Path: "state"}}
	full.Tools = []plugin.Tool{{Name: "echo", Description: "Echoes", ReadOnly: true}, {Name: "errand", Description: "Calls an operation", Input: json.RawMessage(`{"type":"object"}`)}}
	full.Outputs = []plugin.Output{{Name: "note", MediaType: "text/plain", Extension: ".txt"}}
	for _, m := range []plugin.Manifest{full, spare} {
		manifest, _ := json.Marshal(m) // nothing in it can fail to encode
		c.known[m.ID] = filepath.Join(c.dir, m.ID)
		for name, text := range map[string]string{plugin.ManifestFile: string(manifest), "bench.js": benchWorkflow, "panel.html": "<p>Helper"} {
			if err := writeFile(filepath.Join(c.known[m.ID], name), text); err != nil {
				return fmt.Errorf("write a plugin: %w", err)
			}
		}
	}
	var archive strings.Builder
	zipped := zip.NewWriter(&archive)
	err = errors.Join(zipped.AddFS(os.DirFS(c.known[sparePlugin])), zipped.Close())
	c.known["archive"] = archive.String()
	return err
}
