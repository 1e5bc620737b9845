package publish

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/artifact/pin"
	"github.com/offprint-dev/offprint/artifact/render"
	"github.com/offprint-dev/offprint/artifact/scope"
)

// resolve returns the published path that a local reference in the file names.
func resolve(file artifact.File, ref render.Ref) (published string, escaped, ok bool) {
	from := file.Path
	if file.Type == artifact.TypeJavaScript && ref.FromPage {
		from = path.Base(from) // taking the script's page to be at the top
	}
	published, escaped, ok = render.Resolve(from, ref.URL)
	return published, escaped, ok && published != "" && !strings.HasPrefix(published, artifact.Reserved+"/")
}

// addEmbeds adds the local files that s embeds.
func (c *collector) addEmbeds(s *source) error {
	done := map[string]bool{}
	for _, ref := range s.info.Refs {
		published, escaped, ok := resolve(s.File, ref)
		if !ok || !ref.Embeds() || done[ref.URL] {
			continue
		}
		done[ref.URL] = true
		if ref.Module && artifact.IsPage(s.Type) && slices.Contains([]string{".jsx", ".ts", ".tsx"}, path.Ext(published)) {
			c.warn(WarnNotBuilt, s.Path, ref.Line, "%q is source code that a browser cannot run; build the project and publish its output, such as dist", ref.URL)
		}
		if err := c.addEmbed(s, ref, published, escaped); err != nil {
			return err
		}
		if len(c.files) > maxWalkFiles {
			return c.limits.Check(c.entry, c.listing())
		}
	}
	return nil
}

func (c *collector) addEmbed(s *source, ref render.Ref, published string, escaped bool) error {
	have := c.byPath[published]
	if have != nil && (have.named || have.remoteOnly() || !escaped) {
		return nil
	}
	why := "was not found"
	for _, file := range c.places(s, ref, published, escaped) {
		f, reason, err := c.findEmbed(file)
		switch {
		case isOutside(err):
			why = pin.ErrOutside.Error()
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return err
		case reason != "":
			if errors.Is(c.options.admit(file), scope.ErrDenied) {
				c.leave(published, false, reasonDenied)
				c.warn(WarnMissing, s.Path, ref.Line, "%q is embedded but %s", ref.URL, reasonDenied)
				return nil
			}
			if c.exists(file) {
				c.leave(published, false, reason)
				c.warn(WarnMissing, s.Path, ref.Line, "%q is embedded but left out (%s); name it with --file to send it", ref.URL, reason)
				return nil
			}
		case f.Info.IsDir():
			if index := c.indexOf(f); index != nil {
				return c.claim(path.Join(published, index.Info.Name()), index)
			}
		default:
			return c.claim(spelledAs(published, f.Path), f)
		}
	}
	if have == nil {
		c.warn(WarnMissing, s.Path, ref.Line, "%q is embedded but %s", ref.URL, why)
	}
	return nil
}

// places lists where an embedded file may be, the likeliest first.
func (c *collector) places(s *source, ref render.Ref, published string, escaped bool) []string {
	var places []string
	holder := s.pinned.Path
	if s.Type == artifact.TypeJavaScript && ref.FromPage {
		holder = c.place.own(path.Base(s.Path))
	}
	if (escaped || s.pinned.Path != c.place.own(s.Path)) && !strings.HasPrefix(strings.TrimSpace(ref.URL), "/") {
		// Where the URL leads on disk, from the file that holds it.
		disk := filepath.VolumeName(holder) + string(filepath.Separator)
		from, _ := pin.Under(disk, holder)
		if literal, _, ok := render.Resolve(from, ref.URL); ok {
			places = append(places, filepath.Join(disk, literal))
		}
	}
	if c.root != "" {
		places = append(places, filepath.Join(c.root, published))
	}
	return append(places, c.place.own(published))
}

// findEmbed pins a file, or says why it is left out.
func (c *collector) findEmbed(file string) (f *pin.File, reason string, err error) {
	top := c.place.folder
	if _, ok := pin.Under(c.root, file); ok && c.root != "" {
		top = c.root
	}
	if reason := c.hidden(top, file, false); reason != "" {
		return nil, reason, nil
	}
	switch f, err = c.find(file); {
	case errors.Is(err, scope.ErrDenied):
		return nil, reasonDenied, nil
	case err != nil:
		return nil, "", err
	}
	return f, c.hiddenTarget(top, f), nil
}

// indexOf returns the page that a frame shows when it names a folder, or nil.
func (c *collector) indexOf(folder *pin.File) *pin.File {
	f, reason, err := c.findEmbed(filepath.Join(folder.Path, "index.html"))
	if err != nil || reason != "" || f.Info.IsDir() {
		return nil
	}
	return f
}

// claim adds f, unless the same bytes are already published at that path.
func (c *collector) claim(published string, f *pin.File) error {
	have := c.byPath[published]
	if have == nil && !isASCII(published) {
		// Some disks find one file under either spelling.
		for _, s := range c.files {
			if s.pinned != nil && os.SameFile(s.pinned.Info, f.Info) && norm.NFC.String(s.Path) == norm.NFC.String(published) {
				have = s
			}
		}
	}
	switch {
	case have == nil:
		return c.add(&source{pinned: f}, published)
	case have.named || have.pinned == nil || os.SameFile(have.pinned.Info, f.Info) || sameBytes(have.pinned, f):
		return nil
	}
	return artifact.Errorf(artifact.CodeInvalid, "a browser would ask for both %q and %q as %q", have.pinned.Path, f.Path, published).
		WithHint("Rename one of them, or publish the folder that holds both.")
}

func sameBytes(a, b *pin.File) bool {
	if a.Info.Size() != b.Info.Size() || a.Info.Size() > artifact.KindPage.Limits().TextFile {
		return false
	}
	first, errA := a.Read(nil)
	second, errB := b.Read(nil)
	return errA == nil && errB == nil && bytes.Equal(first, second)
}

// embedded returns the paths that publishing the entry alone would find in
// its own folder, given the references in each file.
func embedded(m *artifact.Manifest, refs map[string][]render.Ref) map[string]bool {
	found, climbed := map[string]bool{}, []string{}
	var visit func(published string)
	visit = func(published string) {
		f, ok := m.Find(published)
		if !ok || found[f.Path] {
			return
		}
		found[f.Path] = true
		for _, ref := range refs[f.Path] {
			if next, escaped, ok := resolve(f, ref); ok && escaped {
				climbed = append(climbed, next)
			} else if ok && ref.Embeds() {
				visit(next)
			}
		}
	}
	visit(m.Entry)
	for _, published := range climbed {
		delete(found, published)
	}
	return found
}
