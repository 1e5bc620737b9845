package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/client"
)

// traveller takes one trip.
type traveller struct {
	crowded
	vars map[string]string
	// cookies are those of the trip's browser, once it has signed in.
	cookies []*http.Cookie
}

func (c *crowded) traveller() *traveller {
	t := &traveller{crowded: *c, vars: maps.Clone(c.known)}
	t.vars["n"] = strconv.FormatInt(c.trips.Add(1), 10)
	return t
}

func (t *traveller) expand(text string) string {
	return os.Expand(text, func(name string) string { return t.vars[name] })
}

// travel takes each step by one way, and times those that it offers. The rest go by the quickest that does.
func (t *traveller) travel(ctx context.Context, steps trip, by way, timed func(step, time.Duration)) error {
	for _, s := range steps {
		through := by
		for _, other := range []way{byGo, byHTTP, byMCP, byCommand} {
			if !s.offers(through) {
				through = other
			}
		}
		_, took, err := t.take(ctx, s, through)
		if err != nil {
			return err
		}
		if through == by && !s.aside && timed != nil {
			timed(s, took)
		}
	}
	return nil
}

// take times a step, and checks its answer.
func (t *traveller) take(ctx context.Context, s step, by way) (out []byte, took time.Duration, err error) {
	if s.prepare != nil {
		err = s.prepare(ctx, t)
	}
	if err == nil && s.inBrowser() && t.cookies == nil {
		err = t.signIn(ctx, t.expand(s.actor))
	}
	if err == nil {
		start := time.Now()
		out, took, err = t.send(ctx, s, by)
		if took == 0 {
			took = time.Since(start)
		}
	}
	if want, lacks := strings.CutPrefix(t.expand(s.wants[by]), "!"); err == nil && bytes.Contains(out, []byte(want)) == lacks {
		err = fmt.Errorf("wanted %s of the answer: %.600s", t.expand(s.wants[by]), out)
	}
	if err != nil {
		return nil, 0, fmt.Errorf("%s, by %s: %w", s.name, by, err)
	}
	for _, keep := range strings.Fields(s.keeps) {
		name, path, _ := strings.Cut(keep, "=")
		if t.vars[name] = gjson.GetBytes(out, path).String(); t.vars[name] == "" {
			return nil, 0, fmt.Errorf("%s, by %s: no %s in the answer: %.600s", s.name, by, path, out)
		}
	}
	return out, took, nil
}

// send gives a time only if the step was timed elsewhere, in the plugin.
func (t *traveller) send(ctx context.Context, s step, by way) (out []byte, took time.Duration, err error) {
	input, caller := []byte("{"+t.expand(s.input)+"}"), t.client
	if s.actor != "" && !s.inBrowser() {
		if caller, err = t.clientOf(t.expand(s.actor)); err != nil {
			return nil, 0, err
		}
	}
	switch {
	case by == byCommand:
		out, err = t.run(ctx, s)
	case by == byMCP:
		name, members, _ := strings.Cut(t.expand(s.tool), " ")
		var arguments map[string]any
		if err = json.Unmarshal([]byte("{"+members+"}"), &arguments); err == nil {
			out, err = t.agent.call(ctx, name, arguments)
		}
	case by == byHTTP:
		out, err = t.post(ctx, caller, s, input)
	case s.op.Access == api.Plugin:
		return throughPlugin(ctx, t.client, errand{Operation: s.op.Name, JSON: input, Times: s.times})
	default:
		out, err = s.op.byClient(ctx, caller, input, t.expand(s.body))
	}
	return out, 0, err
}

// clientOf keeps one client a token, and so its connections.
func (c *crowded) clientOf(token string) (*client.Client, error) {
	made, err := client.New(c.url, token)
	held, _ := c.clients.LoadOrStore(token, made)
	made, _ = held.(*client.Client)
	return made, err
}

// run runs publisher in the page's folder, or designsync in the design system's.
func (t *traveller) run(ctx context.Context, s step) ([]byte, error) {
	line, design := strings.CutPrefix(s.command, "designsync ")
	args := strings.Fields(line)
	for i := range args {
		args[i] = t.expand(args[i])
	}
	cmd := t.command(ctx, t.dir, args...)
	if design {
		cmd.Path, cmd.Dir = filepath.Join(filepath.Dir(cmd.Path), "designsync"), t.vars["repo"]
	}
	if s.actor != "" {
		cmd.Env = append(cmd.Environ(), "OFFPRINT_SERVER="+t.url, "OFFPRINT_TOKEN="+t.expand(s.actor))
	}
	return output(cmd)
}

// post makes a request as curl would: on a new connection, and with no look at the answer.
func (t *traveller) post(ctx context.Context, caller *client.Client, s step, input []byte) ([]byte, error) {
	body, mediaType := fmt.Appendf(nil, "%s\n", input), "application/json"
	if s.body != "" {
		body, mediaType = append(body, t.expand(s.body)...), api.UploadType
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, t.url+api.Prefix+s.op.Name, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	if req.Close = true; s.inBrowser() {
		for _, cookie := range t.cookies {
			req.AddCookie(cookie)
		}
		// These are what the viewer's own pages send.
		req.Header.Set("Origin", t.url)
		req.Header.Set("Sec-Fetch-Site", "same-origin")
	} else {
		req.Header = caller.Header()
	}
	req.Header.Set("Content-Type", mediaType)
	resp, err := client.NewTransport().RoundTrip(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return nil, caller.Failure(resp)
	}
	return io.ReadAll(resp.Body)
}

func (t *traveller) signIn(ctx context.Context, link string) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, link, nil)
	if err != nil {
		return err
	}
	req.Close = true
	resp, err := client.NewTransport().RoundTrip(req)
	if err != nil {
		return err
	}
	t.cookies = resp.Cookies()
	return resp.Body.Close()
}
