package mcp

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/testbin"
)

type object = map[string]any

// client is what an MCP client can do. With mute, it cannot ask its person.
type client struct {
	mute  bool
	roots []string
}

// agent is one connection to `publisher mcp`. A breach of the protocol, or a
// result that does not fit its tool's output schema, ends the test.
type agent struct {
	greeting
	t    *testing.T
	conn *net.TCPConn
	in   *json.Decoder
	// agrees says yes to the questions that a test cannot tell the time of, and agreed keeps them.
	agrees bool
	agreed string
}

type greeting struct {
	Revision, Instructions string
	Tools                  []struct{ Name string }
}

// message is a line from the relay.
type message struct {
	greeting
	Fault, Question string
	Result          struct {
		IsError           bool
		StructuredContent object
		Content           []struct {
			Text, MimeType string
			Data           []byte
		}
	}
}

func (d desk) connect(c client, flags ...string) *agent {
	d.t.Helper()
	address, err := relayAddress()
	assert.OK(d.t, err)
	conn, err := new(net.Dialer).DialContext(d.t.Context(), "tcp", address)
	assert.OK(d.t, err)
	assert.OK(d.t, conn.SetDeadline(time.Now().Add(5*time.Minute)))
	a := &agent{t: d.t, conn: conn.(*net.TCPConn), in: json.NewDecoder(conn)}
	d.t.Cleanup(a.hangUp)
	env := map[string]string{}
	for _, variable := range d.Env {
		name, value, _ := strings.Cut(variable, "=")
		env[name] = value
	}
	a.send(object{
		"server":   object{"command": bins.Path("publisher"), "args": append([]string{"mcp"}, flags...), "cwd": d.Work, "env": env},
		"revision": d.revision, "elicits": !c.mute, "roots": c.roots,
	})
	if a.greeting = a.receive().greeting; a.Revision != d.revision {
		d.t.Fatalf("they agreed on revision %q, not %s", a.Revision, d.revision)
	}
	return a
}

// hangUp returns once the server's process has ended.
func (a *agent) hangUp() {
	_ = a.conn.CloseWrite()
	_, _ = io.Copy(io.Discard, a.conn)
	_ = a.conn.Close()
}

func (a *agent) send(v object) {
	a.t.Helper()
	assert.OK(a.t, json.NewEncoder(a.conn).Encode(v))
}

func (a *agent) receive() (m message) {
	a.t.Helper()
	assert.OK(a.t, a.in.Decode(&m))
	if m.Fault != "" {
		a.t.Fatalf("the client failed: %s", m.Fault)
	}
	return m
}

// call is a tool's call that is under way. A test names each question that it expects, and then the outcome.
type call struct {
	*agent
	// about is the call, for a failure's message.
	about string
}

func (a *agent) call(tool string, arguments object) call {
	a.t.Helper()
	a.send(object{"name": tool, "arguments": arguments})
	return call{a, fmt.Sprintf("%s %.200v", tool, arguments)}
}

// asks waits for a question that shows each of parts.
func (c call) asks(parts ...string) call {
	c.t.Helper()
	m := c.receive()
	if m.Question == "" {
		c.t.Fatalf("%s did not ask: %.2000v", c.about, m.Result.Content[0].Text)
	}
	testbin.Contains(c.t, m.Question, parts...)
	return c
}

func (c call) answer(action string) call {
	c.t.Helper()
	if action == "accept" {
		c.send(object{"action": action, "content": object{}})
	} else {
		c.send(object{"action": action})
	}
	return c
}

func (c call) accepted(parts ...string) call { c.t.Helper(); return c.asks(parts...).answer("accept") }

// declined says no to the next question, which must end the call.
func (c call) declined(parts ...string) {
	c.t.Helper()
	c.asks(parts...).answer("decline").refused("not_allowed")
}

func (c call) end(wantError bool) (m message, text string) {
	c.t.Helper()
	for m = c.receive(); m.Question != ""; m = c.receive() {
		if !c.agrees {
			c.t.Fatalf("%s asked: %s", c.about, m.Question)
		}
		c.agreed += m.Question
		c.answer("accept")
	}
	if text = m.Result.Content[0].Text; m.Result.IsError != wantError {
		c.t.Fatalf("%s: isError is %t: %.2000s", c.about, m.Result.IsError, text)
	}
	return m, text
}

// result is what a tool returned.
type result struct {
	fields object
	text   string
	png    []byte
}

func (c call) ok() result {
	c.t.Helper()
	m, text := c.end(false)
	r := result{text: text}
	if err := json.Unmarshal([]byte(text), &r.fields); err != nil || !reflect.DeepEqual(r.fields, m.Result.StructuredContent) {
		c.t.Errorf("%s: its text and its structured content differ: %s, %v", c.about, text, m.Result.StructuredContent)
	}
	for _, content := range m.Result.Content {
		if content.MimeType == "image/png" {
			r.png = content.Data
		}
	}
	return r
}

// gives is ok for a result whose JSON holds each of parts.
func (c call) gives(parts ...string) result {
	c.t.Helper()
	r := c.ok()
	testbin.Contains(c.t, r.text, parts...)
	return r
}

// refused returns the error, which must hold each of parts.
func (c call) refused(parts ...string) string {
	c.t.Helper()
	_, text := c.end(true)
	testbin.Contains(c.t, text, parts...)
	return text
}
