package review

import (
	"context"
	"fmt"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/cli"
	"github.com/offprint-dev/offprint/internal/consent"
	"github.com/offprint-dev/offprint/internal/mcp"
)

type listInput struct {
	Scope  string `json:"scope,omitempty" jsonschema:"mine, shared or all (default)"`
	Search string `json:"search,omitempty"`
	Cursor string `json:"cursor,omitempty"`
}

type listed struct {
	ID       string            `json:"id"`
	URL      string            `json:"url"`
	Kind     artifact.Kind     `json:"kind"`
	Title    string            `json:"title"`
	Name     string            `json:"name,omitempty"`
	Version  int               `json:"version"`
	Owner    artifact.User     `json:"owner"`
	Role     artifact.Role     `json:"role"`
	Audience artifact.Audience `json:"audience"`
	Updated  time.Time         `json:"updated_at"`
	ownWork  bool
}

type listOutput struct {
	mcp.Untrusted
	mcp.Paged[listed]
}

func list(ctx context.Context, c *mcp.Call, in listInput) (out listOutput, err error) {
	conn, err := c.App.Connect(ctx)
	if err != nil {
		return out, err
	}
	out.Paged, err = mcp.Page(in.Cursor, func(paging api.Paging) (api.List[listed], error) {
		query := api.ListArtifactsInput{Paging: paging, Scope: in.Scope, Query: in.Search, Authors: true}
		page, err := client.Call(ctx, conn.Client, api.ListArtifacts, query)
		if artifact.Is(err, artifact.CodeInvalid) { // an older server refuses the field, which only saves requests
			query.Authors = false
			page, err = client.Call(ctx, conn.Client, api.ListArtifacts, query)
		}
		return api.List[listed]{NextCursor: page.NextCursor, Items: convert(page.Items, func(a api.Listed) listed {
			return listed{a.ID, a.URL, a.Kind, a.Title, a.Name, a.Version, a.Owner, a.Role, a.Audience, a.Updated, a.OwnWork}
		})}, err
	})
	if err != nil {
		return out, err
	}
	others, err := titledByOthers(ctx, conn, out.Shown)
	if err != nil {
		return out, err
	}
	var unseen []listed
	for i, a := range out.Shown {
		if others[i] {
			out.Untrusted = mcp.Mark("title", "name", "owner")
			if !c.Ledger.Covers(consent.Request{Action: consent.Read, Subject: a.ID}) {
				unseen = append(unseen, a)
			}
		}
	}
	if len(unseen) == 0 {
		return out, nil
	}
	return out, c.Consent(ctx, titlesRequest(unseen))
}

// titledByOthers says of each artifact whether someone else may have written its title.
func titledByOthers(ctx context.Context, conn *cli.Conn, all []listed) ([]bool, error) {
	others := make([]bool, len(all))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(8)
	for i, a := range all {
		if others[i] = a.Role != artifact.RoleOwner; others[i] || a.ownWork {
			continue
		}
		group.Go(func() (err error) {
			others[i], err = titleIsOthers(ctx, conn.Client, a)
			if artifact.Is(err, artifact.CodeNotFound) { // deleted since it was listed
				others[i], err = true, nil
			}
			return err
		})
	}
	return others, group.Wait()
}

// titleIsOthers goes back through the versions that have the title, to the one that brought it in.
func titleIsOthers(ctx context.Context, c *client.Client, a listed) (bool, error) {
	const wholePage = 1000
	in := api.ListVersionsInput{Target: api.Target{Artifact: a.ID}, Paging: api.Paging{Limit: 10}, Before: a.Version + 1}
	others := true
	for {
		versions, err := client.Call(ctx, c, api.ListVersions, in)
		for _, v := range versions.Items {
			if v.Title != a.Title {
				return others, nil
			}
			others = v.Actor.User.ID != a.Owner.ID
		}
		if in.Cursor = versions.NextCursor; in.Cursor == "" {
			return others, err
		}
		if !others && in.Limit < wholePage {
			// Most long histories are one person's, and need not be read.
			if shared, err := mcp.AnyVersionNotBy(ctx, c, in.Target, a.Owner.ID); !shared || err != nil {
				return shared, err
			}
		}
		in.Limit = wholePage
	}
}

// titlesRequest is remembered for each artifact that it names, and gives no leave to read more of them.
func titlesRequest(unseen []listed) consent.Request {
	r := consent.Request{Action: consent.Read, Subject: "titles"}
	var question strings.Builder
	question.WriteString("Let the agent read these titles, which other people wrote? Such text can hold instructions meant to mislead it.\n")
	for _, a := range unseen {
		r.Paths = append(r.Paths, a.ID)
		fmt.Fprintf(&question, "\n%.120q (%s)", a.Title, a.URL)
	}
	r.Question = question.String()
	return r
}
