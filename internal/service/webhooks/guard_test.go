package webhooks

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/store"
)

// Nothing is dialled or looked up here.
func TestCheckURL(t *testing.T) {
	for _, c := range []struct {
		urls               string
		plainly, ifAllowed bool
	}{
		{"https://hooks.example/a?b=c HTTP://user:pw@203.0.113.7:8080 https://[2001:db8::1]/ https://1.example https://localhost.example", true, true},
		{"http://127.0.0.1 http://127.0.0.1./ http://LOCALHOST:80 http://a.localhost. http://[::1] http://[::ffff:10.0.0.1] " +
			"http://169.254.1.1 http://[fe80::1%25eth0] http://0.0.0.0 http://hooks.example@192.168.0.1", false, true},
		{"hooks.example ftp://hooks.example file:///a https:// https://:80 http://hooks.example:0 http://hooks.example:70000 " +
			"http://2130706433 http://127.1 http://0x7f000001 http://0177.0.0.1 http://a\x00b", false, false},
	} {
		for text := range strings.FieldsSeq(c.urls) {
			for allowPrivate, want := range map[bool]bool{false: c.plainly, true: c.ifAllowed} {
				if _, err := checkURL(text, allowPrivate); (err == nil) != want || err != nil && !artifact.Is(err, artifact.CodeInvalid) {
					t.Errorf("%q, with private addresses allowed %v: %v", text, allowPrivate, err)
				}
			}
		}
	}
}

func TestLoopbackIsRefusedAtTheDial(t *testing.T) {
	own := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the request arrived") }))
	defer own.Close()
	h := handlers{http: newClient(false)}
	_, err := h.post(t.Context(), store.Subscription{Webhook: api.Webhook{URL: own.URL}}, "id", api.Event{})
	if err == nil || !strings.Contains(err.Error(), "not a public address") {
		t.Errorf("got %v", err)
	}
	if transport, _ := h.http.Transport.(*http.Transport); transport.Proxy != nil {
		t.Error("a proxy would dial in the guard's place")
	}
}

func TestWorthRetrying(t *testing.T) {
	for _, c := range []struct {
		status, attempt int
		age             time.Duration
		want            bool
	}{
		{0, 100, patience - 1, true}, {500, 1, patience, false}, {404, 100, 0, true},
		{400, rejections - 1, 0, true}, {400, rejections, 0, false}, {422, rejections, 0, false},
	} {
		if got := worthRetrying(api.Delivery{Status: c.status, Attempt: c.attempt, Time: time.Time{}.Add(c.age)}, api.Event{}); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}
