//go:build unix

package workflow

import (
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/testbin"
)

func TestAnEndpointIsAskedAgainAfterARateLimit(t *testing.T) {
	d := newDesk(t)
	const key = "key-for-the-mock"
	var requests atomic.Int32
	mock := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		testbin.Contains(t, r.URL.Path+" "+r.Header.Get("Authorization")+" "+string(body), "/v1/chat/completions Bearer "+key, `"small"`, "a question")
		w.Header().Set("Content-Type", "application/json")
		if requests.Add(1) == 1 {
			w.Header().Set("Retry-After", "1")
			w.WriteHeader(http.StatusTooManyRequests)
			return
		}
		_, _ = io.WriteString(w, `{"choices": [{"message": {"content": "an answer"}, "finish_reason": "stop"}],
			"usage": {"prompt_tokens": 30, "completion_tokens": 12, "total_tokens": 42}}`)
	}))
	defer mock.Close()
	d.settings(fmt.Sprintf(`{"agent": {"endpoint": %q, "model": "small", "key_variable": "MOCK_KEY"}}`, mock.URL+"/v1"))
	d.Write("flow.js", script("flow", `return [await agent('a question'), budget.spent()]`))

	var r run
	d.With("MOCK_KEY="+key).JSON(&r, "workflow", "run", "flow.js", "--yes", "--wait")
	d.returned(r, `["an answer",42]`)
	if n := requests.Load(); n != 2 {
		t.Errorf("the endpoint had %d requests", n)
	}
	home := os.DirFS(d.Dir)
	assert.OK(t, fs.WalkDir(home, ".", func(path string, _ fs.DirEntry, err error) error {
		if text, _ := fs.ReadFile(home, path); strings.Contains(string(text), key) {
			t.Errorf("the key is in %s", path)
		}
		return err
	}))
}
