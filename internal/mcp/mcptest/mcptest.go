// Package mcptest drives tools inside a test, through the SDK's own client, with a scripted person to answer their questions.
package mcptest

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/artifact/scope"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/cli"
	"github.com/offprint-dev/offprint/internal/cli/term"
	"github.com/offprint-dev/offprint/internal/consent"
	"github.com/offprint-dev/offprint/internal/mcp"
	"github.com/offprint-dev/offprint/internal/testserver"
)

// The protocol's revisions, which ask questions in different ways.
const (
	Current  = "2026-07-28"
	Previous = "2025-11-25"
)

// Options sets up a connection. The zero value is the owner's agent in a new folder, with a person who agrees to everything.
type Options struct {
	Token    string
	Dir      string
	Home     string
	Allow    []string
	Deny     []string
	ReadOnly bool
	// CannotAsk makes a client without elicitation.
	CannotAsk bool
	Revision  string
	// Roots are the client's, as URIs.
	Roots []string
	// Manual hands the test each question of the current revision, as a result.
	Manual bool
}

// Agent is one connection.
type Agent struct {
	// Dir is the working folder, and Home is Offprint's.
	Dir, Home string
	Server    *mcp.Server
	Client    *sdk.Client
	Session   *sdk.ClientSession

	t         testing.TB
	mu        sync.Mutex
	answer    func(question string) bool
	questions []string
	outputs   map[string]*jsonschema.Resolved
}

// Start connects to the tools that register adds, until the test ends. on may be nil if they reach no server.
func Start(t testing.TB, on *testserver.Server, o Options, register ...func(*mcp.Server)) *Agent {
	t.Helper()
	a := &Agent{t: t, Dir: folder(t, o.Dir), Home: folder(t, o.Home), outputs: map[string]*jsonschema.Resolved{}}
	env := map[string]string{"OFFPRINT_HOME": a.Home}
	if on != nil {
		env[cli.ServerVariable], env[cli.TokenVariable] = on.URL, cmp.Or(o.Token, on.Token)
	}
	getenv := func(name string) string { return env[name] }
	ledger, err := consent.NewLedger(o.Allow)
	assert.OK(t, err)
	a.Server = mcp.New(context.Background(), mcp.Options{
		App: &cli.App{Getenv: getenv, Err: term.NewWriter(os.Stderr, getenv)}, Ledger: ledger, ReadOnly: o.ReadOnly,
		Files: scope.Scope{Roots: []string{a.Dir}, Deny: o.Deny, Private: []string{a.Home}},
	})
	for _, add := range register {
		add(a.Server)
	}
	a.connect(o)
	a.LearnTools()
	return a
}

// LearnTools reads the schemas that results are held to.
func (a *Agent) LearnTools() {
	t := a.t
	for tool, err := range a.Session.Tools(t.Context(), nil) {
		assert.OK(t, err)
		var schema jsonschema.Schema
		recode(t, tool.OutputSchema, &schema)
		a.outputs[tool.Name], err = schema.Resolve(nil)
		assert.OK(t, err)
	}
}

//nolint:staticcheck // Roots are deprecated, but clients still send them.
func (a *Agent) connect(o Options) {
	options := &sdk.ClientOptions{MultiRoundTrip: &sdk.MultiRoundTripOptions{Disabled: o.Manual}}
	if !o.CannotAsk {
		options.ElicitationHandler = a.elicit
	}
	if o.Roots == nil {
		options.Capabilities = &sdk.ClientCapabilities{}
	}
	a.Client = sdk.NewClient(&sdk.Implementation{Name: "test", Version: "1"}, options)
	for _, uri := range o.Roots {
		a.Client.AddRoots(&sdk.Root{URI: uri})
	}
	serverIn, clientOut := io.Pipe()
	clientIn, serverOut := io.Pipe()
	served := make(chan struct{})
	go func() {
		defer close(served)
		_ = a.Server.Serve(serverIn, serverOut) // A test may end in the middle of a call.
	}()
	var err error
	a.Session, err = a.Client.Connect(context.Background(), &sdk.IOTransport{Reader: clientIn, Writer: clientOut},
		&sdk.ClientSessionOptions{ProtocolVersion: cmp.Or(o.Revision, Current)})
	assert.OK(a.t, err)
	a.t.Cleanup(func() {
		_ = clientOut.Close()
		<-served
		_ = a.Session.Close()
	})
}

