package bundle

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"sync"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/offprint-dev/offprint/design/nodejs"
	"github.com/offprint-dev/offprint/web/build"
)

// child is the Node process that runs the repo's tools. It starts at the first request.
type child struct {
	ctx context.Context

	mu          sync.Mutex
	cmd         *exec.Cmd
	stdin       io.WriteCloser
	stdout      *bufio.Reader
	stderr      bytes.Buffer
	unstartable error
}

type toolReply struct {
	Text   string  `json:"text"`
	Inputs []input `json:"inputs"`
	Error  *struct {
		Message string `json:"message"`
		File    string `json:"file"`
		Line    int    `json:"line"`
	} `json:"error"`
}

// replyMark sets replies apart from whatever the tools print.
const replyMark = "\x00offprint "

// loadScript reads the real script from the first line of input, as a command line is too short for it on Windows.
const loadScript = `const lines=require("readline").createInterface({input:process.stdin})[Symbol.asyncIterator]();` +
	`lines.next().then(first=>eval(JSON.parse(first.value)))`

func (c *child) start(setup *toolSetup) error {
	cmd, err := nodejs.Command(c.ctx, setup.Dir, "-e", loadScript)
	if err != nil {
		return err
	}
	cmd.Env = append(cmd.Env, "NODE_ENV=production")
	c.stderr.Reset()
	cmd.Stderr = &c.stderr
	if c.stdin, err = cmd.StdinPipe(); err != nil {
		return err
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	c.cmd, c.stdout = cmd, bufio.NewReader(stdout)
	script := api.Transform(build.Tools, api.TransformOptions{Loader: api.LoaderTS, Format: api.FormatIIFE, GlobalName: "tools"})
	_, err = fmt.Fprintln(c.stdin, literal(fmt.Sprintf("%stools.serve(lines,%s,%s)", script.Code, literal(setup), literal(replyMark))))
	return err
}

func (c *child) ask(setup *toolSetup, request toolRequest) (*toolReply, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.cmd == nil && c.unstartable == nil {
		c.unstartable = c.start(setup)
	}
	if c.unstartable != nil {
		return nil, c.unstartable
	}
	_, err := fmt.Fprintln(c.stdin, literal(request))
	for err == nil {
		var line string
		line, err = c.stdout.ReadString('\n')
		if _, text, ok := strings.Cut(line, replyMark); ok && err == nil {
			var reply toolReply
			return &reply, json.Unmarshal([]byte(text), &reply)
		}
	}
	c.close() // the next file gets a new one
	return nil, fmt.Errorf("%s ended Node before it was done: %.500s", request.Tool, strings.TrimSpace(c.stderr.String()))
}

func (c *child) close() {
	if c.cmd != nil {
		_ = c.stdin.Close()
		_ = c.cmd.Process.Kill() // it has nothing to save, and a tool may have left a timer running
		_ = c.cmd.Wait()
		c.cmd = nil
	}
}
