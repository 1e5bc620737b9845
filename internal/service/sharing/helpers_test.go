package sharing_test

import (
	"io"
	"net/http"
	"net/http/cookiejar"
	"testing"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/testserver"
	"github.com/offprint-dev/offprint/watch"
)

func people(names ...string) api.Circles { return api.Circles{People: names} }

func publish(t testing.TB, s *testserver.Server, id, text string) api.Target {
	t.Helper()
	return api.Target{Artifact: s.Publish(t, id, "a.md", map[string]string{"a.md": text}).ID}
}

// visitor keeps cookies and follows redirects, as a browser does.
type visitor struct {
	t *testing.T
	http.Client
}

func newVisitor(t *testing.T) *visitor {
	jar, err := cookiejar.New(nil)
	assert.OK(t, err)
	return &visitor{t, http.Client{Jar: jar, Transport: client.NewTransport()}}
}

// get takes headers as names and values in turn.
func (v *visitor) get(want int, url string, headers ...string) string {
	v.t.Helper()
	r, err := http.NewRequestWithContext(v.t.Context(), http.MethodGet, url, nil)
	assert.OK(v.t, err)
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	response, err := v.Do(r)
	assert.OK(v.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	assert.OK(v.t, err)
	if response.StatusCode != want {
		v.t.Errorf("%s gave %d, want %d: %.300s", url, response.StatusCode, want, body)
	}
	return string(body)
}

// listen opens a socket. What it returns waits for that to end, and gives the events that came and why.
func listen(t *testing.T, s *testserver.Server, token, id string) func() ([]api.Event, error) {
	t.Helper()
	options := watch.FollowOptions{URL: s.URL, Artifact: id}
	if token != "" {
		options.Header = http.Header{"Authorization": {"Bearer " + token}}
	}
	var events []api.Event
	connected, ended := make(chan struct{}), make(chan error, 1)
	go func() {
		ended <- watch.Follow(t.Context(), options, func(e api.Event) error {
			if e.Type == api.EventConnected {
				close(connected)
			} else {
				events = append(events, e)
			}
			return nil
		})
	}()
	select {
	case <-connected:
	case err := <-ended:
		t.Fatal(err)
	}
	return func() ([]api.Event, error) {
		err := <-ended
		return events, err
	}
}
