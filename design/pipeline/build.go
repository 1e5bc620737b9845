package pipeline

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/design"
	"github.com/offprint-dev/offprint/design/bundle"
	"github.com/offprint-dev/offprint/design/config"
	"github.com/offprint-dev/offprint/design/discover"
	"github.com/offprint-dev/offprint/design/override"
	"github.com/offprint-dev/offprint/design/props"
	"github.com/offprint-dev/offprint/design/sheets"
	"github.com/offprint-dev/offprint/design/validate"
)

// built is all that comes from the repo without a browser or a server.
type built struct {
	*bundle.Output
	system   *design.System
	warnings []artifact.Warning
	// documents waits for the props, which capture does not need.
	documents func() (*documents, error)
}

// documents is the build with its sheets, validated.
type documents struct {
	props    map[string]design.Doc
	files    design.Files
	listing  []artifact.File
	errors   []design.Problem
	warnings []artifact.Warning
}

func (r *run) build(ctx context.Context) (*built, error) {
	b, cache := &built{}, config.CacheDir(r.Dir)
	err := r.stage(StageDiscover, func() (err error) {
		if err := override.Check(r.Dir, r.config.Overrides); err != nil {
			return err
		}
		b.system, b.warnings, err = discover.Find(ctx, discover.Options{Dir: r.Dir, Config: r.config, Package: r.Package, CacheDir: cache, Gate: gate(r.Scope)})
		if err != nil && usesReact(r.Dir) {
			if cause := uninstalled(r.Dir, artifact.AsError(err).Code); cause != nil {
				return cause
			}
		}
		r.noSystem = artifact.Is(err, artifact.CodeNotFound)
		return err
	})
	if err != nil {
		return nil, err
	}
	extracted := start(r, func() (*documents, error) {
		d := &documents{}
		return d, r.stage(StageProps, func() (err error) {
			if slices.Contains(r.config.Overrides, override.Props) {
				d.props, err = props.Override(ctx, r.Dir, b.system)
			} else {
				d.props, d.warnings, err = props.Extract(ctx, b.system, cache)
			}
			return err
		})
	})
	err = r.stage(StageBuild, func() (err error) {
		b.Output, err = bundle.Build(ctx, bundle.Options{System: b.system, CacheDir: cache})
		if err != nil || b.failed() {
			return cmp.Or(uninstalled(filepath.Join(b.system.Workspace, b.system.Dir), artifact.CodeNotOK), err)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	b.documents = start(r, func() (*documents, error) {
		listing := list(b.Files)
		d, err := extracted()
		if err != nil {
			return nil, err
		}
		return d, r.stage(StageValidate, func() error { return r.document(b, d, listing) })
	})
	return b, nil
}

// document adds the sheets to the bundle's files, which listing describes, and validates the whole.
func (r *run) document(b *built, d *documents, listing []artifact.File) error {
	file := filepath.Join(r.Dir, conventionsPath)
	if err := b.system.Gate.Check(file); err != nil {
		return err
	}
	conventions, err := config.ReadText(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	// Git may check the file out with either line ending.
	conventions = []byte(strings.ReplaceAll(string(conventions), "\r\n", "\n"))
	d.files = sheets.Write(b.system, d.props, b.Tokens, b.Exports, conventions)
	d.listing = sorted(append(listing, list(d.files)...))
	maps.Copy(d.files, b.Files)
	if b.Problem != nil {
		// What validation would say follows from this.
		d.errors = []design.Problem{*b.Problem}
		return nil
	}
	problems, warnings := validate.Check(b.system, d.files, conventions)
	d.errors, d.warnings = problems, append(d.warnings, warnings...)
	return nil
}

// unsaid leaves out the bundler's warnings about URLs that validation has reported too.
func (d *documents) unsaid(warnings []artifact.Warning) []artifact.Warning {
	return slices.DeleteFunc(slices.Clone(warnings), func(w artifact.Warning) bool {
		url, ok := strings.CutSuffix(strings.TrimPrefix(w.Message, "url("), ") names no file")
		return ok && (slices.ContainsFunc(d.errors, func(p design.Problem) bool { return strings.Contains(p.Message, " "+url+" ") }) ||
			slices.ContainsFunc(d.warnings, func(w artifact.Warning) bool { return strings.Contains(w.Message, " "+url+" ") }))
	})
}

// version is a project's content, ready to send.
type version struct {
	manifest *artifact.Manifest
	sidecar  design.Sidecar
	// files holds all but the screenshots.
	files design.Files
}

// assemble adds the shots to the documents. A project that has a title keeps it.
func (b *built) assemble(d *documents, shots []design.Record, title string) (*version, error) {
	v := &version{files: maps.Clone(d.files), sidecar: design.Sidecar{Content: design.Listing(d.listing), Docs: map[string]artifact.Digest{}, Shots: shots}}
	v.manifest = &artifact.Manifest{
		Entry: design.ReadmePath, Title: cmp.Or(title, artifact.CleanTitle(b.system.Name), "Design system"), Files: slices.Clone(d.listing),
	}
	for _, c := range b.system.Components {
		var own []artifact.File
		for _, ext := range []string{".d.ts", ".json", ".md"} {
			f, _ := v.manifest.Find(design.ComponentPath(c.Name, ext))
			own = append(own, f)
		}
		v.sidecar.Docs[c.Name] = design.Listing(own)
	}
	for _, r := range shots {
		if r.Screenshot != nil {
			v.manifest.Files = append(v.manifest.Files, r.Screenshot.File())
		}
	}
	catalog, err := json.Marshal(design.NewCatalog(b.system, d.props, shots))
	if err != nil {
		return nil, err
	}
	v.add(design.CatalogPath, catalog)
	v.add(design.SidecarPath, v.sidecar.Encode(v.manifest.Files))
	return v, v.check()
}

func (v *version) add(path string, data []byte) {
	v.files[path], v.manifest.Files = data, sorted(append(v.manifest.Files, entry(path, data)))
}

func (v *version) check() error {
	err := v.manifest.Check(artifact.KindDesign)
	if err != nil {
		return artifact.AsError(err).WithHint(slimHint)
	}
	return nil
}

const slimHint = "Leave out stories with `exclude` in " + config.Path + ", use fewer viewports and themes, or take files out of the static folders."

// checkRoom refuses before the capture what could not be stored after it.
func (b *built) checkRoom(shots int) error {
	const filesPerComponent = 3
	if files, limit := len(b.Files)+filesPerComponent*len(b.system.Components)+shots, artifact.KindDesign.Limits().Files; files > limit {
		return artifact.Errorf(artifact.CodeLimit, "the project would have %d files, %d of them screenshots; the limit is %d", files, shots, limit).WithHint(slimHint)
	}
	return nil
}

func entry(path string, data []byte) artifact.File {
	return artifact.File{Path: path, Size: int64(len(data)), Type: cmp.Or(artifact.TypeByName(path), artifact.TypeBinary), Digest: artifact.Sum(data)}
}

// list hashes files on every core.
func list(files design.Files) []artifact.File {
	paths := slices.Collect(maps.Keys(files))
	listing := make([]artifact.File, len(paths))
	var hashers sync.WaitGroup
	cores := runtime.GOMAXPROCS(0)
	for first := range cores {
		hashers.Go(func() {
			for i := first; i < len(paths); i += cores {
				listing[i] = entry(paths[i], files[paths[i]])
			}
		})
	}
	hashers.Wait()
	return listing
}

func sorted(files []artifact.File) []artifact.File {
	(&artifact.Manifest{Files: files}).Sort()
	return files
}
