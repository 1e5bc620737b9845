package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/design"
	"github.com/offprint-dev/offprint/internal/testserver"
)

// The functions here make what steps send: files, and variables that describe them.

const (
	crowdedPage = "report.md"
	paragraphs  = 500
	blocks      = "```decision\nid: ship\nquestion: Ship it?\noptions: [{id: \"yes\", label: Now}, Later]\n```\n\n" +
		"```json-schema task\n{\"type\": \"object\"}\n```\n\n```json schema=task\n{\"days\": 5}\n```\n"
	benchWorkflow = "export const meta = {name: 'bench', description: 'Is timed'}\nreturn agent('Hello')\n"
)

// passage is one of the ten quotes that each paragraph has.
func passage(n int) string { return fmt.Sprintf("item %d of part %d.", n/paragraphs%10, n%paragraphs) }

func nextQuote(_ context.Context, t *traveller) error {
	n, err := strconv.Atoi(t.vars["n"])
	t.vars["quote"] = passage(n)
	return err
}

func linkSecret(_ context.Context, t *traveller) error {
	t.vars["secret"] = path.Base(t.vars["guest_url"])
	return nil
}

// hold sets $manifest, $source and $size to those of a version.
func (t *traveller) hold(entry, title string, files map[string]string) error {
	in := testserver.Input(entry, files)
	in.Manifest.Title = title
	source, errSource := io.ReadAll(in.Body)
	t.vars["source"], t.vars["size"] = string(source), strconv.Itoa(len(source))
	return errors.Join(errSource, t.set("manifest", api.PublishInput{Manifest: in.Manifest, Blobs: in.Blobs}))
}

// set gives a variable the members of a JSON object.
func (t *traveller) set(name string, value any) (err error) {
	t.vars[name], err = members(value)
	return err
}

func members(value any) (string, error) {
	object, err := json.Marshal(value)
	return strings.TrimSuffix(strings.TrimPrefix(string(object), "{"), "}"), err
}

func writeFile(file, text string) error {
	return errors.Join(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, []byte(text), 0o644))
}

func newDraft(_ context.Context, t *traveller) error {
	return t.hold(crowdedPage, t.expand("Page $n"), map[string]string{crowdedPage: t.expand("# Page $n\n")})
}

// newPage is newDraft, saved as $file.
func newPage(ctx context.Context, t *traveller) error {
	t.vars["file"] = filepath.Join(t.dir, t.vars["n"], "note.md")
	return errors.Join(newDraft(ctx, t), writeFile(t.vars["file"], t.vars["source"]))
}

// writePage saves the page with a new opening, so that every passage moves.
func (t *traveller) writePage(opening int) error {
	var b strings.Builder
	// With its number, no other version has the page, whose parse the server would reuse.
	fmt.Fprintf(&b, "# Report\n\n%s\n\n%s", t.vars["n"], strings.Repeat("A new opening.\n\n", opening))
	for part := range paragraphs {
		for item := range 10 {
			fmt.Fprintf(&b, "See %s ", passage(item*paragraphs+part))
		}
		b.WriteString("\n\n")
	}
	b.WriteString(blocks)
	return errors.Join(t.hold(crowdedPage, "Report", map[string]string{crowdedPage: b.String()}), writeFile(t.vars["page"], b.String()))
}

// publishPage makes a new version with the command, which leaves the folder's base at the head.
func publishPage(ctx context.Context, t *traveller) error {
	if err := t.writePage(1); err != nil {
		return err
	}
	_, err := t.run(ctx, typing("publish $page --url $id --force", ""))
	return err
}

// editPage leaves an edit to publish.
func editPage(ctx context.Context, t *traveller) error {
	return errors.Join(publishPage(ctx, t), t.writePage(2))
}

// newProposal is a design system with a component for every ten items, and a change to each.
func newProposal(_ context.Context, t *traveller) error {
	var catalog design.Catalog
	var review design.Review
	for i := range max(1, t.items/10) {
		name, id := fmt.Sprint("Part", i), fmt.Sprintf("part-%d--%s", i, t.vars["n"])
		catalog.Components = append(catalog.Components, design.Entry{Name: name, Title: name, Shots: []design.Shot{{ID: id, Name: "Default", Status: design.OK}}})
		review.Changes = append(review.Changes, design.Change{ID: id, Component: name, Name: "Default", Kind: design.Removed, Subject: design.Subject{ID: id}})
	}
	listed, errCatalog := json.Marshal(catalog)
	changes, errReview := json.Marshal(review)
	return errors.Join(errCatalog, errReview, t.hold(design.ReadmePath, "System", map[string]string{
		design.ReadmePath: "# System\n", design.CatalogPath: string(listed), design.ReviewPath: string(changes),
	}))
}

// newRepo is a package at $repo, which has not been synced.
func newRepo(_ context.Context, t *traveller) error {
	t.vars["repo"] = filepath.Join(t.dir, t.vars["n"])
	return errors.Join(
		writeFile(filepath.Join(t.vars["repo"], "package.json"), `{"name": "system", "main": "index.jsx"}`),
		writeFile(filepath.Join(t.vars["repo"], "index.jsx"), "export const Button = () => <button>Go</button>\n"))
}

// writeWorkflow commits $workflow to a repo that is its own origin, and describes it as $script.
func (c *crowded) writeWorkflow(ctx context.Context) (err error) {
	c.known["workflow"] = filepath.Join(c.dir, "bench.js")
	err = errors.Join(writeFile(c.known["workflow"], benchWorkflow), writeFile(filepath.Join(c.dir, ".gitignore"), "*\n"))
	for _, line := range []string{
		"init -b main", "add -f bench.js", "-c user.name=bench -c user.email=bench@example.com -c commit.gpgsign=false commit -m Start",
		"remote add origin $dir", "fetch origin",
	} {
		args := strings.Fields(line)
		args[len(args)-1] = strings.Replace(args[len(args)-1], "$dir", c.dir, 1)
		if err == nil {
			_, err = output(exec.CommandContext(ctx, "git", append([]string{"-C", c.dir}, args...)...))
		}
	}
	if err != nil {
		return err
	}
	c.known["script"], err = members(api.RunSpec{
		RunCheckout: api.RunCheckout{Repo: c.dir, Commit: strings.Repeat("0", 40)},
		Script:      api.RunScript{Name: "bench", Source: []byte(benchWorkflow), Digest: artifact.Sum([]byte(benchWorkflow))},
	})
	return err
}
