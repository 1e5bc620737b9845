package publisher_test

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/offprint-dev/offprint/internal/cli"
	"github.com/offprint-dev/offprint/internal/cli/publisher"
	"github.com/offprint-dev/offprint/internal/cli/term"
	"github.com/offprint-dev/offprint/internal/testserver"
)

// interrupter stands for a person who presses Ctrl-C at the first output.
type interrupter struct {
	text   string
	cancel func()
}

func (w *interrupter) Write(p []byte) (int, error) {
	w.text += string(p)
	w.cancel()
	return len(p), nil
}

func interrupt(t *testing.T, env map[string]string, args ...string) (stdout, stderr string) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	getenv := func(name string) string { return env[name] }
	out, errs := &interrupter{cancel: cancel}, &bytes.Buffer{}
	app := &cli.App{Out: &term.Writer{Raw: out}, Err: &term.Writer{Raw: errs}, Getenv: getenv}
	if code := app.Run(ctx, publisher.New(app), args); code != 130 {
		t.Fatalf("%v exited %d: %s", args, code, errs)
	}
	return out.text, errs.String()
}

func TestInterruptedWatching(t *testing.T) {
	s := testserver.Start(t)
	id := s.Publish(t, "", "a.md", map[string]string{"a.md": "x"}).ID
	env := map[string]string{
		"OFFPRINT_HOME": t.TempDir(), "OFFPRINT_SERVER": s.Client.URL(),
		"OFFPRINT_TOKEN": s.Token,
	}
	page := filepath.Join(t.TempDir(), "p.md")
	if err := os.WriteFile(page, []byte("x"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, args := range [][]string{{"watch", id, "--since", "1"}, {"publish", page, "--watch"}} {
		if _, stderr := interrupt(t, env, args...); strings.Contains(stderr, "interrupted") || strings.Contains(stderr, "beyond") {
			t.Errorf("%v printed %q", args, stderr)
		}
	}
	if _, stderr := interrupt(t, env, "watch", id, "--json"); !strings.Contains(stderr, "\"interrupted\"") {
		t.Errorf("with --json: %q", stderr)
	}
	if _, stderr := interrupt(t, env, "watch", id, "--since", "99"); !strings.Contains(stderr, "beyond the log") {
		t.Errorf("with --since 99: %q", stderr)
	}
}

func TestServeGivesItsDirectURL(t *testing.T) {
	stdout, _ := interrupt(t, map[string]string{"OFFPRINT_HOME": t.TempDir()}, "serve", "--json")
	if !strings.Contains(stdout, "\"direct_url\":\"http://") {
		t.Errorf("it printed %q", stdout)
	}
}
