package e2e

import (
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/daemon"
	"github.com/offprint-dev/offprint/internal/home"
	"github.com/offprint-dev/offprint/internal/testbin"
)

func running(t *testing.T, h *testbin.Home) *daemon.Record {
	t.Helper()
	r, err := daemon.Find(home.Home(h.Dir))
	assert.OK(t, err)
	return r
}

// crash kills the home's server, and waits until its port is free.
func crash(t *testing.T, h *testbin.Home) *daemon.Record {
	t.Helper()
	r := running(t, h)
	p, err := os.FindProcess(r.PID)
	assert.OK(t, err)
	assert.OK(t, p.Kill())
	testbin.Eventually(t, "the server is dead", func() bool { return running(t, h) == nil && !accepts(r.Direct) })
	return r
}

func accepts(url string) bool {
	conn, err := net.Dial("tcp", strings.TrimPrefix(url, "http://"))
	if err == nil {
		conn.Close()
	}
	return err == nil
}

// bystander is another program on this machine, at addr. It counts the requests that reach it.
func bystander(t *testing.T, addr string) (url string, requests *atomic.Int64) {
	t.Helper()
	requests = &atomic.Int64{}
	s := &httptest.Server{Config: &http.Server{Handler: http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) })}}
	testbin.Eventually(t, addr+" is free", func() bool {
		var err error
		s.Listener, err = net.Listen("tcp", addr)
		return err == nil
	})
	s.Start()
	t.Cleanup(s.Close)
	return s.URL, requests
}

func TestFirstCommandsStartOnePrivateServer(t *testing.T) {
	h := newHome(t)
	for _, r := range together(6, func(int) testbin.Result { return h.Run("list") }) {
		if r.Exit != 0 {
			t.Errorf("%+v", r)
		}
	}
	log, err := os.ReadFile(home.Home(h.Dir).LogFile())
	assert.OK(t, err)
	if strings.Count(string(log), "\n") != 1 || !strings.HasPrefix(running(t, h).Direct, "http://127.0.0.1:") {
		t.Errorf("want one server on loopback; the log says:\n%s", log)
	}
	for name, want := range map[string]fs.FileMode{".": 0o700, "data": 0o700, "owner.token": 0o600, "server.log": 0o600} {
		info, err := os.Stat(filepath.Join(h.Dir, name))
		if assert.OK(t, err); info.Mode().Perm() != want {
			t.Errorf("%s has mode %o", name, info.Mode().Perm())
		}
	}
}

// Not parallel, like the other tests that need a freed port to stay free.
func TestServerKeepsItsPortUnlessItIsTaken(t *testing.T) {
	h := testbin.NewHome(t, bins)
	h.Write("page.md", "# Page")
	first := h.Publish("page.md")

	before := running(t, h)
	if h.OK("stop"); accepts(before.Direct) {
		t.Error("stop returned while the port was open")
	}
	if again := h.Publish("page.md"); again.URL != first.URL || again.Status != api.Unchanged {
		t.Errorf("after stop: %s is %s; it was %s", again.URL, again.Status, first.URL)
	}
	crash(t, h)
	if again := h.Publish("page.md"); again.URL != first.URL {
		t.Errorf("after a crash: %s; it was %s", again.URL, first.URL)
	}

	// The record still names the port, but another program has it.
	watch := h.Start("watch", "page.md")
	var event api.Event
	watch.Next(&event)
	_, requests := bystander(t, strings.TrimPrefix(crash(t, h).Direct, "http://"))
	h.Write("page.md", "# Edited")
	if moved := h.Publish("page.md"); moved.ID != first.ID || moved.URL == first.URL {
		t.Errorf("with the port taken: %s; it was %s", moved.URL, first.URL)
	}
	if watch.Next(&event); event.Version != 2 {
		t.Errorf("the watcher got %+v", event)
	}
	h.OK("show", first.URL)
	h.OK("show", first.ContentURL)
	if n := requests.Load(); n > 0 {
		t.Errorf("the other program got %d requests", n)
	}
}

