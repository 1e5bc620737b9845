package daemon

import (
	"context"
	"net"
	"testing"

	"github.com/offprint-dev/offprint/internal/home"
)

func TestRecordCountsOnlyWhileItsWriterHoldsThePort(t *testing.T) {
	h := home.Home(t.TempDir())
	expect := func(when, url string) {
		t.Helper()
		if r, err := Find(h); err != nil || (r == nil) != (url == "") || r != nil && r.URL != url {
			t.Fatalf("%s: found %+v, %v", when, r, err)
		}
	}
	// The second server finds the record that the first left behind.
	for _, url := range []string{"http://first", "http://second"} {
		in, err := Claim(t.Context(), h, Options{})
		if err != nil {
			t.Fatal(err)
		}
		expect("claimed", "")

		ctx, cancel := context.WithCancel(t.Context())
		serving, err := in.Announce(ctx, url, url, 1)
		if err != nil {
			t.Fatal(err)
		}
		expect("announced", url)

		cancel()
		<-serving.Done()
		expect("draining", "")
		in.Close()
	}
}

func TestPortIsOursOnEveryLoopbackAddress(t *testing.T) {
	h := home.Home(t.TempDir())
	hosts := []string{"127.0.0.1"}
	var taken string
	if other, err := net.Listen("tcp", "[::1]:0"); err == nil { // else the machine has no IPv6
		defer other.Close()
		hosts = append(hosts, "::1")
		_, taken, _ = net.SplitHostPort(other.Addr().String())
	}
	if err := h.Write(portFile, []byte(taken)); err != nil {
		t.Fatal(err)
	}
	l, err := listen(t.Context(), h, "")
	if err != nil {
		t.Fatal(err)
	}
	defer l.Close()
	_, port, _ := net.SplitHostPort(l.Addr().String())
	if port == taken {
		t.Fatalf("port %s is shared with another program", port)
	}
	for _, host := range hosts {
		dialled, err := net.Dial("tcp", net.JoinHostPort(host, port))
		if err != nil {
			t.Fatal(err)
		}
		conn, err := l.Accept()
		if err != nil || conn.RemoteAddr().String() != dialled.LocalAddr().String() {
			t.Fatalf("%s: accepted %v, %v", host, conn, err)
		}
		conn.Close()
		dialled.Close()
	}
}
