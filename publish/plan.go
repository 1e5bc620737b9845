// Package publish turns local files into versions, and versions back into
// files. NewPlan gathers and pins the files and sends nothing; Send uploads
// exactly that plan; Pull merges a version into a folder. None of them prints
// or prompts, so a caller can ask for consent between the first two.
package publish

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/artifact/pagedata"
	"github.com/offprint-dev/offprint/artifact/pin"
	"github.com/offprint-dev/offprint/artifact/render"
	"github.com/offprint-dev/offprint/artifact/scope"
	"github.com/offprint-dev/offprint/csp"
)

// Options says what to publish, and where.
type Options struct {
	Path    string   // a page or a folder
	Files   []string // more files: SRC, or PUBLISHED=SRC
	Root    string   // where sources are looked for first
	Exclude []string
	Title   string
	// Design pins a design project, or with the zero Pin none. Nil keeps the pin of the path's base.
	Design *artifact.Pin

	Artifact string // update this artifact
	Name     string // create or update the artifact of this name
	Base     int    // the version that this one was made from, in place of the remembered one
	Force    bool
	New      bool
	Vendor   bool

	// WorkDir is what relative paths start from. Empty: the process's.
	WorkDir string
	// Bases lets the plan of a folder that was pulled into keep what the pull
	// brought. Give Send the same.
	Bases *Bases
	// AllowCDN is the hosts that the server is known to let pages load from.
	AllowCDN []string
	// Scope confines an agent's plan, and its first root is then the working folder. A denied
	// file is refused if it was named, and left out if it was found in a folder or embedded.
	Scope *scope.Scope
}

func (o Options) check() error {
	switch {
	case o.Path == "":
		return artifact.Errorf(artifact.CodeUsage, "no file or folder to publish was given")
	case o.New && (o.Artifact != "" || o.Name != "" || o.Base != 0):
		return artifact.Errorf(artifact.CodeUsage, "--new makes a new artifact, so it cannot go with --url, --name or --base")
	case o.Artifact != "" && o.Name != "":
		return artifact.Errorf(artifact.CodeUsage, "--url and --name both say which artifact to update; give one")
	case o.Base < 0:
		return artifact.Errorf(artifact.CodeUsage, "--base takes a version's number, not %d", o.Base)
	case o.Name != "":
		return artifact.CheckName(o.Name)
	}
	return nil
}

// LeftOut is a file, or a folder ending in a slash, that is not published.
type LeftOut struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// The codes of this package's warnings.
const (
	WarnLeftOut     = "left_out"
	WarnMissing     = "missing_file"
	WarnNotBuilt    = "not_built"
	WarnLinkedOnly  = "linked_only"
	WarnBrokenLink  = "broken_link"
	WarnUnreadable  = "not_inspected"
	WarnRecreated   = "recreated"
	WarnKeptLocally = "kept_locally"
)

// Plan is a version that is ready to send, with the identity of every file behind it.
type Plan struct {
	Manifest *artifact.Manifest
	// Warnings holds all of them, those for LeftOut too.
	Warnings []artifact.Warning
	LeftOut  []LeftOut
	// Uses is the built-in libraries that any of its pages needs.
	Uses render.Libraries

	options Options
	place   place
	set     *pin.Set
	files   []*source // in the manifest's order
	notes   []artifact.Warning
	pulled  *pulled
	design  artifact.Pin
	seen    *survey
	sent    bool

	destination string
}

// source is one file of a plan. With neither pinned nor data, only the server has its bytes.
type source struct {
	artifact.File
	inspection
	pinned *pin.File
	data   []byte // held if the file was parsed or downloaded
	named  bool   // by --file or by a pull, so no rule leaves it out
	kept   *artifact.File
	isKey  bool
}

func (s *source) remoteOnly() bool { return s.pinned == nil && s.data == nil }

// NewPlan gathers, checks and hashes the files. The caller closes the plan.
func NewPlan(ctx context.Context, o Options) (*Plan, error) {
	return newPlan(ctx, o, &survey{})
}

