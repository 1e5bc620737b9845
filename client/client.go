// Package client carries the operations of package api to a server, and does nothing more.
package client

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	jsonv2 "github.com/go-json-experiment/json"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
)

// Client calls one server with one credential.
type Client struct {
	// Agent marks every call as an agent's, on behalf of the token's user.
	Agent bool
	// Identify, if set, is asked for an artifact's id when a call finds nothing. If that is
	// not what the call gave, it is made again: not every server takes every name.
	Identify func(ctx context.Context, given string) (id string, err error)

	url   string
	token string
	http  *http.Client
}

// New returns a client for the server at serverURL. The token may be empty.
func New(serverURL, token string) (*Client, error) {
	u, err := url.Parse(serverURL)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, artifact.Errorf(artifact.CodeUsage, "%q is not a server's URL", serverURL).
			WithHint("Give it as https://host or http://host:port.")
	}
	return &Client{
		url:   u.Scheme + "://" + strings.ToLower(u.Host),
		token: token,
		http: &http.Client{
			Transport: NewTransport(),
			// The token is for this server only.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}, nil
}

// URL is the server's origin.
func (c *Client) URL() string { return c.url }

// Header returns the headers that sign a request to this server in.
func (c *Client) Header() http.Header {
	h := http.Header{}
	if c.token != "" {
		h.Set("Authorization", "Bearer "+c.token)
	}
	if c.Agent {
		h.Set(api.AgentHeader, "1")
	}
	return h
}

// Call runs an operation on the server.
func Call[In, Out any](ctx context.Context, c *Client, op api.Op[In, Out], in In) (out Out, err error) {
	var upload *api.Upload
	if u, ok := any(&in).(interface{ Stream() *api.Upload }); ok {
		upload = u.Stream()
	}
	resp, err := c.post(ctx, op.Name, in, upload)
	if named, ok := any(&in).(api.Aimed); ok && c.Identify != nil && upload == nil && artifact.Is(err, artifact.CodeNotFound) {
		id, unknown := c.Identify(ctx, named.Aim().Artifact)
		if unknown != nil {
			return out, unknown
		}
		if id != named.Aim().Artifact {
			named.Aim().Artifact = id
			resp, err = c.post(ctx, op.Name, in, nil)
		}
	}
	if err != nil {
		return out, err
	}
	if download, ok := any(&out).(*api.Download); ok {
		*download = api.Download{Body: resp.Body, Length: resp.ContentLength}
		return out, nil
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err != nil {
		return out, c.Unreachable(ctx, err)
	}
	// This reads as encoding/json does, in one pass where that takes two.
	if err := jsonv2.Unmarshal(body, &out, jsonv1.DefaultOptionsV1(), jsonv1.ReportErrorsWithLegacySemantics(false)); err != nil {
		return out, artifact.Errorf(artifact.CodeFailed, "%s did not answer as an Offprint server: %w", c.url, err)
	}
	return out, nil
}

// largeUpload is the size from which it pays to hear that the server will
// read the bytes before sending them.
const largeUpload = 4 * artifact.MiB

func (c *Client) post(ctx context.Context, name string, in any, upload *api.Upload) (*http.Response, error) {
	var input bytes.Buffer
	if err := json.NewEncoder(&input).Encode(in); err != nil {
		return nil, fmt.Errorf("encode %s: %w", name, err)
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url+api.Prefix+name, &input)
	if err != nil {
		return nil, err
	}
	req.Header = c.Header()
	req.Header.Set("Content-Type", "application/json")
	source := &sourceReader{}
	if upload != nil {
		req.Header.Set("Content-Type", api.UploadType)
		if upload.Length > 0 {
			source.Reader = upload.Body
			req.Body, req.GetBody = io.NopCloser(io.MultiReader(&input, source)), nil
			req.ContentLength += upload.Length
		}
		if upload.Length > largeUpload {
			req.Header.Set("Expect", "100-continue")
		}
	}
	resp, err := c.http.Do(req)
	if err != nil {
		if failed := source.failure.Load(); failed != nil {
			return nil, *failed
		}
		return nil, c.Unreachable(ctx, err)
	}
	if resp.StatusCode != http.StatusOK {
		defer resp.Body.Close()
		return nil, c.Failure(resp)
	}
	return resp, nil
}

// Failure turns a response that is not a success into its coded error.
func (c *Client) Failure(resp *http.Response) error {
	var failure api.Failure
	if json.NewDecoder(io.LimitReader(resp.Body, 8*artifact.MiB)).Decode(&failure) == nil && failure.Error != nil {
		if failure.Error.Code == artifact.CodeUnauthorized {
			failure.Error.Message += " (server: " + c.url + ")"
		}
		return failure.Error
	}
	switch resp.StatusCode {
	case http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return artifact.Errorf(artifact.CodeUnreachable, "%s answered %s", c.url, resp.Status).WithHint("Try again shortly.")
	case http.StatusRequestEntityTooLarge:
		return artifact.Errorf(artifact.CodeLimit, "a proxy in front of %s refused the request as too large", c.url).
			WithHint("Ask its operator to raise the limit on request bodies.")
	}
	return artifact.Errorf(artifact.CodeFailed, "%s answered %s, and not as an Offprint server", c.url, resp.Status).
		WithHint("Check the server's URL.")
}

// Unreachable turns a failure of the connection into its coded error.
func (c *Client) Unreachable(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if u, ok := err.(*url.Error); ok { //nolint:errorlint // only the outer layer, which repeats the URL
		err = u.Err
	}
	return artifact.Errorf(artifact.CodeUnreachable, "cannot reach the server at %s: %w", c.url, err).
		WithHint("Check that it is running, then try again; repeating a publish is safe.")
}

// NewTransport returns an HTTP transport that reaches names under .localhost.
func NewTransport() *http.Transport {
	return &http.Transport{
		Proxy:                 Proxy,
		DialContext:           Dial,
		ForceAttemptHTTP2:     true,
		MaxIdleConnsPerHost:   32,
		IdleConnTimeout:       time.Minute,
		TLSHandshakeTimeout:   15 * time.Second,
		ResponseHeaderTimeout: 5 * time.Minute,
		ExpectContinueTimeout: time.Second,
		WriteBufferSize:       64 << 10,
	}
}

// Proxy picks the environment's proxy, except for names under .localhost.
func Proxy(req *http.Request) (*url.URL, error) {
	if strings.HasSuffix(req.URL.Hostname(), ".localhost") {
		return nil, nil
	}
	return http.ProxyFromEnvironment(req)
}

// Dial connects to addr, taking names under .localhost as loopback, which not every resolver does.
func Dial(ctx context.Context, network, addr string) (net.Conn, error) {
	if host, port, err := net.SplitHostPort(addr); err == nil && strings.HasSuffix(host, ".localhost") {
		addr = net.JoinHostPort("127.0.0.1", port)
	}
	return (&net.Dialer{Timeout: 15 * time.Second}).DialContext(ctx, network, addr)
}
