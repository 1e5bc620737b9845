package api

import (
	"time"

	"github.com/offprint-dev/offprint/artifact"
)

// The operations on users and their credentials.
var (
	ServerInfo = declare[None, Server](Spec{
		Name: "server.info", Summary: "Describe the server", Access: Anyone,
	})
	WhoAmI = declare[None, Identity](Spec{
		Name: "whoami", Summary: "Describe the caller", Access: Guests,
	})
	CreateToken = declare[CreateTokenInput, NewToken](Spec{
		Name: "tokens.create", Summary: "Create a bearer token", Write: true, Manage: true,
	})
	CreateSignInLink = declare[SignInLinkInput, SignInLink](Spec{
		Name: "signin.link", Summary: "Make a link that signs the caller in to the viewer, once", Write: true,
	})
	SignOut = declare[None, None](Spec{
		Name: "signin.end", Summary: "Revoke the credential that makes this call", Access: Guests, Write: true,
	})
	AddUser = declare[AddUserInput, AddedUser](Spec{
		Name: "users.add", Summary: "Add a user and make their invitation link", Access: Admin, Write: true,
	})
)

// Server describes a server to anyone.
type Server struct {
	Level int `json:"api_level"`
}

// Identity describes the caller.
type Identity struct {
	artifact.Actor
	IsAdmin bool `json:"admin"`
	IsGuest bool `json:"guest"`
}

// CreateTokenInput describes the token to make.
type CreateTokenInput struct {
	User  string `json:"user,omitempty" doc:"The caller if unset. Only an administrator may name another."`
	Label string `json:"label,omitempty" maxLength:"100"`
}

// NewToken is a token's secret, which is shown only once.
type NewToken struct {
	ID    string        `json:"id"`
	Token string        `json:"token"`
	User  artifact.User `json:"user"`
}

// SignInLinkInput says where a sign-in link leads.
type SignInLinkInput struct {
	Artifact string `json:"artifact,omitempty" doc:"The list of artifacts if unset."`
}

// SignInLink signs a browser in, once.
type SignInLink struct {
	URL     string    `json:"url"`
	Expires time.Time `json:"expires_at"`
}

// AddUserInput names the user to add.
type AddUserInput struct {
	Name string `json:"name" minLength:"1" maxLength:"200"`
}

// AddedUser is a user and the link that signs them in.
type AddedUser struct {
	artifact.User
	Invitation string    `json:"invite_url"`
	Expires    time.Time `json:"expires_at"`
}