// newPlan fills in seen even if it fails.
func newPlan(ctx context.Context, o Options, seen *survey) (*Plan, error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	if err := o.confine(); err != nil {
		return nil, err
	}
	at, err := locate(o.WorkDir, o.Path)
	if err != nil {
		return nil, err
	}
	p := &Plan{options: o, place: at, set: pin.NewSet(o.roots(at)...), seen: seen, destination: o.Artifact}
	if o.Bases != nil {
		state, err := o.Bases.read(at.folder)
		if err != nil {
			return nil, err
		}
		if l := state.linkFor(at.name, o); l != nil {
			if l.Project {
				return nil, artifact.Errorf(artifact.CodeInvalid, "%q was pulled from a design project, which only a sync can change", o.Path).
					WithHint("Run `designsync sync` in the project's repo, or add --new to publish these files as a page.")
			}
			p.pulled, p.design, p.destination = l.recall(), l.Design, l.Base.Artifact
		}
	}
	if o.Design != nil {
		p.design = *o.Design
	}
	if err := p.collect(ctx); err != nil {
		_ = p.Close()
		return nil, err
	}
	return p, nil
}

// finish turns the collected files into the manifest.
func (p *Plan) finish(c *collector) error {
	p.files = c.files
	slices.SortFunc(p.files, func(a, b *source) int { return strings.Compare(a.Path, b.Path) })
	p.Manifest = &artifact.Manifest{Entry: c.entry, Design: p.design, Files: c.listing()}
	var own string
	if page := c.byPath[c.entry]; page != nil {
		if page.info.Empty || page.Size == 0 {
			return artifact.Errorf(artifact.CodeInvalid, "the page %q is empty", c.entry).
				WithHint("Write something in it, and check that it has been saved.")
		}
		if err := c.limits.CheckPage(c.entry, page.info.Size); err != nil {
			return err
		}
		own, p.Manifest.Capabilities = page.info.Title, page.info.Capabilities
	}
	p.Manifest.Title = cmp.Or(artifact.CleanTitle(p.options.Title), p.pulled.title(), defaultTitle(own, c.entry, p.place.folder))
	p.LeftOut = c.stillLeftOut()
	if len(p.files) == 0 {
		return artifact.Errorf(artifact.CodeInvalid, "there is nothing to publish in %q (%d left out)", p.place.folder, len(p.LeftOut)).
			WithHint("Dotfiles, keys, node_modules and what git ignores are sent only if --file names them.")
	}
	if err := p.Manifest.Check(artifact.KindPage); err != nil {
		return err
	}
	p.notes = slices.Concat(c.warnings, c.linkWarnings(p.Manifest), p.readBlocks())
	for _, out := range p.LeftOut {
		p.notes = append(p.notes, artifact.Warning{
			Code: WarnLeftOut, File: out.Path, Message: fmt.Sprintf("left out %q: %s", out.Path, out.Reason),
		})
	}
	for _, f := range p.files {
		p.Uses = p.Uses.With(f.info.Uses)
	}
	p.Warnings = p.warnings(p.options.AllowCDN)
	return nil
}

// readBlocks notes whether any page asks a decision, and warns of the decisions and data that the server will pass over.
func (p *Plan) readBlocks() []artifact.Warning {
	var blocks []render.Block
	for _, f := range p.files {
		blocks = append(blocks, f.info.Blocks...)
	}
	p.Manifest.Capabilities.Decisions = p.Manifest.Capabilities.Decisions || render.Asks(blocks)
	_, malformed := render.Decisions(blocks)
	_, invalid := pagedata.Read(blocks)
	return append(malformed, invalid...)
}

// defaultTitle is the title of a version that was given none.
func defaultTitle(own, entry, folder string) string {
	return cmp.Or(artifact.CleanTitle(own), artifact.CleanTitle(entry), artifact.CleanTitle(filepath.Base(folder)), "Untitled")
}

// warnings adds to the plan's notes what a server with that list of hosts will block.
func (p *Plan) warnings(allowCDN []string) []artifact.Warning {
	all := []artifact.Warning{}
	for _, f := range p.files {
		all = append(all, f.info.Warnings...)
		if len(f.info.Refs) > 0 {
			all = append(all, csp.Check(f.Path, f.info.Refs, p.Manifest.Capabilities, allowCDN)...)
		}
	}
	return append(all, p.notes...)
}

// Close releases the plan's hold on its folders.
func (p *Plan) Close() error { return p.set.Close() }

// Sources returns the absolute paths of the files that the plan read, and of the folders that it listed.
func (p *Plan) Sources() []string {
	paths := slices.Clone(p.seen.folders)
	for _, f := range p.pins() {
		paths = append(paths, f.Real)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func (p *Plan) pins() []*pin.File {
	pins := make([]*pin.File, 0, len(p.files))
	for _, f := range p.files {
		if f.pinned != nil {
			pins = append(pins, f.pinned)
		}
	}
	return pins
}
