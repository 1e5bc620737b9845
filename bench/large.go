package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/client"
)

const (
	// tenfold is what ten times the size may cost. Above 10 is room for the processor's caches.
	tenfold     = 12
	recordLines = 250_000
)

// largeSuite times the work on large texts, each beside the same work on a tenth of the size.
func largeSuite(ctx context.Context, l *lab) (rows []row, err error) {
	server, err := l.startOffprint(ctx)
	if err != nil {
		return nil, err
	}
	// As a team's server: for the local one, a publish would first download Mermaid.
	server.env = append(server.env, "OFFPRINT_SERVER="+server.url, "OFFPRINT_TOKEN="+server.token)
	for _, text := range largeTexts() {
		measured, err := server.tenfoldRows(text.name, func(s *steps, fraction int) {
			s.review(ctx, text.file, text.make(l.sites.random, fraction))
		})
		if rows = append(rows, measured...); err != nil {
			return rows, err
		}
	}
	for _, r := range []record{{edits: 10}, {edits: 10_000}, {edits: 10_000, kinds: 7}} {
		measured, err := server.tenfoldRows(r.name(), func(s *steps, fraction int) {
			s.reconcile(ctx, r, fraction)
		})
		if rows = append(rows, measured...); err != nil {
			return rows, err
		}
	}
	return rows, nil
}

// tenfoldRows does the work at both sizes, and gives a row for each step that it times.
func (o *offprint) tenfoldRows(label string, work func(s *steps, fraction int)) (rows []row, err error) {
	sizes := [2]*steps{{server: o}, {server: o}}
	for round := range o.lab.rounds {
		err := eachInTurn(round, sizes, func(i int, s *steps) error {
			s.dir, s.err = os.MkdirTemp(o.lab.dir, "text")
			work(s, [2]int{1, 10}[i])
			return s.err
		})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", label, err)
		}
	}
	for _, name := range sizes[0].names {
		rows = append(rows, timeRow(name, sizes[0].times[name], sizes[1].times[name], tenfold))
	}
	return labelled(label, rows), nil
}

// steps is work in one folder, which stops at its first failure.
type steps struct {
	server *offprint
	dir    string
	err    error
	names  []string
	times  map[string][]time.Duration
}

// review takes a page from its first publish to the merge of an edit made on the server.
func (s *steps) review(ctx context.Context, file, text string) {
	const before, after = "\n\nThe figure is final.\n", "\n\nThe figure is revised.\n"
	var (
		page   api.Published
		thread api.Thread
		diff   api.Diff
	)
	s.write(file, text+before)
	s.timed("publish", func() { s.run(ctx, &page, "publish", file) })
	s.timed("first view", func() {
		s.expect(strings.Contains(s.view(ctx, page.ContentURL), "figure is final"), "the page is cut short")
	})
	s.timed("comment on a quote", func() { s.run(ctx, &thread, "comment", page.ID, "Is it?", "--quote", "figure is final") })
	s.expect(thread.Line == strings.Count(text, "\n")+3, "the comment is on the wrong line")
	s.timed("edit", func() { s.run(ctx, new(any), "edit", page.ID, "--replace", "is final.", "--with", "is revised.") })
	s.timed("diff", func() { s.run(ctx, &diff, "diff", page.ID) })
	s.expect(len(diff.Files) == 1 && strings.HasSuffix(diff.Files[0].Patch, "+The figure is revised.\n"), "the diff lacks the edit")
	s.write(file, "Draft\n\n"+text+before)
	s.timed("pull and merge", func() { s.run(ctx, new(any), "pull", page.ID, ".") })
	s.holds(file, "Draft\n\n"+text+after)
}

// reconcile compares and merges a record that each side has edited.
func (s *steps) reconcile(ctx context.Context, r record, fraction int) {
	const file, theirs, ours = "record.txt", 3, 12
	var (
		page api.Published
		diff api.Diff
	)
	for _, offsets := range [][]int{nil, {theirs}} {
		s.write(file, r.make(fraction, offsets...))
		s.run(ctx, &page, "publish", ".")
	}
	s.timed("diff", func() { s.run(ctx, &diff, "diff", page.ID) })
	for _, sign := range []string{"\n-Line", "\n+Line"} {
		s.expect(len(diff.Files) == 1 && strings.Count(diff.Files[0].Patch, sign) == r.edits/fraction, "the diff is not the edits")
	}
	s.dir = filepath.Join(s.dir, "copy")
	s.expect(os.Mkdir(s.dir, 0o700) == nil, "no folder for the copy")
	s.run(ctx, new(any), "pull", page.ID, ".", "--version", "1")
	s.write(file, r.make(fraction, ours))
	s.timed("pull and merge", func() { s.run(ctx, new(any), "pull", page.ID, ".") })
	s.holds(file, r.make(fraction, theirs, ours))
}

func (s *steps) timed(name string, step func()) {
	if s.times == nil {
		s.times = map[string][]time.Duration{}
	}
	if s.times[name] == nil {
		s.names = append(s.names, name)
	}
	start := time.Now()
	step()
	s.times[name] = append(s.times[name], time.Since(start))
}

func (s *steps) expect(ok bool, otherwise string) {
	if s.err == nil && !ok {
		s.err = fmt.Errorf("wrong result: %s", otherwise)
	}
}

func (s *steps) run(ctx context.Context, result any, args ...string) {
	if s.err != nil {
		return
	}
	out, err := output(s.server.command(ctx, s.dir, args...))
	if err != nil {
		s.err = fmt.Errorf("%s: %w%.300s", args[0], err, out)
		return
	}
	s.err = json.Unmarshal(out, result)
}

func (s *steps) write(file, text string) {
	if s.err == nil {
		s.err = os.WriteFile(filepath.Join(s.dir, file), []byte(text), 0o600)
	}
}

func (s *steps) holds(file, want string) {
	got, _ := os.ReadFile(filepath.Join(s.dir, file))
	s.expect(string(got) == want, "the merged file lacks an edit")
}

// view fetches a page compressed, as a browser does.
func (s *steps) view(ctx context.Context, address string) string {
	if s.err != nil {
		return ""
	}
	var body []byte
	body, s.err = fetchCompressed(ctx, address, s.server.token)
	return string(body)
}

func fetchCompressed(ctx context.Context, address, token string) ([]byte, error) {
	transport := client.NewTransport()
	transport.DisableCompression = false
	defer transport.CloseIdleConnections()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	req.Header.Set("Authorization", "Bearer "+token)
	resp, err := transport.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	return io.ReadAll(resp.Body)
}
