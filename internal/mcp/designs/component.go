package designs

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/design"
	"github.com/offprint-dev/offprint/design/config"
	"github.com/offprint-dev/offprint/design/pipeline"
	"github.com/offprint-dev/offprint/internal/clip"
	"github.com/offprint-dev/offprint/internal/mcp"
)

// maxImage is the most that clients take in one image.
const maxImage = 3 * artifact.MiB

type lookUpInput struct {
	mcp.Ref
	Query  string `json:"query,omitempty"`
	Name   string `json:"name,omitempty"`
	Story  string `json:"story,omitempty"`
	Cursor string `json:"cursor,omitempty"`
}

type lookUpOutput struct {
	mcp.Untrusted
	Version    int        `json:"version"`
	Components []listed   `json:"components,omitzero"`
	Component  *component `json:"component,omitempty"`
	NextCursor string     `json:"next_cursor,omitempty"`
}

type listed struct {
	Name        string `json:"name"`
	Title       string `json:"title"`
	Description string `json:"description,omitempty"`
}

// component's props and then its stories go on over the following pages.
type component struct {
	listed
	Source string `json:"source,omitempty"`
	Import string `json:"import,omitempty"`
	// Usage is its sheet up to the props: the team's conventions, and an example.
	Usage   string        `json:"usage,omitempty"`
	Extends string        `json:"extends,omitempty"`
	Props   []design.Prop `json:"props,omitempty"`
	Stories []story       `json:"stories,omitempty"`
	// Shown is the story in the attached image.
	Shown string `json:"shown,omitempty"`
}

type story struct {
	ID     string        `json:"id"`
	Name   string        `json:"name"`
	Status design.Status `json:"status"`
}

// position is a cursor. Its version keeps a sync between two pages from shifting the list.
type position struct{ version, offset int }

func (p position) String() string { return fmt.Sprintf("%d.%d", p.version, p.offset) }

func lookUp(ctx context.Context, c *mcp.Call, in lookUpInput) (out lookUpOutput, err error) {
	target, err := c.Open(ctx, in.URL)
	if err != nil {
		return out, err
	}
	at := position{version: target.Version}
	if in.Cursor != "" {
		if _, err := fmt.Sscanf(in.Cursor, "%d.%d", &at.version, &at.offset); err != nil || at.offset < 0 {
			return out, artifact.Errorf(artifact.CodeInvalid, "%.40q is not a cursor of this tool", in.Cursor).WithHint("Give the next_cursor of the last result.")
		}
	}
	// A negative version is a proposal.
	library, err := pipeline.OpenLibrary(ctx, target.Client, api.VersionInput{Target: target.Target, Version: max(at.version, 0), Proposal: max(-at.version, 0)})
	if err != nil {
		return out, err
	}
	if at.version == 0 {
		at.version = library.Project.Version
	}
	others, err := target.ByOthers(ctx)
	if err != nil {
		return out, err
	}
	if at.version < 0 || others {
		if err := c.ConsentToRead(ctx, target); err != nil {
			return out, err
		}
	}
	// Even the caller's own sync holds what the repo's other authors wrote.
	out.Untrusted, out.Version = mcp.Mark("components", "component"), library.Project.Version
	var taken, left int
	if in.Name == "" {
		found := from(search(library.Components, in.Query), at.offset)
		taken = mcp.Fit(found)
		out.Components, left = found[:taken], len(found)-taken
	} else {
		if out.Component, err = describe(ctx, c, library, in, at.offset, &left); err != nil {
			return out, err
		}
		taken = len(out.Component.Props) + len(out.Component.Stories)
	}
	if left > 0 {
		out.NextCursor = position{at.version, at.offset + taken}.String()
	}
	return out, nil
}

func from[T any](items []T, offset int) []T { return items[min(max(offset, 0), len(items)):] }

// search lists the entries that hold every word of the query.
func search(entries []design.Entry, query string) []listed {
	found, words := []listed{}, strings.Fields(strings.ToLower(query))
	for _, e := range entries {
		text := strings.ToLower(e.Name + " " + e.Title + " " + e.Description)
		if !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) }) {
			found = append(found, listed{clip.Text(e.Name, 255), clip.Text(e.Title, 255), clip.Text(e.Description, 160)})
		}
	}
	return found
}

