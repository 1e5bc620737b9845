package server_test

import (
	"io"
	"path"
	"reflect"
	"slices"
	"testing"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/service"
	"github.com/offprint-dev/offprint/internal/service/sharing"
	"github.com/offprint-dev/offprint/internal/store"
	"github.com/offprint-dev/offprint/internal/testserver"
)

// who is a set of callers.
type who int

// The callers, in the order that they are tried.
const (
	signedOut who = 1 << iota
	stranger
	// revoked was an editor a moment ago.
	revoked
	// admin is an administrator with no role on the artifact.
	admin
	// link is a guest with a name, who came by a commenter's link.
	link
	viewer
	commenter
	editor
	owner

	editors    = editor | owner
	commenters = editors | commenter | link
	viewers    = commenters | viewer
	users      = viewers&^link | stranger | revoked | admin
	anyone     = users | link | signedOut
)

func callerNames() []string {
	return []string{"signed out", "stranger", "revoked", "admin", "link", "viewer", "commenter", "editor", "owner"}
}

// rows has a method for each area, which returns that area's []row.
type rows struct{}

// row says who may call an operation. It is written by hand, so that a wrong api.Spec fails.
type row struct {
	spec    api.Spec
	allowed who
	// setUp, if set, changes the artifact before any caller has a role on it.
	setUp func(*world)
	// prepare makes the input, and returns the call.
	prepare func(*world) func() error
}

// allow makes a row. Input is called for each caller, and must give what succeeds for those allowed.
func allow[In, Out any](op api.Op[In, Out], allowed who, input func(*world) In) row {
	return row{spec: op.Spec, allowed: allowed, prepare: func(w *world) func() error {
		in := input(w)
		return func() error {
			out, err := client.Call(w.t.Context(), w.caller, op, in)
			if download, ok := any(out).(api.Download); ok && err == nil {
				defer download.Body.Close()
				_, err = io.Copy(io.Discard, download.Body)
			}
			return err
		}
	}}
}

// world is one row's own artifact, at version 2, and its own callers. Each is signed in as a browser is.
type world struct {
	*testserver.Server
	t      *testing.T
	target api.Target
	// owner owns the artifact, and caller, whose user is me, makes the call.
	owner, caller *client.Client
	me            artifact.User
}

// must calls an operation to prepare another's input.
func must[In, Out any](w *world, c *client.Client, op api.Op[In, Out], in In) Out {
	w.t.Helper()
	return testserver.Call(w.t, c, op, in)
}

