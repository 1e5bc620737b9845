// Package mcp tests `publisher mcp` from outside, through the official TypeScript client.
package mcp

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	esbuild "github.com/evanw/esbuild/pkg/api"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/testbin"
)

// The protocol's revisions. They put a question to the person in different ways.
const (
	current  = "2026-07-28"
	previous = "2025-11-25"
)

var bins testbin.Binaries

func TestMain(m *testing.M) { testbin.Main(m, &bins) }

var dependOnSources = sync.OnceValue(func() error { return testbin.DependOn("../..") })

// relayAddress starts relay.ts, which all tests share and which ends with this process.
var relayAddress = sync.OnceValues(func() (string, error) {
	source, err := os.ReadFile("relay.ts")
	if err != nil {
		return "", err
	}
	// Debian's Node cannot run TypeScript.
	script := esbuild.Transform(string(source), esbuild.TransformOptions{Loader: esbuild.LoaderTS})
	if len(script.Errors) > 0 {
		return "", errors.New(script.Errors[0].Text)
	}
	cmd := exec.CommandContext(context.Background(), "node", "--input-type=module", "--eval", string(script.Code))
	cmd.Stderr = os.Stderr
	_, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		return "", err
	}
	// Waiting also keeps its input from being collected, and so closed.
	go func() { _ = cmd.Wait() }()
	var port string
	if _, err := fmt.Fscan(stdout, &port); err != nil {
		return "", fmt.Errorf("the relay did not start; has `npm ci` run? %w", err)
	}
	return "127.0.0.1:" + port, nil
})

// desk is a person's machine, and the revision that their client speaks.
type desk struct {
	*testbin.Home
	t        *testing.T
	revision string
}

func onBoth(t *testing.T, test func(*testing.T, desk)) {
	t.Helper()
	on(t, []string{current, previous}, test)
}

// on runs a test on each of the revisions, in a home of its own.
func on(t *testing.T, revisions []string, test func(*testing.T, desk)) {
	t.Helper()
	assert.OK(t, dependOnSources())
	t.Parallel()
	for _, revision := range revisions {
		t.Run(revision, func(t *testing.T) {
			t.Parallel()
			test(t, desk{testbin.NewHome(t, bins), t, revision})
		})
	}
}

// colleague is another user of the desk's server, with a role on a page there.
func (d desk) colleague(name, role string, p testbin.Published) *testbin.Home {
	d.t.Helper()
	var token api.NewToken
	d.OK("user", "add", name)
	d.OK("share", p.ID, "--with", name, "--role", role)
	d.JSON(&token, "token", "create", "--user", name)
	server, _, _ := strings.Cut(p.URL, "/a/")
	return testbin.NewHome(d.t, bins).With("OFFPRINT_SERVER="+server, "OFFPRINT_TOKEN="+token.Token)
}

// page publishes a page that can have documents and assets, as the person.
func (d desk) page(name string) testbin.Published {
	d.t.Helper()
	d.Write(name, "---\ncapabilities: [db, assets, data]\n---\n# Plan\n\nWe ship on Monday.\n")
	return d.Publish(name)
}

func comment(h *testbin.Home, ref, text string) string {
	var made struct{ Thread string }
	h.JSON(&made, "comment", ref, text)
	return made.Thread
}

func lacks(t *testing.T, text, part string) {
	t.Helper()
	if strings.Contains(text, part) {
		t.Errorf("%q is in %.2000s", part, text)
	}
}
