// Package tsc is a client for the API of the native TypeScript compiler.
// Its numbers and formats are those of the version that npmtool pins.
package tsc

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/textproto"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"sync"

	"github.com/offprint-dev/offprint/design/nodejs"
	"github.com/offprint-dev/offprint/internal/npmtool"
)

// Server is a running compiler. Calls from several goroutines are pipelined.
type Server struct {
	cmd    *exec.Cmd
	stderr bytes.Buffer
	done   chan struct{} // closed when it has exited

	writing sync.Mutex
	stdin   io.Writer

	mu      sync.Mutex
	lastID  int
	waiting map[int]chan []byte
}

// Start runs the compiler in dir, fetching it at first need.
func Start(ctx context.Context, dir string) (*Server, error) {
	tool, err := npmtool.TypeScript().Dir(ctx)
	if err != nil {
		return nil, err
	}
	s := &Server{done: make(chan struct{}), waiting: map[int]chan []byte{}}
	s.cmd = nodejs.Child(ctx, dir, filepath.Join(tool, "lib", "tsc"), "--api", "--async", "--cwd", dir,
		fmt.Sprint("--useCaseSensitiveFileNames=", runtime.GOOS != "windows" && runtime.GOOS != "darwin"))
	// It lives for a moment and keeps most of what it allocates, so collecting often is wasted time.
	s.cmd.Env = append(s.cmd.Env, "GOGC=800", "GOMEMLIMIT=500MiB")
	s.cmd.Stderr = &s.stderr
	if s.stdin, err = s.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	stdout, err := s.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := s.cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		s.read(bufio.NewReaderSize(stdout, 1<<16))
		_ = s.cmd.Process.Kill() // it has nothing more to say
		_ = s.cmd.Wait()
		close(s.done)
	}()
	return s, nil
}

// Close ends the compiler, which has nothing to save.
func (s *Server) Close() {
	_ = s.cmd.Process.Kill()
	<-s.done
}

func (s *Server) read(stdout *bufio.Reader) {
	for headers := textproto.NewReader(stdout); ; {
		header, err := headers.ReadMIMEHeader()
		if err != nil {
			return
		}
		size, err := strconv.ParseUint(header.Get("Content-Length"), 10, 31)
		if err != nil {
			return
		}
		body := make([]byte, size)
		if _, err := io.ReadFull(stdout, body); err != nil {
			return
		}
		// Answers run to megabytes, and their callers decode them. The id comes first.
		_, rest, _ := bytes.Cut(body, []byte(`"id":`))
		digits, _, _ := bytes.Cut(rest, []byte(","))
		id, _ := strconv.Atoi(string(digits))
		s.mu.Lock()
		if caller, ok := s.waiting[id]; ok {
			caller <- body
			delete(s.waiting, id)
		}
		s.mu.Unlock()
	}
}

func (s *Server) call(method string, params string, result any) error {
	answer := make(chan []byte, 1)
	s.mu.Lock()
	s.lastID++
	id := s.lastID
	s.waiting[id] = answer
	s.mu.Unlock()

	body := fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`, id, method, params)
	s.writing.Lock()
	_, _ = fmt.Fprintf(s.stdin, "Content-Length: %d\r\n\r\n%s", len(body), body) // fails only if it has exited
	s.writing.Unlock()

	select {
	case body := <-answer:
		var failure struct{ Message string }
		if err := json.Unmarshal(body, &struct{ Result, Error any }{result, &failure}); err != nil || failure.Message == "" {
			return err
		}
		return fmt.Errorf("%s: %.200s", method, failure.Message)
	case <-s.done:
		return fmt.Errorf("the TypeScript compiler stopped (%v): %.200s", s.cmd.ProcessState, &s.stderr)
	}
}
