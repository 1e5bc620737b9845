// Package identity asks an OpenID Connect provider who someone is, and lets
// through only the verified email addresses that the operator has named.
package identity

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/site"
)

// SecretVariable holds the client's secret, which a command line would show to the machine's other users.
const SecretVariable = "OFFPRINT_OIDC_CLIENT_SECRET" //nolint:gosec // a variable's name

// Config describes a provider. The zero Config is none.
type Config struct {
	Issuer, ClientID, ClientSecret string
	// Name is what the sign-in button calls it: by default, the issuer's host.
	Name string
	// Allow holds the domains and addresses that may sign in.
	Allow []string
}

// Provider signs people in.
type Provider struct {
	Config
	allowed    allowList
	client     *http.Client
	discovered atomic.Pointer[oidc.Provider]
}

// New checks the settings, and gives nil if they name no provider. admins may sign in whatever Allow says.
// It makes no request, so that a provider's outage does not keep the server from starting.
func New(c Config, admins []string) (*Provider, error) {
	if c.Issuer == "" && c.ClientID == "" && c.Name == "" && len(c.Allow) == 0 {
		return nil, nil
	}
	issuer, err := url.Parse(c.Issuer)
	switch {
	case c.Issuer == "" || c.ClientID == "":
		return nil, artifact.Usagef("sign-in by OpenID Connect needs both --oidc-issuer and --oidc-client-id")
	case err != nil || issuer.Host == "" || issuer.Scheme != "https" && (issuer.Scheme != "http" || !site.IsLoopback(issuer.Hostname())):
		return nil, artifact.Usagef("--oidc-issuer %q is not an https URL", c.Issuer)
	case len(c.Allow) == 0:
		return nil, artifact.Usagef("with no --oidc-allow, anyone who has an account at %s could sign in", issuer.Host).
			WithHint("Name the domains or people who may, as in --oidc-allow example.com,ada@example.org.")
	}
	if c.Name == "" {
		c.Name = issuer.Hostname()
	}
	allowed, err := newAllowList(c.Allow, admins)
	return &Provider{Config: c, allowed: allowed, client: &http.Client{Timeout: 15 * time.Second}}, err
}

// Attempt holds the secrets of one sign-in, which the browser keeps while it is at the provider.
type Attempt struct{ State, Nonce, Verifier string }

// NewAttempt makes fresh secrets.
func NewAttempt() Attempt { return Attempt{rand.Text(), rand.Text(), oauth2.GenerateVerifier()} }

// Person is someone whom the provider vouches for, and the operator allows.
type Person struct{ Issuer, Subject, Email string }

func (p *Provider) discover(ctx context.Context, callback string) (*oidc.Provider, *oauth2.Config, error) {
	found := p.discovered.Load()
	if found == nil {
		var err error
		if found, err = oidc.NewProvider(oidc.ClientContext(ctx, p.client), p.Issuer); err != nil {
			return nil, nil, fmt.Errorf("discover %s: %w", p.Issuer, err)
		}
		p.discovered.Store(found)
	}
	return found, &oauth2.Config{
		ClientID: p.ClientID, ClientSecret: p.ClientSecret, Endpoint: found.Endpoint(),
		RedirectURL: callback, Scopes: []string{oidc.ScopeOpenID, "email"},
	}, nil
}

// Start returns the provider's page, which sends the browser on to callback.
func (p *Provider) Start(ctx context.Context, callback string, a Attempt) (string, error) {
	_, oauth, err := p.discover(ctx, callback)
	if err != nil {
		return "", err
	}
	return oauth.AuthCodeURL(a.State, oidc.Nonce(a.Nonce), oauth2.S256ChallengeOption(a.Verifier)), nil
}

// Finish exchanges the code that came back with the attempt's state.
// Its error has a code if it is the person who is refused.
func (p *Provider) Finish(ctx context.Context, callback string, a Attempt, code string) (Person, error) {
	provider, oauth, err := p.discover(ctx, callback)
	if err != nil {
		return Person{}, err
	}
	ctx = oidc.ClientContext(ctx, p.client)
	token, err := oauth.Exchange(ctx, code, oauth2.VerifierOption(a.Verifier))
	if err != nil {
		return Person{}, err
	}
	signed, _ := token.Extra("id_token").(string)
	id, err := provider.Verifier(&oidc.Config{ClientID: p.ClientID}).Verify(ctx, signed)
	if err != nil {
		return Person{}, err
	}
	if id.Nonce != a.Nonce || id.Subject == "" {
		return Person{}, errors.New("the ID token is for another sign-in, or names no one")
	}
	c, err := emailClaims(ctx, provider, token, id)
	if err != nil {
		return Person{}, err
	}
	if c.Verified != true && c.Verified != "true" {
		return Person{}, artifact.Errorf(artifact.CodeForbidden, "%s has not verified your email address", p.Name).
			WithHint("Verify it there, then sign in again.")
	}
	if !p.allowed.has(c.Email) {
		return Person{}, artifact.Errorf(artifact.CodeForbidden, "the address %.320q may not sign in to this server", c.Email).
			WithHint("Use another account, or ask whoever runs the server to allow this one.")
	}
	return Person{p.Issuer, id.Subject, c.Email}, nil
}

type claims struct {
	Email string `json:"email"`
	// Verified is a string at some providers.
	Verified any `json:"email_verified"`
}

// emailClaims asks the userinfo endpoint for what a provider leaves out of its ID tokens.
func emailClaims(ctx context.Context, provider *oidc.Provider, token *oauth2.Token, id *oidc.IDToken) (c claims, err error) {
	if err := id.Claims(&c); err != nil || c.Email != "" && c.Verified != nil || provider.UserInfoEndpoint() == "" {
		return c, err
	}
	info, err := provider.UserInfo(ctx, oauth2.StaticTokenSource(token))
	if err != nil || info.Subject != id.Subject {
		return claims{}, err
	}
	return claims{info.Email, info.EmailVerified}, nil
}