func (w *world) check(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

// publish puts a version on the artifact, as its owner.
func (w *world) publish(entry string, files map[string]string, edit ...func(*artifact.Manifest)) api.Published {
	s := *w.Server
	s.Client = w.owner
	return s.Publish(w.t, w.target.Artifact, entry, files, edit...)
}

func (w *world) client(secret string) *client.Client {
	c, err := client.New(w.URL, secret)
	w.check(err)
	return c
}

// signIn makes a user.
func (w *world) signIn(name string, isAdmin bool) (*client.Client, artifact.User) {
	id, secret := artifact.NewID(), service.NewSecret()
	user, err := w.Core.Store.EnsureUser(w.t.Context(), artifact.User{ID: id, Name: name + "-" + id}, isAdmin)
	w.check(err)
	actor := artifact.Actor{User: user, Credential: artifact.NewID(), Scope: artifact.ScopeFull}
	w.check(w.Core.Store.AddCredential(w.t.Context(), store.Credential{Actor: actor, Kind: store.KindSignIn}, secret))
	return w.client(secret), user
}

// become makes a caller of that kind the world's.
func (w *world) become(caller who, name string) {
	switch caller {
	case signedOut:
		w.caller, w.me = w.client(""), artifact.User{}
	case owner:
		w.caller, w.me = w.owner, must(w, w.owner, api.WhoAmI, api.None{}).User
	case link:
		made := must(w, w.owner, api.Share, api.ShareInput{Target: w.target, Link: true})
		guest, err := sharing.NewDoor(w.Core).Admit(w.t.Context(), path.Base(made.Link))
		w.check(err)
		w.caller = w.client(guest.Secret)
		w.me = must(w, w.caller, api.NameGuest, api.NameGuestInput{Name: "Link"})
	default:
		w.caller, w.me = w.signIn(name, caller == admin)
	}
	roles := map[who]artifact.Role{revoked: artifact.RoleEditor, viewer: artifact.RoleViewer, commenter: artifact.RoleCommenter, editor: artifact.RoleEditor}
	me := api.Circles{People: []string{w.me.Name}}
	if role := roles[caller]; role != "" {
		must(w, w.owner, api.Share, api.ShareInput{Target: w.target, Circles: me, Role: role})
	}
	if caller == revoked {
		must(w, w.caller, api.GetArtifact, api.VersionInput{Target: w.target}) // fills the caches
		must(w, w.owner, api.Unshare, api.UnshareInput{Target: w.target, Circles: me})
	}
}

func (w *world) seq() int64 {
	a, err := w.Core.Store.Artifact(w.t.Context(), w.target.Artifact)
	w.check(err)
	return a.Seq
}

// refusals lists the codes that may turn a caller away.
func (r row) refusals(caller who) []artifact.Code {
	switch {
	case caller == signedOut:
		return []artifact.Code{artifact.CodeUnauthorized}
	case r.spec.Access == api.Plugin:
		return []artifact.Code{artifact.CodeForbidden}
	case r.spec.Role == "":
		return []artifact.Code{artifact.CodeForbidden, artifact.CodeNotFound}
	case caller&viewers == 0:
		return []artifact.Code{artifact.CodeNotFound} // nothing shows that the artifact exists
	}
	return []artifact.Code{artifact.CodeForbidden}
}

// fresh gives the world a new owner and artifact.
func (w *world) fresh(r row) {
	w.owner, _ = w.signIn("owner", false)
	w.target.Artifact = ""
	w.target.Artifact = w.publish("a.md", page("one")).ID
	w.publish("a.md", page("two"))
	if r.setUp != nil {
		r.setUp(w)
	}
}

func (r row) try(t *testing.T, s *testserver.Server) {
	w := &world{Server: s, t: t}
	w.fresh(r)
	for i, name := range callerNames() {
		caller := who(1) << i
		if a, err := s.Core.Store.Artifact(t.Context(), w.target.Artifact); err != nil || a.Owner != must(w, w.owner, api.WhoAmI, api.None{}).User {
			w.fresh(r) // the last caller deleted it, or gave it away
		}
		w.become(caller, name)
		call := r.prepare(w)
		before := w.seq()
		switch err := call(); {
		case r.allowed&caller != 0:
			if err != nil {
				t.Errorf("%s was refused: %v", name, err)
			}
		case err == nil:
			t.Errorf("%s was allowed", name)
		case !slices.Contains(r.refusals(caller), artifact.AsError(err).Code):
			t.Errorf("%s got %s, not one of %v: %v", name, artifact.AsError(err).Code, r.refusals(caller), err)
		case w.seq() != before:
			t.Errorf("%s was refused, but changed the artifact", name)
		}
	}
}

func TestEveryOperationAgainstEveryRole(t *testing.T) {
	s := testserver.Start(t)
	covered := map[string]bool{}
	for _, area := range reflect.ValueOf(rows{}).Methods() {
		table, _ := reflect.TypeAssert[[]row](area.Call(nil)[0])
		for _, r := range table {
			covered[r.spec.Name] = true
			t.Run(r.spec.Name, func(t *testing.T) {
				t.Parallel()
				r.try(t, s)
			})
		}
	}
	for _, op := range api.Table() {
		if !covered[op.Name] {
			t.Errorf("%s has no row", op.Name)
		}
	}
}
