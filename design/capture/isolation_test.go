package capture_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/offprint-dev/offprint/design"
	"github.com/offprint-dev/offprint/design/capture"
)

func TestNothingIsLeftForTheNextStory(t *testing.T) {
	t.Parallel()
	const clean = `check(!localStorage.length && !sessionStorage.length, "storage"); check(!document.cookie, "cookie");
		check(!(await indexedDB.databases()).length, "database"); check(!(await caches.keys()).length, "cache");
		check(!window.mark && !top.mark && !name && !top.document.querySelector("p"), "global");`
	_, jobs := stories(map[string]string{
		"a": page("<p>a", clean+`localStorage.k = sessionStorage.k = window.mark = name = 1; onpagehide = () => localStorage.k = 1;
			document.cookie = "k=1"; document.cookie = "other=1; path=/";
			await new Promise((r) => indexedDB.open("d").onsuccess = r); await caches.open("c")`),
		"b": page("<p>b", clean+`top.mark = 1`),
		"c": page("<p>c", clean+`top.document.body.append(document.createElement("p"))`),
	}, nil)
	// So few jobs share one tab.
	for i, r := range run(t, start(t, 0), slices.Concat(jobs, jobs)...) {
		if r.Status != design.OK {
			t.Errorf("story %d found: %s", i, r.Message)
		}
	}
}

func TestAStoryReachesOnlyItsProject(t *testing.T) {
	t.Parallel()
	var reached atomic.Int32
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Add(1) }))
	defer other.Close()
	secure := strings.Replace(other.URL, "http:", "https:", 1)
	_, jobs := stories(map[string]string{
		"a": page(`<img src="`+other.URL+`/a.png"><link rel="stylesheet" href="`+secure+`/a.css">`, `
			await fetch("`+other.URL+`/data").then(() => check(false, "fetched"), () => {});
			await new Promise((r) => new WebSocket("`+strings.Replace(other.URL, "http:", "ws:", 1)+`").onerror = r)`),
		"b": page("<p>b", ""),
	}, nil)
	r := run(t, start(t, 0), jobs...)
	want := []string{other.URL + "/a.png", other.URL + "/data", secure + "/a.css"}
	if r[0].Status != design.OK || !slices.Equal(r[0].Blocked, want) || len(r[1].Blocked) > 0 || reached.Load() > 0 {
		t.Errorf("%s %s: blocked %q then %q, and %d got through", r[0].Status, r[0].Message, r[0].Blocked, r[1].Blocked, reached.Load())
	}
}

func TestABrokenStoryFailsAlone(t *testing.T) {
	t.Parallel()
	b := start(t, 5*time.Second)
	for name, c := range map[string]struct{ script, want string }{
		"loop":     {`for (;;);`, "did not finish"},
		"promise":  {`await new Promise(() => {})`, "did not finish"},
		"alert":    {`alert("hello")`, "alert()"},
		"navigate": {`location.href = "a.html"; await sleep(10)`, "navigated"},
		"reload":   {`setTimeout(() => location.reload(), 100)`, "navigated"},
		"top":      {`top.location.href = "a.html"; await sleep(10)`, "navigated"},
		"throw":    {`throw new Error("on purpose")`, "on purpose"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, jobs := stories(map[string]string{"a": page("<p>fine", ""), "b": page("<p>broken", c.script), "c": page("<p>fine", "")}, nil)
			r := run(t, b, jobs...)
			if r[1].Status != design.Error || !strings.Contains(r[1].Message, c.want) {
				t.Errorf("got %s: %s", r[1].Status, r[1].Message)
			}
			if r[0].Status != design.OK || r[2].Status != design.OK || r[0].Pixels != r[2].Pixels {
				t.Errorf("its neighbours: %s %s, %s %s", r[0].Status, r[0].Message, r[2].Status, r[2].Message)
			}
		})
	}
}

func TestProjectsWithTheSamePathsAreKeptApart(t *testing.T) {
	t.Parallel()
	var jobs []capture.Job
	for _, word := range []string{"old", "new"} {
		_, one := stories(map[string]string{"a": page(`<script src="a.js"></script>`, "throw new Error(word)")},
			map[string]string{"previews/a.js": `const word = "` + word + `"`})
		jobs = append(jobs, one...)
	}
	if r := run(t, start(t, 0), jobs...); r[0].Message != "old" || r[1].Message != "new" {
		t.Errorf("got %q and %q", r[0].Message, r[1].Message)
	}
}

func TestAFailingSourceIsNotTheStorysFault(t *testing.T) {
	t.Parallel()
	lost := errors.New("the server has gone")
	files := func(_ context.Context, path string) ([]byte, error) {
		if path == "previews/a.html" {
			return []byte(page(`<img src="a.png">`, "")), nil
		}
		return nil, lost
	}
	err := start(t, 0).Capture(t.Context(), []capture.Job{job(files, "a")}, func(_ int, r capture.Result) { t.Errorf("got %s", r.Status) })
	if !errors.Is(err, lost) {
		t.Errorf("got %v", err)
	}
}
