package webhooks

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/netguard"
	"github.com/offprint-dev/offprint/internal/store"
)

const (
	answerTime = 15 * time.Second
	maxAnswer  = 64 << 10
)

// checkURL refuses what is plainly of no use. A name is judged by its address each time it is dialled.
func checkURL(text string, allowPrivate bool) (string, error) {
	u, err := url.Parse(strings.TrimSpace(text))
	if err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Hostname() == "" {
		return "", artifact.Errorf(artifact.CodeInvalid, "%.80q is not an http or https URL", text).WithHint("Give one such as https://ci.example.com/hooks/offprint.")
	}
	if port, err := strconv.ParseUint(u.Port(), 10, 16); u.Port() != "" && (err != nil || port == 0) {
		return "", artifact.Errorf(artifact.CodeInvalid, "%.20s is not a port", u.Port()).WithHint("Give one from 1 to 65535.")
	}
	addr, literal := netguard.Literal(u.Hostname())
	switch {
	case literal && !allowPrivate && !netguard.IsPublic(addr):
		return "", artifact.Errorf(artifact.CodeInvalid, "%s is a private, loopback or link-local address, which webhooks may not reach", u.Hostname()).
			WithHint("Give a public URL, or run the server with `publisher serve --allow-private-webhooks`.")
	case !literal && regexp.MustCompile(`(?i)(^|\.)(\d+|0x[\da-f]*)\.?$`).MatchString(u.Hostname()):
		// Resolvers disagree about 127.1, 0x7f000001 and their like.
		return "", artifact.Errorf(artifact.CodeInvalid, "%.80s is neither a host's name nor an address in the usual form", u.Hostname()).
			WithHint("Write an IPv4 address as four decimal numbers.")
	}
	return u.String(), nil
}

// newClient uses no proxy, which would dial in the guard's place, and follows no redirect.
func newClient(allowPrivate bool) *http.Client {
	dialer := &net.Dialer{Control: netguard.Control}
	if allowPrivate {
		dialer.Control = nil
	}
	return &http.Client{
		Timeout:       answerTime,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			DialContext: dialer.DialContext, TLSHandshakeTimeout: answerTime, ForceAttemptHTTP2: true, DisableCompression: true,
			MaxResponseHeaderBytes: maxAnswer, MaxIdleConns: 100, IdleConnTimeout: 30 * time.Second,
		},
	}
}

// post sends an event, signed as Standard Webhooks. It gives an error for all but a 2xx answer.
func (h handlers) post(ctx context.Context, w store.Subscription, message string, e api.Event) (status int, err error) {
	body, err := json.Marshal(e)
	if err != nil {
		return 0, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, w.URL, bytes.NewReader(body))
	if err != nil {
		return 0, err
	}
	timestamp := strconv.FormatInt(time.Now().Unix(), 10)
	mac := hmac.New(sha256.New, w.Secret)
	fmt.Fprintf(mac, "%s.%s.%s", message, timestamp, body)
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("User-Agent", "Offprint")
	req.Header.Set("Webhook-Id", message)
	req.Header.Set("Webhook-Timestamp", timestamp)
	req.Header.Set("Webhook-Signature", "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)))

	resp, err := h.http.Do(req)
	if failure, ok := errors.AsType[*url.Error](err); ok && failure.Timeout() {
		return 0, fmt.Errorf("no answer within %s", answerTime)
	} else if ok {
		return 0, failure.Err // without the URL, which may hold a password
	} else if err != nil {
		return 0, err
	}
	defer resp.Body.Close()
	_, _ = io.CopyN(io.Discard, resp.Body, maxAnswer) // only so that the connection can be used again
	switch resp.StatusCode / 100 {
	case 2:
	case 3:
		err = fmt.Errorf("answered %d, and redirects are not followed", resp.StatusCode)
	default:
		err = fmt.Errorf("answered %d", resp.StatusCode)
	}
	return resp.StatusCode, err
}
