package publish

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/offprint-dev/offprint/artifact/pin"
)

func isASCII(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r > unicode.MaxASCII })
}

// spelledAs gives a published path the accents of the file on disk, as a walk of the folder would.
func spelledAs(published, file string) string {
	segments := strings.Split(filepath.ToSlash(file), "/")
	tail := strings.Join(segments[max(0, len(segments)-1-strings.Count(published, "/")):], "/")
	if norm.NFC.String(tail) == norm.NFC.String(published) {
		return tail
	}
	return published
}

// find pins the file at an absolute path, however the disk composes its accents.
func (c *collector) find(file string) (*pin.File, error) {
	if err := c.options.admit(file); err != nil {
		return nil, err
	}
	if _, root := c.set.Rel(file); root >= 0 {
		c.seen.files = append(c.seen.files, file)
	}
	f, err := c.set.Find(file)
	if errors.Is(err, fs.ErrNotExist) && !isASCII(file) {
		f, err = c.set.Find(c.onDisk(file))
	}
	if err == nil && f.Real != file {
		c.seen.files = append(c.seen.files, f.Real)
	}
	return f, err
}

func (c *collector) onDisk(file string) string {
	if rel, root := c.set.Rel(file); root < 0 || isASCII(rel) {
		return file
	}
	folder, name := c.onDisk(filepath.Dir(file)), filepath.Base(file)
	if c.listings == nil {
		c.listings = map[string]map[string]string{}
	}
	if c.listings[folder] == nil {
		c.listings[folder] = map[string]string{}
		_ = c.set.List(folder, func(e pin.Entry) error { // a folder that cannot be listed has no match
			c.listings[folder][norm.NFC.String(e.Name())] = e.Name()
			return nil
		})
	}
	if found, ok := c.listings[folder][norm.NFC.String(name)]; ok {
		name = found
	}
	return filepath.Join(folder, name)
}