func findEntry(entries []design.Entry, name string) (design.Entry, error) {
	var names []string
	for _, e := range entries {
		if strings.EqualFold(e.Name, name) || strings.EqualFold(e.Title, name) {
			return e, nil
		}
		names = append(names, e.Name)
	}
	err := artifact.Errorf(artifact.CodeNotFound, "the project has no component %.100q", name)
	if meant := config.Nearest(name, names); meant != "" {
		return design.Entry{}, err.WithHint("Did you mean %.100q?", meant)
	}
	return design.Entry{}, err.WithHint("Leave out name to list them.")
}

func describe(ctx context.Context, c *mcp.Call, library *pipeline.Library, in lookUpInput, offset int, left *int) (*component, error) {
	entry, err := findEntry(library.Components, in.Name)
	if err != nil {
		return nil, err
	}
	doc, err := library.Doc(ctx, entry.Name)
	if err != nil {
		return nil, err
	}
	out := &component{listed: listed{Name: clip.Text(entry.Name, 255), Title: clip.Text(entry.Title, 255)}}
	for i, p := range doc.Props {
		doc.Props[i] = design.Prop{
			Name: clip.Text(p.Name, 100), Type: clip.Text(p.Type, 1000), Required: p.Required, Deprecated: p.Deprecated,
			Default: clip.Text(p.Default, 100), Description: clip.Text(p.Description, 500),
		}
	}
	var stories []story
	for _, s := range entry.Shots {
		stories = append(stories, story{clip.Text(s.ID, 255), clip.Text(s.Name, 255), design.Status(clip.Text(string(s.Status), 20))})
	}
	// Each share holds one item of the greatest size, so a cursor always moves on.
	out.Props = keep(from(doc.Props, offset), mcp.Budget/2, left)
	if *left == 0 {
		out.Stories = keep(from(stories, offset-len(doc.Props)), mcp.Budget/7, left)
	}
	if offset > 0 {
		return out, nil
	}

	sheet, err := library.Read(ctx, design.ComponentPath(entry.Name, ".md"))
	if err != nil {
		return nil, err
	}
	out.Usage, out.Import = readSheet(string(sheet))
	out.Description, out.Source, out.Extends = clip.Text(doc.Description, 2000), clip.Text(entry.Source, 255), clip.Text(doc.Extends, 255)
	return out, show(ctx, c, library, entry, in.Story, out)
}

// readSheet takes from a usage sheet what the other fields lack. The team's conventions, which come first, may hold imports too.
func readSheet(sheet string) (usage, importLine string) {
	if i := strings.LastIndex(sheet, "jsx\nimport { "); i >= 0 {
		importLine, _, _ = strings.Cut(sheet[i+len("jsx\n"):], "\n")
	}
	for _, heading := range []string{"\n## Previews\n", "\n## Props\n"} {
		if i := strings.LastIndex(sheet, heading); i >= 0 {
			sheet = sheet[:i]
		}
	}
	return clip.Text(sheet, 3500), clip.Text(importLine, 500)
}

// show attaches the screenshot of the story that is wanted, or else the first.
func show(ctx context.Context, c *mcp.Call, library *pipeline.Library, entry design.Entry, wanted string, out *component) error {
	i := slices.IndexFunc(entry.Shots, func(s design.Shot) bool {
		return wanted == "" && s.Image != nil || wanted != "" && (s.ID == wanted || strings.EqualFold(s.Name, wanted))
	})
	if i < 0 && wanted != "" {
		return artifact.Errorf(artifact.CodeNotFound, "the component has no story %.100q", wanted).WithHint("Leave out story to list them.")
	}
	if i < 0 || entry.Shots[i].Image == nil {
		return nil
	}
	png, err := library.Read(ctx, entry.Shots[i].Image.Path)
	if err == nil && len(png) <= maxImage && bytes.HasPrefix(png, []byte("\x89PNG")) {
		c.Attach(png)
		out.Shown = clip.Text(entry.Shots[i].ID, 255)
	}
	return err
}
