package harness_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/offprint-dev/offprint/design/harness"
	"github.com/offprint-dev/offprint/internal/browsertest"
	"github.com/offprint-dev/offprint/internal/designtest"
)

// site serves the page of a fixture's stories.jsx, with its preview.jsx, in a browser.
type site struct {
	*browsertest.Tab
	t   *testing.T
	url string
}

func open(t *testing.T, files map[string]string, aliases map[string]string) site {
	t.Helper()
	t.Parallel()
	dir := designtest.Repo(t, files)
	entry := harness.Imports([]byte(files["stories.jsx"]))
	setup := ""
	if files["preview.jsx"] != "" {
		entry, setup = entry+`import * as preview from "./preview.jsx";`, "preview"
	}
	entry += fmt.Sprintf(`import * as stories from "./stories.jsx"; run({setup: [%s], stories, file: "stories.jsx"});`, setup)
	built := api.Build(api.BuildOptions{
		Stdin: &api.StdinOptions{Contents: entry, ResolveDir: dir}, AbsWorkingDir: dir, Outfile: filepath.Join(dir, "page.js"),
		Bundle: true, Format: api.FormatESModule, JSX: api.JSXAutomatic, MinifyWhitespace: true, MinifyIdentifiers: true,
		Define: map[string]string{"process.env.NODE_ENV": `"production"`}, Alias: aliases,
		Plugins: []api.Plugin{harness.Plugin(dir)},
	})
	if len(built.Errors) > 0 {
		t.Fatal(api.FormatMessages(built.Errors, api.FormatMessagesOptions{}))
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Access-Control-Allow-Origin", "*")
		switch r.URL.Path {
		case "/page.js":
			w.Header().Set("Content-Type", "text/javascript")
			_, _ = w.Write(built.OutputFiles[0].Contents)
		case "/", "/lost":
			script := strings.TrimPrefix(r.URL.Path, "/") + "page.js"
			_, _ = fmt.Fprintf(w, `<!doctype html><meta charset="utf-8">%s%s<body><div id="storybook-root"></div>%s<script type="module" src="%s"></script>`,
				harness.Head(), files["head.html"], files["body.html"], script)
		default:
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return site{Tab: browsertest.Open(t, "about:blank"), t: t, url: server.URL}
}

type outcome struct {
	Status, Message, Stack string
	Skip                   bool
	Delay                  int
	// Text is the root's at the moment when the story settled.
	Text string
}

func address(export, globals string) string {
	return "/?" + url.Values{"id": {"kit--it"}, "export": {export}, "name": {export}, "title": {"Kit"}, "globals": {globals}}.Encode()
}

func (s site) visit(path string) (o outcome) {
	s.t.Helper()
	s.Goto(s.url + path)
	text := s.Text(`__offprintStory.then((o) => JSON.stringify({...o, text: document.getElementById("storybook-root").textContent}))`)
	if err := json.Unmarshal([]byte(text), &o); err != nil {
		s.t.Fatal(err)
	}
	return o
}

func (s site) show(export string) outcome { return s.visit(address(export, "")) }

// shows checks the text of each story.
func (s site) shows(texts map[string]string) {
	s.t.Helper()
	for export, want := range texts {
		if got := s.show(export); got.Status != "ok" || got.Text != want {
			s.t.Errorf("%s: want %q, got %+v", export, want, got)
		}
	}
}

// fails checks a part of each story's error.
func (s site) fails(messages map[string]string) {
	s.t.Helper()
	for export, want := range messages {
		if got := s.show(export); got.Status != "error" || !strings.Contains(got.Message, want) {
			s.t.Errorf("%s: want the error %q, got %+v", export, want, got)
		}
	}
}

func (s site) holds(script string) {
	s.t.Helper()
	if got := s.Eval(script); got != true {
		s.t.Errorf("%s is %v", script, got)
	}
}
