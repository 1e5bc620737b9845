// Package api is the table of operations. Each is declared once, with its
// typed input and output and the access that it needs; HTTP, OpenAPI, the Go
// client and the viewer are views of it.
//
// Over HTTP an operation is POST Prefix+Name with its input as JSON. A failure
// is a Failure with the status of its code.
package api

import (
	"io"
	"reflect"

	"github.com/offprint-dev/offprint/artifact"
)

// Level grows whenever a client could need something that an older server lacks.
const Level = 5

// Prefix is the path that the operations are served under.
const Prefix = "/api/v1/"

// UploadType is the content type of an Upload's request: the input as one
// line of JSON, then the raw bytes.
const UploadType = "application/vnd.offprint.upload"

// AgentHeader, with any value, says that an agent makes the call on its person's behalf.
const AgentHeader = "Offprint-Agent"

// Access is who may call an operation, before any artifact is considered.
type Access int

// The levels of access.
const (
	// SignedIn is any user. With a Role it is whoever has that role: a guest too, and for a read, anyone.
	SignedIn Access = iota
	Anyone
	// Guests is any user or guest.
	Guests
	// Browser is a person signed in to the viewer: no token, and no agent.
	Browser
	Admin
	// Plugin is a plugin, over its own connection: nothing that comes by HTTP.
	Plugin
)

// Spec is what every view of the table needs to know about an operation.
type Spec struct {
	Name    string
	Summary string
	Access  Access
	// Role is needed on the artifact that the input's Target names.
	Role artifact.Role
	// History says that it shows earlier versions, which takes an editor unless the owner has opened them.
	History bool
	Write   bool
	// Manage says that it concerns accounts, credentials or who can open an artifact.
	Manage bool
	// Execute says that it has code run on its person's machines, which neither an agent nor a token made for publishing may.
	Execute bool
	// Worker says that it supplies a run's answers. Those steer what its person's machines do next, so an agent may not.
	Worker      bool
	Destructive bool
	// Audit puts it in the audit log, where Manage, Destructive or Admin would not.
	Audit bool
	// Long says that its time grows with what is stored, so it has no deadline.
	Long bool

	in, out reflect.Type
}

// Types returns the types of the operation's input and output.
func (s Spec) Types() (in, out reflect.Type) { return s.in, s.out }

// Scope is what a credential needs to call the operation.
func (s Spec) Scope() artifact.Scope {
	switch {
	case s.Manage || s.Execute || s.Access == Admin:
		return artifact.ScopeFull
	case s.Write:
		return artifact.ScopeWrite
	}
	return artifact.ScopeRead
}

// Op is an operation that takes In and gives Out.
type Op[In, Out any] struct{ Spec }

var table []Spec

func declare[In, Out any](spec Spec) Op[In, Out] {
	spec.in, spec.out = reflect.TypeFor[In](), reflect.TypeFor[Out]()
	table = append(table, spec)
	return Op[In, Out]{spec}
}

// Table lists every operation.
func Table() []Spec { return table }

// Target, embedded in an input, names the artifact that the operation acts on.
// An operation with a Role also takes the caller's own name for it, unless that has the form of an id.
type Target struct {
	Artifact string `json:"artifact" doc:"The artifact's id."`
}

// ArtifactID returns the target.
func (t Target) ArtifactID() string { return t.Artifact }

// Aimed is a pointer to any input that embeds a Target.
type Aimed interface{ Aim() *Target }

// Aim returns the target, so that an id can be put in place of a name.
func (t *Target) Aim() *Target { return t }

// Upload, embedded in an input, carries the bytes that follow its JSON.
type Upload struct {
	Body   io.Reader `json:"-"`
	Length int64     `json:"-"`
}

// Stream returns the upload, so that transports can find it in any input.
func (u *Upload) Stream() *Upload { return u }

// Download is the output of an operation that answers with bytes. The caller closes Body.
type Download struct {
	Body io.ReadCloser
	// Length is -1 if the bytes themselves say where they end.
	Length int64
}

// None is the input or output of an operation that has none.
type None struct{}

// Paging, embedded in an input, selects a page of a list.
type Paging struct {
	Cursor string `json:"cursor,omitempty" doc:"The next_cursor of the page before."`
	Limit  int    `json:"limit,omitempty" minimum:"0" maximum:"1000" doc:"100 if unset."`
}

// Size is the number of items to return.
func (p Paging) Size() int {
	if p.Limit <= 0 {
		return 100
	}
	return min(p.Limit, 1000)
}

// List is one page of a list.
type List[T any] struct {
	Items      []T    `json:"items"`
	NextCursor string `json:"next_cursor" doc:"Empty on the last page."`
}

// Failure is the body of every failed call.
type Failure struct {
	Error *artifact.Error `json:"error"`
}
