package onewrite_test

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"strconv"
	"testing"
	"time"

	"github.com/offprint-dev/offprint/internal/server/content/onewrite"
)

func TestBodiesOfAnySizeArriveWhole(t *testing.T) {
	data := make([]byte, 4<<20)
	_, _ = rand.NewChaCha8([32]byte{1}).Read(data)
	l, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server := &http.Server{ReadHeaderTimeout: time.Minute, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		size, _ := strconv.Atoi(r.URL.RawQuery)
		w.Header().Set("Content-Length", r.URL.RawQuery)
		onewrite.Join(r, func() { _, _ = w.Write(data[:size]) })
	})}
	go func() { _ = onewrite.Serve(server, l) }()
	defer server.Close()

	client, random := &http.Client{Timeout: time.Minute}, rand.New(rand.NewPCG(1, 2))
	for _, size := range append([]int{0, len(data)}, random.Perm(12 << 10)[:300]...) {
		req, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, fmt.Sprintf("http://%s/?%d", l.Addr(), size), nil)
		resp, err := client.Do(req)
		if err != nil {
			t.Fatal(err)
		}
		got, err := io.ReadAll(resp.Body)
		_ = resp.Body.Close()
		if err != nil || !bytes.Equal(got, data[:size]) {
			t.Fatalf("%d bytes came as %d others: %v", size, len(got), err)
		}
	}
}
