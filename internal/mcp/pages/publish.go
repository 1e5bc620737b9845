package pages

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/cli"
	"github.com/offprint-dev/offprint/internal/consent"
	"github.com/offprint-dev/offprint/internal/mcp"
	"github.com/offprint-dev/offprint/internal/mcp/watching"
	"github.com/offprint-dev/offprint/publish"
)

type publishInput struct {
	FilePath string   `json:"file_path"`
	Files    []string `json:"files,omitempty" jsonschema:"More files: SRC or PUBLISHED=SRC"`
	Root     string   `json:"root,omitempty" jsonschema:"Folder of files"`
	URL      string   `json:"url,omitempty" jsonschema:"Artifact to update"`
	Title    string   `json:"title,omitempty"`
	Base     int      `json:"base,omitempty" jsonschema:"Live version that you have read"`
	Watch    *bool    `json:"watch,omitempty"`
}

// head is an artifact after a write to it.
type head struct {
	ID       string            `json:"id"`
	URL      string            `json:"url"`
	Version  int               `json:"version"`
	Status   api.Outcome       `json:"status"`
	Audience artifact.Audience `json:"audience"`
}

func headOf(p api.Published) head { return head{p.ID, p.URL, p.Version, p.Status, p.Audience} }

type publishOutput struct {
	head
	Title      string             `json:"title"`
	Files      int                `json:"files"`
	ContentURL string             `json:"content_url"`
	Warnings   []artifact.Warning `json:"warnings"`
	watching.Began
}

// publication is one call of publish.
type publication struct {
	*tools
	call    *mcp.Call
	conn    *cli.Conn
	options publish.Options
	plan    *publish.Plan
	// target is nil for an artifact that is yet to be created.
	target *mcp.Target
	notes  []artifact.Warning
}

func (t *tools) publish(ctx context.Context, c *mcp.Call, in publishInput) (out publishOutput, err error) {
	p := &publication{tools: t, call: c}
	turn, err := p.prepare(ctx, in)
	if err != nil {
		return out, err
	}
	done, err := c.Turn(ctx, turn)
	if err != nil {
		return out, err
	}
	defer done()
	if err := p.pin(ctx); err != nil {
		return out, p.reword(err)
	}
	defer p.plan.Close()
	if err := p.checkBase(); err != nil {
		return out, err
	}
	watch, offer := in.Watch == nil || *in.Watch, ""
	if watch {
		offer = t.watches.Offer(p.id())
	}
	request := p.request(offer)
	asked, err := p.ask(ctx, request)
	if err != nil {
		return out, err
	}
	result, err := publish.Send(ctx, p.conn.Client, p.options.Bases, p.plan, publish.SendOptions{})
	if err != nil {
		return out, p.reword(askAgain(c, consent.Publish, p.id(), err))
	}
	if p.target == nil {
		request.Subject = result.ID
		c.Ledger.Grant(request)
	}
	out = publishOutput{
		head: headOf(result.Published), Title: result.Title, Files: result.Files, ContentURL: result.ContentURL, Warnings: p.warnings(ctx, result),
	}
	if !watch {
		out.Why = "watch was false"
		return out, nil
	}
	if asked && offer != "" {
		t.watches.Accept(result.ID)
	}
	out.Began = t.watches.Begin(ctx, c, p.targetAt(result.Artifact))
	return out, nil
}

// prepare settles the options, and returns what the publish takes its turn on.
func (p *publication) prepare(ctx context.Context, in publishInput) (turn string, err error) {
	if strings.TrimSpace(in.FilePath) == "" {
		return "", artifact.Errorf(artifact.CodeInvalid, "file_path is empty").WithHint("Give an HTML file, a Markdown file or a folder.")
	}
	o := &p.options
	*o = publish.Options{Files: in.Files, Root: in.Root, Title: in.Title, Base: in.Base}
	if o.Scope, err = p.call.Scope(ctx); err != nil {
		return "", err
	}
	if o.Path, err = o.Scope.Path(in.FilePath); err != nil {
		return "", err
	}
	if in.URL != "" {
		named, err := p.call.Open(ctx, in.URL)
		if err != nil {
			return "", err
		}
		p.conn, o.Artifact = named.Conn, named.Artifact
	} else if p.conn, err = p.call.App.Connect(ctx); err != nil {
		return "", err
	}
	o.Bases = p.conn.Bases()
	if o.Artifact != "" {
		return o.Artifact, nil
	}
	remembered, _ := o.Bases.Lookup(o.Path)
	return cmp.Or(remembered, o.Path), nil
}

