package artifact

import (
	"context"
	"errors"
	"fmt"
	"net/http"
)

// Code classifies a failure for programs.
type Code string

// The codes. Each has a row in outcomes.
const (
	CodeInternal     Code = "internal"
	CodeFailed       Code = "failed"
	CodeUsage        Code = "usage"
	CodeNotFound     Code = "not_found"
	CodeUnreachable  Code = "unreachable"
	CodeUncertain    Code = "outcome_unknown"
	CodeFull         Code = "storage_full"
	CodeCorrupt      Code = "corrupt"
	CodeStale        Code = "stale"
	CodeUnread       Code = "unread"
	CodeConflict     Code = "conflict"
	CodeUnauthorized Code = "not_signed_in"
	CodeForbidden    Code = "not_allowed"
	CodeInvalid      Code = "invalid"
	CodeLimit        Code = "limit"
	CodeTooFast      Code = "too_fast"
	CodeUnsafePath   Code = "unsafe_path"
	CodeFileChanged  Code = "file_changed"
	CodeNotOK        Code = "not_ok"
	CodeTimeout      Code = "timeout"
	CodeInterrupted  Code = "interrupted"
)

var outcomes = map[Code]struct{ status, exit int }{
	CodeInternal:     {http.StatusInternalServerError, 1},
	CodeFailed:       {http.StatusInternalServerError, 1},
	CodeUsage:        {http.StatusBadRequest, 2},
	CodeNotFound:     {http.StatusNotFound, 1},
	CodeUnreachable:  {http.StatusServiceUnavailable, 1},
	CodeUncertain:    {http.StatusServiceUnavailable, 1},
	CodeFull:         {http.StatusInsufficientStorage, 1},
	CodeCorrupt:      {http.StatusInternalServerError, 1},
	CodeStale:        {http.StatusConflict, 3},
	CodeUnread:       {http.StatusConflict, 3},
	CodeConflict:     {http.StatusConflict, 3},
	CodeUnauthorized: {http.StatusUnauthorized, 4},
	CodeForbidden:    {http.StatusForbidden, 4},
	CodeInvalid:      {http.StatusBadRequest, 5},
	CodeLimit:        {http.StatusRequestEntityTooLarge, 5},
	CodeTooFast:      {http.StatusTooManyRequests, 5},
	CodeUnsafePath:   {http.StatusBadRequest, 5},
	CodeFileChanged:  {http.StatusBadRequest, 5},
	CodeNotOK:        {http.StatusUnprocessableEntity, 6},
	CodeTimeout:      {http.StatusGatewayTimeout, 1},
	CodeInterrupted:  {http.StatusRequestTimeout, 130},
}

// Status is the HTTP status for the code.
func (c Code) Status() int { return outcomes[c.known()].status }

// Exit is the process exit code for the code.
func (c Code) Exit() int { return outcomes[c.known()].exit }

// known covers codes sent by a newer server.
func (c Code) known() Code {
	if _, ok := outcomes[c]; !ok {
		return CodeFailed
	}
	return c
}

// Error is a failure that a user can act on: what happened, and what to do next.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
	Hint    string `json:"hint"`
	// Overtaken accompanies CodeStale and CodeUnread.
	Overtaken *Overtaken `json:"overtaken,omitempty"`
	// RetryAfter accompanies CodeTooFast.
	RetryAfter int `json:"retry_after,omitempty" doc:"Seconds to wait."`

	cause error
}

// Overtaken says what happened to an artifact since the base of a refused update.
type Overtaken struct {
	Artifact string   `json:"artifact"`
	URL      string   `json:"url"`
	Base     int      `json:"base" doc:"0 when the caller has read no version."`
	Head     Version  `json:"head"`
	Changes  []Change `json:"changes"`
}

// Errorf makes an Error. A %w verb keeps the cause for errors.Is.
func Errorf(code Code, format string, args ...any) *Error {
	err := fmt.Errorf(format, args...)
	return &Error{Code: code, Message: err.Error(), cause: err}
}

// Usagef makes the error for a wrong command line or setting. A command gives its usage to one that has no hint.
func Usagef(format string, args ...any) *Error { return Errorf(CodeUsage, format, args...) }

// WithHint sets what the user should do next, and returns e.
func (e *Error) WithHint(format string, args ...any) *Error {
	e.Hint = fmt.Sprintf(format, args...)
	return e
}

func (e *Error) Error() string { return e.Message }
func (e *Error) Unwrap() error { return e.cause }

// AsError returns the Error in err's chain, or gives err a general code.
func AsError(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	if errors.Is(err, context.Canceled) {
		return &Error{Code: CodeInterrupted, Message: "interrupted", cause: err}
	}
	return &Error{Code: CodeFailed, Message: err.Error(), cause: err}
}

// Is reports whether err carries the code.
func Is(err error, code Code) bool { return err != nil && AsError(err).Code == code }

// Warning is something that an author should know, but that stops nothing.
type Warning struct {
	Code    string `json:"code"`
	Message string `json:"message"`
	File    string `json:"file"`
	Line    int    `json:"line"`
}
