package cli

import (
	"cmp"
	"context"
	"net/url"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/site"
)

// Ref is an artifact that a user named, and the server that has it.
type Ref struct {
	*Conn
	api.Target
	// Version is the one that a URL fixed, or 0.
	Version int
	// Page is the sub-page and heading that a URL went on to, percent-encoded.
	Page, Fragment string
}

// Resolve finds the artifact that text names: by its URL, a path that it was
// published or synced from or pulled into, its id, or its owner's name for it.
func (a *App) Resolve(ctx context.Context, text string) (*Ref, error) {
	if strings.Contains(text, "://") {
		return resolveURL(ctx, text, a.Connect)
	}
	conn, err := a.Connect(ctx)
	if err != nil {
		return nil, err
	}
	id, err := conn.identify(ctx, text, a.SyncedTo(text))
	return &Ref{Conn: conn, Target: api.Target{Artifact: id}}, err
}

// Aim is Resolve for a command that only passes the Target to operations with a role.
// It sends an id or a name as it is, which saves a round trip, and looks it up only if the server finds nothing.
func (a *App) Aim(ctx context.Context, text string) (*Ref, error) {
	if _, err := os.Lstat(text); err == nil || artifact.CheckName(text) != nil || a.SyncedTo(text) != "" {
		return a.Resolve(ctx, text)
	}
	conn, err := a.Connect(ctx)
	if err != nil {
		return nil, err
	}
	if id, ok := conn.Bases().Lookup(text); ok {
		return &Ref{Conn: conn, Target: api.Target{Artifact: id}}, nil
	}
	// A copy, since the lookup's own calls must not start another.
	aimed, retrying := *conn, *conn.Client
	retrying.Identify = func(ctx context.Context, given string) (string, error) { return conn.identify(ctx, given, "") }
	aimed.Client = &retrying
	return &Ref{Conn: &aimed, Target: api.Target{Artifact: text}}, nil
}

