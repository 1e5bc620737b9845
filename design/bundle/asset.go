package bundle

import (
	"encoding/base64"
	"fmt"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/offprint-dev/offprint/artifact"
)

// asset is a font, an image or another file that code refers to by URL.
type asset struct {
	// url is relative to the pages and to the bundle alike, and digests the data.
	url  string
	data []byte
}

func newAsset(name string, data []byte) *asset {
	ext := filepath.Ext(name)
	return &asset{url: "assets/" + slug(strings.TrimSuffix(filepath.Base(name), ext)) + "-" + short(artifact.Sum(data)) + "." + slug(ext), data: data}
}

// slug makes a name safe in any URL and file system.
func slug(name string) string {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	if len(words) == 0 {
		return "file"
	}
	return fmt.Sprintf("%.40s", strings.Join(words, "-"))
}

// content reads a file that is published as it is, but for the line ends that git may have given it.
func (b *builder) content(file string) ([]byte, error) {
	data, err := b.disk.read(file)
	if mediaType := artifact.TypeByName(file); artifact.IsText(mediaType) || strings.HasSuffix(mediaType, "xml") {
		data = unixLines(data)
	}
	return data, err
}

func (b *builder) asset(file string) (*asset, error) {
	return try(&b.assets, file, func() (*asset, error) {
		data, err := b.content(file)
		return newAsset(file, data), err
	})
}

// assetURL returns an expression for the URL of the module's own file.
func (m *module) assetURL() (string, error) {
	a, err := m.b.asset(m.path)
	if err != nil {
		return "", err
	}
	if m.has("inline") {
		return literal("data:" + artifact.TypeByName(m.path) + ";base64," + base64.StdEncoding.EncodeToString(a.data)), nil
	}
	m.assets = []*asset{a}
	return "__offprint.url(" + literal(a.url) + ")", nil
}

func (m *module) readAsset() error {
	url, err := m.assetURL()
	m.script = plainScript("module.exports=" + url + ";")
	return err
}

// readSVG follows the conventions of SVGR's plugins: with a query the default export is a component,
// and without one it is the URL, beside a ReactComponent.
func (m *module) readSVG() error {
	tools := m.b.tools
	asComponent := m.has("react") || m.has("svgr") || m.has("component")
	if !asComponent && (m.pkg != nil || !tools.svgrByDefault()) {
		return m.readAsset()
	}
	text, err := m.b.disk.text(m.path)
	if err != nil {
		return err
	}
	made, err := tools.run(toolRequest{Tool: "svgr", File: m.path, Text: text})
	if err != nil {
		return err
	}
	m.source.loader, m.source.text = api.LoaderJSX, made.Text
	if asComponent || tools.svgrReplacesURL() {
		m.source.text += "\nexport default SvgComponent;"
		return nil
	}
	url, err := m.assetURL()
	m.source.text += "\nexport default " + url + ";"
	return err
}
