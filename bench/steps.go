package main

import (
	"context"
	"encoding/json"
	"io"
	"strings"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/plugin"
)

// area is a row of the table. Each of its trips leaves the server fit to take that trip again.
type area struct {
	name  string
	trips []trip
}

// trip is steps in order. A step's texts may hold $variables: the server's, $n, which
// is new for each trip, and those that earlier steps kept.
type trip []step

// step is one thing that a user does, in the words of each interface that offers it.
type step struct {
	name string
	// wants has, for each way, text that is in the answer or, after a "!", is not.
	wants [ways]string

	op *operation
	// input is the members of a JSON object, and body the bytes that follow them.
	input, body string
	// command is a command line. tool is a tool's name, and then the members of its arguments.
	command, tool string

	// keeps has words of the form variable=path, each a value to take from the answer.
	keeps string
	// actor is a variable: a token or, if it ends in _url, a link that signs a browser in. Unset, it is the server's owner.
	actor string
	// prepare, and a step that is aside, are not timed.
	prepare func(context.Context, *traveller) error
	aside   bool
	// times is an errand's Times.
	times int
}

// operation is an api.Op with its types erased. Each function returns the answer's bytes.
type operation struct {
	api.Spec
	byClient func(ctx context.Context, c *client.Client, input []byte, body string) ([]byte, error)
	byPlugin func(ctx context.Context, h *plugin.Host, input []byte) ([]byte, error)
}

// do is a step that HTTP and Go offer.
func do[In, Out any](op api.Op[In, Out], input, want string) step {
	return step{name: op.Name, wants: always(want), input: input, op: &operation{
		Spec: op.Spec,
		byClient: func(ctx context.Context, c *client.Client, input []byte, body string) ([]byte, error) {
			return untyped(input, body, func(in In) (Out, error) { return client.Call(ctx, c, op, in) })
		},
		byPlugin: func(ctx context.Context, h *plugin.Host, input []byte) ([]byte, error) {
			return untyped(input, "", func(in In) (Out, error) { return plugin.Call(ctx, h, op, in) })
		},
	}}
}

func untyped[In, Out any](input []byte, body string, call func(In) (Out, error)) ([]byte, error) {
	var in In
	if err := json.Unmarshal(input, &in); err != nil {
		return nil, err
	}
	if upload, ok := any(&in).(interface{ Stream() *api.Upload }); ok {
		*upload.Stream() = api.Upload{Body: strings.NewReader(body), Length: int64(len(body))}
	}
	out, err := call(in)
	if err != nil {
		return nil, err
	}
	if download, ok := any(out).(api.Download); ok {
		defer download.Body.Close()
		return io.ReadAll(download.Body)
	}
	return json.Marshal(out)
}

// typing is a step that is no one operation, named by the words before its first argument.
func typing(command, want string) step {
	name, _, _ := strings.Cut(command, " $")
	return step{name: name, wants: always(want), command: command}
}

// asking is a step that only MCP offers.
func asking(tool, want string) step {
	name, _, _ := strings.Cut(tool, " ")
	return step{name: "the tool " + name, wants: always(want), tool: tool}
}

func always(want string) [ways]string { return [ways]string{want, want, want, want} }

func (s step) wanting(by way, want string) step { s.wants[by] = want; return s }

func (s step) cli(command string) step  { s.command = command; return s }
func (s step) mcp(tool string) step     { s.tool = tool; return s }
func (s step) with(body string) step    { s.body = body; return s }
func (s step) keep(paths string) step   { s.keeps = paths; return s }
func (s step) as(actor string) step     { s.actor = actor; return s }
func (s step) also(variant string) step { s.name += ", " + variant; return s }
func (s step) repeated(times int) step  { s.times = times; return s }
func (s step) untimed() step            { s.aside = true; return s }

func (s step) after(prepare func(context.Context, *traveller) error) step {
	s.prepare = prepare
	return s
}

// way is an interface.
type way int

const (
	byCommand way = iota
	byHTTP
	// byGo is the client or, for what only a plugin may call, the SDK.
	byGo
	byMCP
	ways
)

func (w way) String() string { return [ways]string{"command", "HTTP", "Go", "MCP"}[w] }

func (s step) offers(w way) bool {
	switch w {
	case byCommand:
		return s.command != ""
	case byHTTP:
		return s.op != nil && s.op.Access != api.Plugin
	case byGo:
		return s.op != nil && !s.inBrowser()
	}
	return s.tool != ""
}

func (s step) inBrowser() bool { return strings.HasSuffix(s.actor, "_url") }
