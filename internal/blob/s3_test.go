package blob_test

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/blob"
	"github.com/offprint-dev/offprint/internal/tests3"
)

func TestS3(t *testing.T) {
	weed := tests3.Start(t)
	t.Run("conforms", func(t *testing.T) {
		address, spool := weed.Bucket(t)+"/café +1", t.TempDir()
		for _, neighbour := range []string{"/below", "-beside"} {
			assert.OK(t, openS3(t, address+neighbour).Put(t.Context(), "whole", strings.NewReader("x"), 1))
		}
		s, err := blob.OpenS3(t.Context(), address, spool, artifact.StoragePatience)
		assert.OK(t, err)
		conform(t, s)
		if left, _ := os.ReadDir(spool); len(left) > 0 {
			t.Errorf("left behind: %v", left)
		}
	})
	t.Run("lists", func(t *testing.T) { listsPastOnePage(t, openS3(t, weed.Bucket(t))) })
	t.Run("memory", func(t *testing.T) {
		const size = 48 << 20
		s := openS3(t, weed.Bucket(t))
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		assert.OK(t, s.Put(t.Context(), "large", rand.NewChaCha8([32]byte{}), size))
		if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > size/8 {
			t.Errorf("allocated %d bytes", after.TotalAlloc-before.TotalAlloc)
		}
	})
	t.Run("faults", func(t *testing.T) { survivesFaults(t, weed) })
	t.Run("unusable", func(t *testing.T) { refusesUnusable(t, weed) })
	t.Run("server", func(t *testing.T) { serves(t, weed) })
	t.Run("moving", func(t *testing.T) { moves(t, weed) })
}

// cutWriter drops the connection a little way into the body.
type cutWriter struct{ http.ResponseWriter }

func (w cutWriter) Write(p []byte) (int, error) {
	_, _ = w.ResponseWriter.Write(p[:min(len(p), 100)])
	_ = http.NewResponseController(w.ResponseWriter).Flush()
	panic(http.ErrAbortHandler)
}

func survivesFaults(t *testing.T, weed *tests3.Server) {
	var faults, status atomic.Int32 // so many requests get that status, or with none are cut
	address := weed.Bucket(t)
	weed.Intercept(t, func(w http.ResponseWriter, r *http.Request, store http.Handler) {
		if faults.Add(-1) < 0 {
			store.ServeHTTP(w, r)
		} else if status.Load() == 0 {
			store.ServeHTTP(cutWriter{w}, r)
		} else {
			_, _ = io.Copy(io.Discard, r.Body)
			w.WriteHeader(int(status.Load()))
		}
	})
	t.Setenv("AWS_MAX_ATTEMPTS", "2")
	s := openS3(t, address)
	spoil := func(n, with int32) { faults.Store(n); status.Store(with) }
	data := make([]byte, 5<<20)
	_, _ = rand.NewChaCha8([32]byte{2}).Read(data)
	put := func() error { return s.Put(t.Context(), "a", bytes.NewBuffer(data), int64(len(data))) }

	spoil(2, http.StatusServiceUnavailable)
	failed(t, put(), artifact.CodeUnreachable, "Try again")
	spoil(1, http.StatusForbidden)
	failed(t, put(), artifact.CodeFailed, "will not help")
	spoil(1, http.StatusServiceUnavailable)
	assert.OK(t, put())

	spoil(2, 0)
	if got, err := read(t, s, "a", 10, 1<<20); err != nil || !bytes.Equal(got, data[10:10+1<<20]) {
		t.Errorf("a download that was cut twice gave %d other bytes, %v", len(got), err)
	}
	spoil(3, 0)
	_, cut := read(t, s, "a", 0, 1<<20)
	failed(t, cut, artifact.CodeUnreachable, "Try again")
	spoil(1, http.StatusNotFound)
	_, lost := read(t, s, "a", 0, 1)
	failed(t, lost, artifact.CodeFailed, "will not help")
	if errors.Is(cut, io.ErrUnexpectedEOF) || errors.Is(lost, fs.ErrNotExist) {
		t.Errorf("a fault passes for damage: %v; %v", cut, lost)
	}
}

func refusesUnusable(t *testing.T, weed *tests3.Server) {
	silent := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer silent.Close()
	for _, c := range []struct {
		address, variable, value string
		code                     artifact.Code
		fix                      string
	}{
		{"s3://absent/a", "AWS_REGION", "", artifact.CodeFailed, "Create the bucket"},
		{"", "AWS_SECRET_ACCESS_KEY", "wrong", artifact.CodeFailed, "Correct the credentials"},
		{"", "AWS_ACCESS_KEY_ID", "", artifact.CodeFailed, "Set $AWS_ACCESS_KEY_ID"},
		{"", "AWS_PROFILE", "absent", artifact.CodeFailed, "$AWS_PROFILE"},
		{"", "AWS_ENDPOINT_URL", silent.URL, artifact.CodeUnreachable, "running"},
	} {
		if own := weed.Bucket(t); c.address == "" {
			c.address = own
		}
		t.Setenv("AWS_MAX_ATTEMPTS", "1")
		t.Setenv(c.variable, c.value)
		_, err := blob.OpenS3(t.Context(), c.address, t.TempDir(), artifact.StoragePatience)
		failed(t, err, c.code, c.fix)
	}
	address := weed.Bucket(t)
	weed.Intercept(t, func(w http.ResponseWriter, r *http.Request, store http.Handler) {
		if r.Method == http.MethodDelete {
			w.WriteHeader(http.StatusForbidden)
		} else {
			store.ServeHTTP(w, r)
		}
	})
	_, err := blob.OpenS3(t.Context(), address, t.TempDir(), artifact.StoragePatience)
	failed(t, err, artifact.CodeFailed, "s3:DeleteObject")
}

func TestParseS3(t *testing.T) {
	for address, want := range map[string]string{"s3://b": "", "S3://b/": "", "s3://b/x": "x/", "s3://b//x/y z/": "x/y z/"} {
		if bucket, prefix, err := blob.ParseS3(address); bucket != "b" || prefix != want || err != nil {
			t.Errorf("%s gave %q, %q, %v", address, bucket, prefix, err)
		}
	}
	for _, address := range []string{"b", "/data", "s3://", "s3:///x", "https://b/x", "s3://key:hush@b", "s3://localhost:9000/b", "s3://b?region=x"} {
		_, _, err := blob.ParseS3(address)
		if failed(t, err, artifact.CodeUsage, "$AWS_ENDPOINT_URL"); strings.Contains(err.Error(), "hush") {
			t.Errorf("a key is shown: %v", err)
		}
	}
}

func openS3(t *testing.T, address string) *blob.S3 {
	t.Helper()
	s, err := blob.OpenS3(t.Context(), address, t.TempDir(), artifact.StoragePatience)
	assert.OK(t, err)
	return s
}

func failed(t *testing.T, err error, code artifact.Code, hint string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, where one should say %q", hint)
	}
	if e := artifact.AsError(err); e.Code != code || !strings.Contains(e.Hint, hint) {
		t.Errorf("got %s: %v (%s); want %s and %q", e.Code, err, e.Hint, code, hint)
	}
}