func TestServeTakesOverAndIsNotShared(t *testing.T) {
	h := testbin.NewHome(t, bins)
	h.Write("page.md", "# Page")
	first := h.Publish("page.md")

	serve, url := h.Serve()
	if r := running(t, h); r.PID != serve.PID() || r.URL != url || h.Publish("page.md").URL != first.URL {
		t.Errorf("serve is %d at %s, and the home's server is %+v", serve.PID(), url, r)
	}
	if e := h.Fails(1, "serve", "--listen", "127.0.0.1:0"); !strings.Contains(e.Message, "already running") {
		t.Errorf("a second serve: %+v", e)
	}
	h.OK("stop")
	if r := serve.Wait(); r.Exit != 0 || r.Stdout != "" {
		t.Errorf("after stop: %+v", r)
	}

	serve, _ = h.Serve()
	if r := serve.End(os.Interrupt); r.Exit != 130 {
		t.Errorf("after Ctrl-C: %+v", r)
	}
}

// makeOlder makes the home's server look as if it came from an earlier release.
func makeOlder(t *testing.T, h *testbin.Home) *daemon.Record {
	t.Helper()
	r := running(t, h)
	b, err := os.ReadFile(filepath.Join(h.Dir, "server.json"))
	assert.OK(t, err)
	assert.OK(t, home.Home(h.Dir).Write("server.json", []byte(strings.Replace(string(b), `"api_level":`, `"api_level":-`, 1))))
	return r
}

func TestNewerBinaryReplacesOnlyABackgroundServer(t *testing.T) {
	h := newHome(t)
	h.OK("list")
	old := makeOlder(t, h)
	h.OK("list")
	if now := running(t, h); now.PID == old.PID || now.Level != api.Level {
		t.Errorf("%+v was not replaced: %+v", old, now)
	}

	serve, _ := h.Serve()
	makeOlder(t, h)
	if e := h.Fails(1, "list"); !strings.Contains(e.Message, "too old") || running(t, h).PID != serve.PID() {
		t.Errorf("with an old serve: %+v", e)
	}
}

func TestBackgroundServerNeedsNothingOfItsStarter(t *testing.T) {
	h := newHome(t)
	// As with `go run`, the binary is gone once the command ends.
	temporary := testbin.Binaries(t.TempDir())
	assert.OK(t, os.Link(bins.Path("publisher"), temporary.Path("publisher")))
	reader, writer, err := os.Pipe()
	assert.OK(t, err)
	defer reader.Close()
	cmd := h.Command("publisher", "list")
	cmd.Path, cmd.Dir, cmd.ExtraFiles = temporary.Path("publisher"), string(temporary), []*os.File{writer}
	assert.OK(t, cmd.Run())
	assert.OK(t, writer.Close())
	assert.OK(t, os.RemoveAll(string(temporary)))

	var closed atomic.Bool
	go func() {
		_, _ = io.Copy(io.Discard, reader)
		closed.Store(true)
	}()
	testbin.Eventually(t, "no process holds the inherited pipe", closed.Load)

	started := running(t, h)
	h.Write("page.md", "# Page")
	if _, _, page := get(t, h.Publish("page.md").ContentURL, h.Token()); !strings.Contains(page, "<h1") || running(t, h).PID != started.PID {
		t.Errorf("the server did not carry on: %q", page)
	}

	assert.OK(t, os.RemoveAll(h.Dir))
	testbin.Eventually(t, "the server of a deleted home has ended", func() bool { return !accepts(started.Direct) })
}

func TestDesignsyncCanBeTheServer(t *testing.T) {
	h := newHome(t)
	assert.OK(t, home.Home(h.Dir).Create())
	server := h.Command("designsync", daemon.Command)
	assert.OK(t, server.Start())
	testbin.Eventually(t, "it is ready", func() bool { return running(t, h) != nil })
	h.Write("page.md", "# Page")
	if h.Publish("page.md"); running(t, h).PID != server.Process.Pid {
		t.Error("publisher started a server of its own")
	}
	h.OK("stop")
	assert.OK(t, server.Wait())
}
