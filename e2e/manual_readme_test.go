package e2e

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/shlex"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/design/config"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/designtest"
	"github.com/offprint-dev/offprint/internal/testbin"
)

// TestManualReadmeRuns follows the README's blocks from top to bottom, in one clean home and a copy of the examples.
func TestManualReadmeRuns(t *testing.T) {
	h := newHome(t).With("npm_config_offline=true")
	for name, text := range exampleFiles(t) {
		h.Write(name, text)
	}
	for _, code := range readManualPage(t, "README.md").code {
		if !code.block {
			continue
		}
		if code.language != "sh" {
			t.Fatalf("no rule for a block of %q:\n%s", code.language, code.text)
		}
		for line := range strings.Lines(code.text) {
			words, err := shlex.Split(line)
			assert.OK(t, err)
			followReadme(t, h, words)
		}
	}

	var all api.List[api.Artifact]
	h.JSON(&all, "list")
	if len(all.Items) != 2 {
		t.Errorf("want a page and a design project, got %+v", all.Items)
	}
	if threads := h.OK("comments", "examples/report.md").Stdout; !strings.Contains(threads, "report.md:") {
		t.Errorf("want a thread with its file and line, got %q", threads)
	}
}

// followReadme runs one line. A line of another program is never run: its rule says what stands in for it.
func followReadme(t *testing.T, h *testbin.Home, words []string) {
	t.Helper()
	is := func(pattern string) bool {
		return regexp.MustCompile("^" + pattern + "$").MatchString(strings.Join(words, " "))
	}
	switch {
	case is(`(publisher|designsync) .*`):
		h.As(words[0], h.Work).OK(words[1:]...)
	case is(`go run \./cmd/(publisher|designsync) .*`):
		h.As(filepath.Base(words[2]), h.Work).OK(words[3:]...)
	case is(`go install \./cmd/\.\.\.`):
		// TestMain has built those packages.
	case is(`tools/test`):
		// It would run this test again.
		_, err := os.Stat(filepath.Join("..", words[0]))
		assert.OK(t, err)
	case is(`npm install --prefix \S+`):
		// It needs the network, so the folder gets the React that this repository has installed.
		h.Read(words[3] + "/package.json")
		assert.OK(t, os.Symlink(filepath.Join(designtest.Root(), "node_modules"), filepath.Join(h.Work, words[3], "node_modules")))
	case is(`(claude|codex) mcp add offprint -- .*`):
		connectAsAgent(t, h, words[5], words[6:])
	case is(`gemini mcp add offprint .*`):
		connectAsAgent(t, h, words[4], words[5:])
	case is(`code --add-mcp \S+`):
		var server struct {
			Command string
			Args    []string
		}
		assert.OK(t, json.Unmarshal([]byte(words[2]), &server))
		connectAsAgent(t, h, server.Command, server.Args)
	default:
		t.Errorf("no rule for the README's line %q", words)
	}
}

// connectAsAgent starts the command that a client was given, as the client would.
func connectAsAgent(t *testing.T, h *testbin.Home, program string, args []string) {
	t.Helper()
	client := mcp.NewClient(&mcp.Implementation{Name: "readme", Version: "1"}, nil)
	conn, err := client.Connect(t.Context(), &mcp.CommandTransport{Command: h.Command(program, args...)}, nil)
	assert.OK(t, err)
	defer conn.Close()
	list, err := conn.ListTools(t.Context(), nil)
	assert.OK(t, err)
	if !slices.ContainsFunc(list.Tools, func(tool *mcp.Tool) bool { return tool.Name == "publish" }) {
		t.Errorf("%s %q offers no tool to publish", program, args)
	}
}

// exampleFiles are the examples as a fresh clone has them.
func exampleFiles(t *testing.T) map[string]string {
	t.Helper()
	repo, files := os.DirFS(".."), map[string]string{}
	assert.OK(t, fs.WalkDir(repo, "examples", func(name string, d fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case d.IsDir() && (d.Name() == "node_modules" || strings.HasSuffix(name, config.Cache)):
			return fs.SkipDir
		case d.Type().IsRegular():
			text, err := fs.ReadFile(repo, name)
			files[name] = string(text)
			return err
		}
		return nil
	}))
	return files
}
