package service

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/site"
	"github.com/offprint-dev/offprint/internal/store"
)

const (
	signInLifetime = 30 * 24 * time.Hour
	// LinkLifetime is how long a link made for oneself can wait to be opened.
	LinkLifetime = time.Hour
)

// NewSecret returns a secret for a credential. The prefix lets scanners recognise a leaked one.
func NewSecret() string { return "offprint_" + strings.ToLower(rand.Text()) }

// Bearer returns the token in an Authorization header, if it is of that scheme.
func Bearer(authorization string) (token string, ok bool) {
	scheme, token, _ := strings.Cut(authorization, " ")
	return strings.TrimSpace(token), strings.EqualFold(scheme, "Bearer")
}

// Authenticate returns the actor that a bearer token or a sign-in cookie belongs to.
func (c *Core) Authenticate(ctx context.Context, secret string) (artifact.Actor, error) {
	if secret == "" {
		return artifact.Actor{}, errSignedOut()
	}
	return live(c.Store.CredentialBySecret(ctx, secret))
}

// Credential returns the actor of a credential that is still good.
func (c *Core) Credential(ctx context.Context, id string) (artifact.Actor, error) {
	return live(c.Store.Credential(ctx, id))
}

func live(credential store.Credential, err error) (artifact.Actor, error) {
	if errors.Is(err, store.ErrNotFound) || err == nil && !credential.Expires.IsZero() && time.Now().After(credential.Expires) {
		return artifact.Actor{}, artifact.Errorf(artifact.CodeUnauthorized, "you are not signed in: the token is unknown here, expired or revoked").
			WithHint("Check OFFPRINT_TOKEN and OFFPRINT_SERVER, or make a new token with `publisher token create`.")
	}
	return credential.Actor, err
}

// SignInLink returns a link that signs the actor's user in once, and leads to
// an artifact or, with no id, to the list. It dies with the actor's credential.
//
// Its code is signed rather than stored, so that making one costs no write.
// It names the id of the sign-in that it will become, which can be taken only once.
func (c *Core) SignInLink(actor artifact.Actor, id string, lifetime time.Duration) api.SignInLink {
	expires := time.Now().Add(lifetime).UTC().Truncate(time.Second)
	claims := strings.Join([]string{artifact.NewID(), actor.User.ID, actor.Credential, strconv.FormatInt(expires.Unix(), 36)}, ".")
	next := "/"
	if id != "" {
		next = site.ArtifactPath + id
	}
	return api.SignInLink{URL: c.Site.SignInURL(c.signCode(claims), next), Expires: expires}
}

func (c *Core) signCode(claims string) string {
	mac := hmac.New(sha256.New, c.secret)
	mac.Write([]byte("signin\x00" + claims))
	return claims + "." + base64.RawURLEncoding.EncodeToString(mac.Sum(nil)[:18])
}

// SignIn spends a link's code, and returns the secret for the browser's cookie.
func (c *Core) SignIn(ctx context.Context, code string) (secret string, expires time.Time, err error) {
	refused := artifact.Errorf(artifact.CodeUnauthorized, "this sign-in link has been used, or has expired").
		WithHint("`publisher open` makes a new one.")
	parts := strings.Split(code, ".")
	if len(parts) != 5 || !hmac.Equal([]byte(code), []byte(c.signCode(strings.Join(parts[:4], ".")))) {
		return "", expires, refused
	}
	id, user, issuer := parts[0], parts[1], parts[2]
	if deadline, _ := strconv.ParseInt(parts[3], 36, 64); time.Now().Unix() > deadline {
		return "", expires, refused
	}
	// The sign-in can do no more than the credential that made the link.
	maker, err := c.Credential(ctx, issuer)
	if artifact.Is(err, artifact.CodeUnauthorized) {
		return "", expires, refused
	} else if err != nil {
		return "", expires, err
	}
	secret, expires = NewSecret(), time.Now().Add(signInLifetime)
	actor := artifact.Actor{User: artifact.User{ID: user}, Credential: id, Agent: maker.Agent, Scope: maker.Scope}
	err = c.Store.AddCredential(ctx, store.Credential{Actor: actor, Kind: store.KindSignIn, Expires: expires}, secret)
	if errors.Is(err, store.ErrExists) {
		err = refused
	}
	if err != nil {
		return "", time.Time{}, err
	}
	return secret, expires, nil
}