func (a *Agent) elicit(_ context.Context, r *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
	a.mu.Lock()
	a.questions = append(a.questions, r.Params.Message)
	answer := a.answer
	a.mu.Unlock()
	if answer != nil && !answer(r.Params.Message) {
		return &sdk.ElicitResult{Action: "decline"}, nil
	}
	return &sdk.ElicitResult{Action: "accept"}, nil
}

// Answer sets how the person answers from now on. It runs while the tool waits. With nil they agree.
func (a *Agent) Answer(agree func(question string) bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.answer = agree
}

// No is a person who declines.
func No(string) bool { return false }

// Asked returns the questions put since it was last called.
func (a *Agent) Asked() []string {
	a.mu.Lock()
	defer a.mu.Unlock()
	asked := a.questions
	a.questions = nil
	return asked
}

// Write puts a file in the working folder, and returns its absolute path.
func (a *Agent) Write(name, text string) string {
	a.t.Helper()
	path := filepath.Join(a.Dir, name)
	assert.OK(a.t, os.MkdirAll(filepath.Dir(path), 0o750))
	assert.OK(a.t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// Args are a tool's arguments.
type Args = map[string]any

// Result is what a tool answered.
type Result struct {
	// Text is the result's JSON, or the failure's.
	Text   string
	Err    *artifact.Error
	Images [][]byte
}

// Call calls a tool, and fails the test if the result breaks the tool's output schema.
func (a *Agent) Call(name string, args Args) Result {
	a.t.Helper()
	raw, err := a.Session.CallTool(a.t.Context(), &sdk.CallToolParams{Name: name, Arguments: args})
	assert.OK(a.t, err)
	var r Result
	for _, content := range raw.Content {
		switch c := content.(type) {
		case *sdk.TextContent:
			r.Text += c.Text
		case *sdk.ImageContent:
			r.Images = append(r.Images, c.Data)
		}
	}
	if raw.IsError {
		var failure api.Failure
		assert.OK(a.t, json.Unmarshal([]byte(r.Text), &failure))
		r.Err = failure.Error
		return r
	}
	var structured any
	recode(a.t, raw.StructuredContent, &structured)
	assert.OK(a.t, a.outputs[name].Validate(structured))
	return r
}

// OK calls a tool that must succeed, and decodes its result into out, unless that is nil.
func (a *Agent) OK(name string, args Args, out any) Result {
	a.t.Helper()
	r := a.Call(name, args)
	if r.Err != nil {
		a.t.Fatalf("%s %v: %s", name, args, r.Text)
	}
	if out != nil {
		assert.OK(a.t, json.Unmarshal([]byte(r.Text), out))
	}
	return r
}

// Refused calls a tool that must fail with the code, and returns the failure's JSON.
func (a *Agent) Refused(name string, args Args, code artifact.Code) string {
	a.t.Helper()
	r := a.Call(name, args)
	if r.Err == nil || r.Err.Code != code {
		a.t.Fatalf("%s %v: want %s, got %s", name, args, code, r.Text)
	}
	return r.Text
}

func folder(t testing.TB, dir string) string {
	t.Helper()
	if dir == "" {
		dir = t.TempDir()
	}
	dir, err := filepath.EvalSymlinks(dir)
	assert.OK(t, err)
	return dir
}

func recode(t testing.TB, from, into any) {
	t.Helper()
	text, err := json.Marshal(from)
	assert.OK(t, err)
	assert.OK(t, json.Unmarshal(text, into))
}
