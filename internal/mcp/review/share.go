package review

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/cli"
	"github.com/offprint-dev/offprint/internal/consent"
	"github.com/offprint-dev/offprint/internal/mcp"
)

// How a question names the two widest circles.
const (
	everyone  = "Everyone who is signed in to this server"
	thePublic = "Anyone at all, with no sign-in"
)

type shareInput struct {
	mcp.Ref
	People   []string      `json:"people,omitempty"`
	Everyone bool          `json:"everyone,omitempty"`
	Link     bool          `json:"link,omitempty"`
	Public   bool          `json:"public,omitempty"`
	Role     artifact.Role `json:"role,omitempty" jsonschema:"viewer, commenter (default) or editor"`
	Expires  string        `json:"expires,omitempty" jsonschema:"of a link, as 7d"`
	Remove   bool          `json:"remove,omitempty"`
	Private  bool          `json:"private,omitempty" jsonschema:"remove all access"`
	Cursor   string        `json:"cursor,omitempty"`
}

// access is a party that can open an artifact.
type access struct {
	// Kind is person, everyone, link or public.
	Kind    string        `json:"kind"`
	Name    string        `json:"name,omitempty"`
	ID      string        `json:"id,omitempty"`
	Role    artifact.Role `json:"role"`
	Expires time.Time     `json:"expires_at,omitzero"`
}

type shareOutput struct {
	URL      string            `json:"url"`
	Link     string            `json:"link,omitempty"`
	Audience artifact.Audience `json:"audience"`
	Note     string            `json:"note,omitempty"`
	mcp.Paged[access]
}

// circles counts the kinds of party that are named.
func (in shareInput) circles() (n int) {
	for _, named := range []bool{len(in.People) > 0, in.Everyone, in.Link, in.Public, in.Private} {
		if named {
			n++
		}
	}
	return n
}

// check refuses, before anyone is asked, what the server would refuse afterwards.
func (in shareInput) check() error {
	usage := func(why string) error { return artifact.Errorf(artifact.CodeUsage, "%s", why) }
	switch {
	case in.circles() > 1 || in.circles() == 0 && (in.Remove || in.Role != ""):
		return usage("give one of people, everyone, link, public and private")
	case in.circles() > 0 && in.Cursor != "":
		return usage("cursor goes with url alone")
	case !slices.Contains([]artifact.Role{"", artifact.RoleViewer, artifact.RoleCommenter, artifact.RoleEditor}, in.Role):
		return usage("role must be viewer, commenter or editor")
	case in.Public && in.Role.Includes(artifact.RoleCommenter):
		return usage("the public can only view")
	case in.Link && in.Role == artifact.RoleEditor:
		return usage("a secret link can give the role viewer or commenter, not editor")
	case in.Expires != "" && (!in.Link || in.Remove):
		return usage("only a new secret link can expire")
	case len(in.People) > 100:
		return usage("name at most 100 people at once")
	}
	return nil
}

func share(ctx context.Context, c *mcp.Call, in shareInput) (out shareOutput, err error) {
	if err := in.check(); err != nil {
		return out, err
	}
	if err := c.Writable(); err != nil && in.circles() > 0 {
		return out, err
	}
	t, done, err := openFor(ctx, c, in.URL, api.Share.Spec)
	if err != nil {
		return out, err
	}
	defer done()
	s, err := client.Call(ctx, t.Client, api.GetSharing, t.Target)
	switch {
	case err != nil || in.circles() == 0:
	case in.Remove || in.Private:
		s, err = take(ctx, c, t, in, s)
	default:
		s, err = give(ctx, c, t, in, s)
	}
	if err != nil {
		return out, err
	}
	out = shareOutput{URL: s.URL, Link: s.Link, Audience: s.Audience}
	if s.Loopback && s.Audience != artifact.AudiencePrivate {
		out.Note = "The server is on this machine only, so no one elsewhere can open this."
	}
	all := parties(s)
	out.Paged, err = mcp.Page(in.Cursor, mcp.Whole(all, artifact.Sum(fmt.Append(nil, all))))
	return out, err
}

