package daemon

import (
	"context"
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