// OnRef returns the RunE of a command whose first argument names an artifact, which it finds by Aim.
func (a *App) OnRef(run func(ctx context.Context, ref *Ref, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		ref, err := a.Aim(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		return run(cmd.Context(), ref, args)
	}
}

func (c *Conn) identify(ctx context.Context, text, project string) (string, error) {
	if id, ok := c.Bases().Lookup(text); ok || project != "" {
		return cmp.Or(id, project), nil
	}
	if artifact.IsID(text) {
		// Sixteen letters may also be a name.
		if _, err := c.describe(ctx, text); !artifact.Is(err, artifact.CodeNotFound) {
			return text, err
		}
	}
	if artifact.CheckName(text) == nil {
		named, err := client.Call(ctx, c.Client, api.ListArtifacts, api.ListArtifactsInput{Name: text})
		if err != nil {
			return "", err
		}
		if len(named.Items) > 0 {
			return named.Items[0].ID, nil
		}
	}
	if _, err := os.Lstat(text); err == nil {
		return "", artifact.Errorf(artifact.CodeNotFound, "%q has not been published to %s", text, c.Client.URL()).
			WithHint("Publish it, or give the artifact's URL or id; `publisher list` shows them.")
	}
	return "", artifact.Errorf(artifact.CodeNotFound, "artifact %q not found", text).
		WithHint("Give a URL, an id, a name or a published path; `publisher list` shows what you can open.")
}

func (c *Conn) describe(ctx context.Context, id string) (api.Artifact, error) {
	return client.Call(ctx, c.Client, api.GetArtifact, api.VersionInput{Target: api.Target{Artifact: id}})
}

// ResolveURL finds the artifact at a URL, if it is on this server.
func (c *Conn) ResolveURL(ctx context.Context, text string) (*Ref, error) {
	return resolveURL(ctx, text, func(context.Context) (*Conn, error) { return c, nil })
}

// resolveURL only reads the URL. No request goes to it, so no credential can.
func resolveURL(ctx context.Context, text string, connect func(context.Context) (*Conn, error)) (*Ref, error) {
	u, err := url.Parse(strings.TrimSpace(text))
	ref, ok := &Ref{}, false
	if err == nil {
		if secret, isLink := strings.CutPrefix(u.Path, site.LinkPath); isLink && !isContentHost(u) {
			return resolveLink(ctx, u, secret, connect)
		}
		ok = ref.parse(u)
	}
	if !ok {
		return nil, artifact.Usagef("%q is not an artifact's URL", text).WithHint("Give the URL that publish printed; it holds %sID.", site.ArtifactPath)
	}
	if ref.Conn, err = connect(ctx); err != nil {
		return nil, err
	}
	if ref.answersAt(u) {
		return ref, nil
	}

	// The server may know itself by the URL's name all the same.
	known, err := ref.describe(ctx, ref.Artifact)
	switch {
	case err != nil && !artifact.Is(err, artifact.CodeNotFound):
		return nil, err
	case err == nil && isOn(u, known):
		return ref, nil
	case err != nil && isContentHost(u) && !strings.HasPrefix(u.Path, site.ArtifactPath):
		return nil, artifact.Errorf(artifact.CodeNotFound, "%s has no artifact at %s", ref.Client.URL(), text).
			WithHint("If it is on another server, set %s and %s for that one.", ServerVariable, TokenVariable)
	}
	return nil, ref.errElsewhere(u)
}

// resolveLink takes the role that a secret link gives. The secret goes only to the server that made it.
func resolveLink(ctx context.Context, u *url.URL, secret string, connect func(context.Context) (*Conn, error)) (*Ref, error) {
	conn, err := connect(ctx)
	if err != nil {
		return nil, err
	}
	if !conn.answersAt(u) {
		return nil, conn.errElsewhere(u)
	}
	target, err := client.Call(ctx, conn.Client, api.OpenLink, api.OpenLinkInput{Secret: secret})
	return &Ref{Conn: conn, Target: target}, err
}

func (c *Conn) answersAt(u *url.URL) bool {
	return sameOrigin(u.String(), c.Client.URL()) || c.Local != nil && isAddressOf(c.Local, u.String())
}

func (c *Conn) errElsewhere(u *url.URL) error {
	return artifact.Errorf(artifact.CodeUnauthorized, "not signed in to %s, where that URL is; your server is %s", u.Host, c.Client.URL()).
		WithHint("Run `publisher login URL` for that server, or set %s and %s for it.", ServerVariable, TokenVariable)
}

// IDIn returns the id in an artifact's URL, and any other text as it is. It asks no server.
func IDIn(text string) string {
	var ref Ref
	if u, err := url.Parse(text); err == nil && ref.parse(u) {
		return ref.Artifact
	}
	return text
}

// parse reads a viewer, content or sign-in URL.
func (r *Ref) parse(u *url.URL) (ok bool) {
	if u.Scheme != "http" && u.Scheme != "https" {
		return false
	}
	if u.Path == site.SignInPath && !isContentHost(u) {
		next, err := url.Parse(u.Query().Get("next"))
		return err == nil && strings.HasPrefix(next.Path, site.ArtifactPath) && r.parse(u.ResolveReference(next))
	}
	r.Fragment = u.EscapedFragment()
	path := u.EscapedPath()
	if isContentHost(u) {
		r.Artifact, r.Version, ok = site.ParseLabel(firstLabel(u))
		r.Page = strings.TrimPrefix(path, "/")
		// A viewer's own host name may look like an id too.
		if !strings.HasPrefix(path, site.ArtifactPath) {
			return ok
		}
	}
	if rest, found := strings.CutPrefix(path, site.ContentPath); found {
		label, page, _ := strings.Cut(rest, "/")
		r.Artifact, r.Version, ok = site.ParseLabel(label)
		r.Page = page
		return ok
	}
	_, rest, _ := strings.Cut(path, site.ArtifactPath)
	id, page, _ := strings.Cut(rest, "/")
	if !artifact.IsID(id) {
		return ok
	}
	var version Version
	if u.Query().Has("v") && version.Set(u.Query().Get("v")) != nil {
		return false
	}
	r.Artifact, r.Version, r.Page = id, int(version), page
	return true
}

func firstLabel(u *url.URL) string {
	label, _, _ := strings.Cut(site.Hostname(u.Host), ".")
	return label
}

func isContentHost(u *url.URL) bool {
	_, _, ok := site.ParseLabel(firstLabel(u))
	return ok
}

// isOn reports whether u is on the viewer's or the content's host of a.
func isOn(u *url.URL, a api.Artifact) bool {
	// Names under .localhost are a server's own whatever its port, which may have changed since the link was made.
	name := func(u *url.URL) string {
		host := site.Hostname(u.Host)
		if isContentHost(u) {
			host = strings.TrimPrefix(host, firstLabel(u))
		}
		if strings.HasSuffix(host, ".localhost") {
			return host
		}
		return host + ":" + u.Port()
	}
	for _, known := range []string{a.URL, a.ContentURL} {
		if k, err := url.Parse(known); err == nil && name(k) == name(u) {
			return true
		}
	}
	return false
}