// give names the role in its request, so that the server gives exactly the one in the question.
func give(ctx context.Context, c *mcp.Call, t *mcp.Target, in shareInput, now api.Sharing) (api.Sharing, error) {
	var lifetime cli.Lifetime
	if err := lifetime.Set(cmp.Or(in.Expires, "never")); err != nil {
		return now, err
	}
	role := cmp.Or(in.Role, artifact.RoleCommenter)
	if in.Public {
		role = artifact.RoleViewer
	}
	var lines []string
	// changes notes a party's new role, unless it has one and none was asked for.
	changes := func(who string, held artifact.Role) bool {
		if held != "" && (in.Role == "" || held == role) {
			return false
		}
		lines = append(lines, fmt.Sprintf("%s: %s (now: %s)", who, role, cmp.Or(string(held), "none")))
		return true
	}
	change := api.ShareInput{Target: t.Target, Role: role, ExpiresIn: lifetime.Seconds()}
	for _, name := range in.People {
		if name = strings.TrimSpace(name); changes(mcp.Quote(name), roleOf(now, name)) {
			change.People = append(change.People, name)
		}
	}
	change.Everyone = in.Everyone && changes(everyone, now.Everyone)
	change.Public = in.Public && !now.Public && changes(thePublic, "")
	change.Link = in.Link && changes("Anyone with a new secret link, which the agent will hold and which "+ending(lifetime), "")
	if len(lines) == 0 {
		return now, nil
	}
	if err := askToShare(ctx, c, fmt.Sprintf("Let the agent share %s?\n\n%s", t, strings.Join(lines, "\n"))); err != nil {
		return now, err
	}
	return client.Call(ctx, t.Client, api.Share, change)
}

// take asks as giving does: it shuts people out, and a secret link cannot be brought back.
func take(ctx context.Context, c *mcp.Call, t *mcp.Target, in shareInput, now api.Sharing) (api.Sharing, error) {
	var lines []string
	loses := func(who string, held artifact.Role) {
		lines = append(lines, fmt.Sprintf("%s (now: %s)", who, cmp.Or(string(held), "none")))
	}
	for _, name := range in.People {
		loses(mcp.Quote(name), roleOf(now, strings.TrimSpace(name)))
	}
	for _, p := range parties(now) {
		switch {
		case p.Kind == "public" && (in.Public || in.Private):
			loses(thePublic, p.Role)
		case p.Kind == "everyone" && (in.Everyone || in.Private):
			loses(everyone, p.Role)
		case p.Kind == "link" && (in.Link || in.Private):
			loses("Anyone with the secret link "+p.ID+", which cannot be brought back", p.Role)
		case p.Kind == "person" && in.Private && p.Role != artifact.RoleOwner:
			loses(mcp.Quote(p.Name), p.Role)
		}
	}
	if len(lines) == 0 {
		return now, nil
	}
	if err := askToShare(ctx, c, fmt.Sprintf("Let the agent take away access to %s?\n\n%s", t, strings.Join(lines, "\n"))); err != nil {
		return now, err
	}
	circles := api.Circles{People: in.People, Everyone: in.Everyone, Public: in.Public}
	return client.Call(ctx, t.Client, api.Unshare, api.UnshareInput{Target: t.Target, Circles: circles, AllLinks: in.Link, All: in.Private})
}

// askToShare lets --allow share stand in for the question only where none can be put.
func askToShare(ctx context.Context, c *mcp.Call, question string) error {
	if c.CanAsk() {
		return c.Ask(ctx, question)
	}
	return c.Consent(ctx, consent.Request{Action: consent.Share, EveryTime: true, Question: question})
}

// roleOf may miss a spelling that the server accepts, which at worst costs a question.
func roleOf(s api.Sharing, name string) artifact.Role {
	for _, p := range s.People {
		if strings.EqualFold(p.Name, name) {
			return p.Role
		}
	}
	return ""
}

func ending(lifetime cli.Lifetime) string {
	if lifetime == 0 {
		return "never expires"
	}
	return "lasts for " + time.Duration(lifetime).Round(time.Second).String()
}

// parties lists the widest first.
func parties(s api.Sharing) (all []access) {
	if s.Public {
		all = append(all, access{Kind: "public", Role: artifact.RoleViewer})
	}
	if s.Everyone != "" {
		all = append(all, access{Kind: "everyone", Role: s.Everyone})
	}
	for _, l := range s.Links {
		all = append(all, access{Kind: "link", ID: l.ID, Role: l.Role, Expires: l.Expires})
	}
	for _, p := range s.People {
		all = append(all, access{Kind: "person", Name: p.Name, Role: p.Role})
	}
	return append(all, access{Kind: "person", Name: s.Owner.Name, Role: artifact.RoleOwner})
}
