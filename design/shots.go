package design

import (
	"encoding/json"
	"net/url"
	"strings"

	"github.com/offprint-dev/offprint/artifact"
)

// Shots lists each preview in each variant, with its render key. Those that did
// not build have a Status; the rest are yet to be rendered. settings are the capture's.
func Shots(sys *System, pages map[string]Page, variants []Variant, settings string, base Baseline) []Record {
	files := make(map[string]StoryFile, len(sys.Files))
	for _, f := range sys.Files {
		files[f.Path] = f
	}
	// The stories of a file that cannot be read are broken, not gone.
	unreadable := map[string][]Record{}
	taken := map[string]bool{}
	for _, c := range sys.Components {
		for _, p := range c.Previews {
			taken[p.ID] = files[p.File].Problem == nil
		}
	}
	for _, old := range base.Shots {
		preview, _, _ := strings.Cut(old.ID, "@")
		if problem := files[old.File].Problem; problem != nil && !old.Placeholder && !taken[preview] {
			unreadable[old.File] = append(unreadable[old.File], unbuilt(old, problem))
		}
	}

	var shots []Record
	for _, c := range sys.Components {
		for _, p := range c.Previews {
			if known, ok := unreadable[p.File]; ok {
				shots, unreadable[p.File] = append(shots, known...), nil
				continue
			}
			for _, v := range variants {
				shots = append(shots, shot(c, p, v, files[p.File], pages[p.File], settings))
			}
		}
	}
	return shots
}

func shot(c Component, p Preview, v Variant, file StoryFile, page Page, settings string) Record {
	r := Record{ID: p.ID, Component: c.Name, Name: p.Name, File: p.File, Variant: v, Generated: file.Generated, Placeholder: file.Problem != nil}
	if v.Name != "" {
		r.ID += "@" + v.Name
	}
	switch {
	case file.Problem != nil:
		return unbuilt(r, file.Problem)
	case page.Problem != nil:
		return unbuilt(r, page.Problem)
	case page.Path == "":
		return unbuilt(r, &Problem{Message: "the story file was not built", File: p.File})
	}
	query := url.Values{"id": {p.ID}, "export": {p.Export}, "name": {p.Name}, "title": {c.Title}}
	if len(v.Globals) > 0 {
		globals, _ := json.Marshal(v.Globals) // they came from JSON
		query.Set("globals", string(globals))
	}
	variant, _ := json.Marshal(v)
	r.Live = (&url.URL{Path: page.Path, RawQuery: query.Encode()}).String()
	r.Key = artifact.Sum([]byte(strings.Join([]string{page.Key.String(), r.Live, string(variant), settings}, "\x00")))
	return r
}

func unbuilt(r Record, problem *Problem) Record {
	r.Live, r.Key, r.Unverified, r.Screenshot = "", artifact.Sum([]byte(problem.String())), false, nil
	r.Status, r.Problem = r.Failure(Error), problem
	return r
}

// Failure is the status that the shot gets for rendering as status. A generated preview is not the repo's fault.
func (r Record) Failure(status Status) Status {
	if r.Generated && status != OK {
		return NeedsPreview
	}
	return status
}

// NewCatalog lists the shots under their components, in order.
func NewCatalog(sys *System, docs map[string]Doc, shots []Record) Catalog {
	byName := make(map[string]Component, len(sys.Components))
	for _, c := range sys.Components {
		byName[c.Name] = c
	}
	catalog := Catalog{Name: sys.Name, Components: []Entry{}}
	for _, group := range byComponent(shots) {
		name := group[0].Component
		entry := Entry{Name: name, Title: byName[name].Title, Description: docs[name].Description, Source: byName[name].Module}
		if entry.Title == "" {
			entry.Title = name
		}
		for _, r := range group {
			shot := Shot{ID: r.ID, Name: r.Name, Variant: r.Variant.Name, Width: r.Variant.Width, Dark: r.Variant.Dark, Status: r.Status, Problem: r.Problem, Live: r.Live}
			if !r.Generated {
				shot.Source = r.File
			}
			if s := r.Current(); s != nil {
				shot.Image = &s.Image
			}
			entry.Shots = append(entry.Shots, shot)
		}
		catalog.Components = append(catalog.Components, entry)
	}
	return catalog
}

func byComponent(shots []Record) [][]Record {
	var groups [][]Record
	at := map[string]int{}
	for _, r := range shots {
		i, ok := at[r.Component]
		if !ok {
			i, groups = len(groups), append(groups, nil)
			at[r.Component] = i
		}
		groups[i] = append(groups[i], r)
	}
	return groups
}
