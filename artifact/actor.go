package artifact

import "slices"

// User is a person, or a service account.
type User struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// Actor is who makes a call. The zero Actor is signed out.
type Actor struct {
	User User `json:"user"`
	// Credential identifies the token or browser sign-in behind the call. It is not a secret.
	Credential string `json:"credential,omitempty"`
	Agent      bool   `json:"agent,omitempty" doc:"An agent acted on the user's behalf."`
	Admin      bool   `json:"-"`
}

// SignedIn reports whether the actor is a known user.
func (a Actor) SignedIn() bool { return a.User.ID != "" }

// String names the actor for people.
func (a Actor) String() string {
	if a.Agent {
		return a.User.Name + "'s agent"
	}
	return a.User.Name
}

// Role is what an actor may do with one artifact. The empty Role is no access.
type Role string

// Roles, each of which includes those before it.
const (
	RoleViewer    Role = "viewer"
	RoleCommenter Role = "commenter"
	RoleEditor    Role = "editor"
	RoleOwner     Role = "owner"
)

var roles = []Role{RoleViewer, RoleCommenter, RoleEditor, RoleOwner}

// Includes reports whether r may do all that other may.
func (r Role) Includes(other Role) bool {
	return slices.Index(roles, r) >= slices.Index(roles, other)
}