// pin makes the plan, and finds where it would go.
func (p *publication) pin(ctx context.Context) (err error) {
	if p.plan, err = publish.NewPlan(ctx, p.options); err != nil || p.plan.Destination() == "" {
		return err
	}
	id := p.plan.Destination()
	live, err := client.Call(ctx, p.conn.Client, api.GetArtifact, api.VersionInput{Target: api.Target{Artifact: id}})
	if err == nil {
		p.target = p.targetAt(live)
		return nil
	}
	_ = p.plan.Close()
	if !artifact.Is(err, artifact.CodeNotFound) || p.options.Artifact != "" || p.options.Base != 0 {
		return err
	}
	// The question will speak of a new artifact, so the old one must not be updated even if it comes back.
	p.options.New, p.notes = true, []artifact.Warning{publish.Recreated(id)}
	return p.pin(ctx)
}

func (p *publication) targetAt(live api.Artifact) *mcp.Target {
	return &mcp.Target{Ref: &cli.Ref{Conn: p.conn, Target: api.Target{Artifact: live.ID}}, Live: live}
}

func (p *publication) id() string {
	if p.target == nil {
		return ""
	}
	return p.target.Artifact
}

// checkBase keeps base from being a way to force: a number can be guessed.
func (p *publication) checkBase() error {
	base := p.options.Base
	if base == 0 {
		return nil
	}
	if p.target == nil {
		return artifact.Errorf(artifact.CodeInvalid, "base needs an artifact to update, and this path has none").WithHint("Add url, or leave base out.")
	}
	live := p.target.Live
	if base != live.Version {
		return artifact.Errorf(artifact.CodeStale, "base is %d, and the live version is %d", base, live.Version).WithHint("%s", p.wayOut(live.URL, live.Version))
	}
	if _, read := p.seen.Load(baseOf(live)); !read {
		return artifact.Errorf(artifact.CodeUnread, "version %d has not been read or pulled on this connection", base).WithHint("%s", p.wayOut(live.URL, base))
	}
	return nil
}

func baseOf(a api.Artifact) artifact.Base {
	return artifact.Base{Artifact: a.ID, Version: a.Version, Digest: a.Digest}
}

// request lists every file: the one that should not be sent would be the one left off.
func (p *publication) request(offer string) consent.Request {
	r := consent.Request{Action: consent.Publish}
	var list strings.Builder
	var size int64
	for _, f := range p.plan.LocalFiles() {
		r.Paths, size = append(r.Paths, f.Real), size+f.Size
		list.WriteString("\n" + fileLine(f.Real, f.Size, f.Path))
	}
	r.Question = fmt.Sprintf("Let the agent publish %s (%s), and later changes to the same files?\n%s",
		mcp.Quote(p.plan.Manifest.Title), artifact.FormatSize(size), list.String())
	if offer != "" {
		r.Question += "\n\n" + offer
	}
	return r
}

// ask also reports whether the person was really asked.
func (p *publication) ask(ctx context.Context, r consent.Request) (asked bool, err error) {
	if p.target == nil {
		r.Question += fmt.Sprintf("\n\nTo: a new private artifact on %s\nSeen by: only you", p.conn.Client.URL())
		return !p.call.Ledger.Covers(r), p.call.Consent(ctx, r)
	}
	r.Subject = p.target.Artifact
	if r.Audience, err = p.target.Audience(ctx); err != nil {
		return false, err
	}
	return !p.call.Ledger.Covers(r), p.call.ConsentTo(ctx, p.target, r)
}

func (p *publication) warnings(ctx context.Context, result *publish.Result) []artifact.Warning {
	all := slices.Concat(p.notes, result.Warnings)
	if p.conn.Local != nil {
		all = append(all, new(cli.PageLibraries).Fetch(ctx, p.call.App, p.plan.Uses)...)
	}
	for i := range all {
		all[i].Message = mcp.Advise(all[i].Message)
	}
	if n := mcp.Fit(all); n < len(all) {
		all = append(all[:n], artifact.Warning{Code: "more", Message: fmt.Sprintf("and %d more warnings", len(all)-n)})
	}
	return all
}
