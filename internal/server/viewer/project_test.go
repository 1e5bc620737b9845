package viewer_test

import (
	"bytes"
	"encoding/json"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"strings"
	"testing"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/design"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/testserver"
)

// markup stands for a repo's text. If it were ever parsed, the page would hold an element with this id.
const markup = `<b id="parsed">bold</b>`

// project is a design project's files, made by hand.
type project struct {
	t       *testing.T
	files   map[string]string
	catalog design.Catalog
}

func newProject(t *testing.T) *project {
	return &project{t: t, files: map[string]string{
		design.ReadmePath:    "# House rules\n",
		"previews/page.html": `<!doctype html><h1></h1><script>document.querySelector("h1").textContent = location.search</script>`,
	}}
}

func (p *project) write(path string, value any) {
	data, err := json.Marshal(value)
	assert.OK(p.t, err)
	p.files[path] = string(data)
}

// image stores a screenshot of a bar, 20 pixels high, with a margin of 10.
func (p *project) image(width int) *design.Image {
	canvas := image.NewRGBA(image.Rect(0, 0, width+20, 40))
	draw.Draw(canvas, canvas.Bounds(), image.White, image.Point{}, draw.Src)
	draw.Draw(canvas, image.Rect(10, 10, width+10, 30), image.NewUniform(color.RGBA{B: 200, A: 255}), image.Point{}, draw.Src)
	var data bytes.Buffer
	assert.OK(p.t, png.Encode(&data, canvas))
	sum := artifact.Sum(data.Bytes())
	path := design.ScreenshotsDir + sum.String() + ".png"
	p.files[path] = data.String()
	return &design.Image{Path: path, Width: width + 20, Height: 40, Look: design.Look{Pixels: sum}}
}

func shot(id string, image *design.Image) design.Shot {
	preview, variant, _ := strings.Cut(id, "@")
	return design.Shot{
		ID: id, Name: preview, Variant: variant, Status: design.OK, Image: image,
		Live: "previews/page.html?id=" + id, Width: 320, Dark: variant == "dark",
	}
}

func (p *project) add(title string, shots ...design.Shot) {
	name := title[strings.LastIndex(title, "/")+1:]
	p.catalog.Components = append(p.catalog.Components, design.Entry{Name: name, Title: title, Description: markup, Shots: shots})
	p.write(design.CatalogPath, p.catalog)
}

// publish makes the project's next version, or a proposal if it holds a review.
func (p *project) publish(s *testserver.Server, id string) api.Published {
	p.t.Helper()
	in := testserver.Input(design.ReadmePath, p.files)
	in.Kind, in.Force, in.SignIn, in.Artifact = artifact.KindDesign, true, true, id
	if id == "" {
		in.Key = artifact.NewID()
	}
	if _, in.Propose = p.files[design.ReviewPath]; in.Propose {
		in.Source = &api.Source{Commit: "abc", Branch: "wider"}
	}
	published, err := client.Call(p.t.Context(), s.Client, api.Publish, in)
	assert.OK(p.t, err)
	return published
}

// forms is a small system with one of everything.
func forms(t *testing.T, buttonWidth int) *project {
	p := newProject(t)
	p.add("Forms/Button", shot("primary", p.image(buttonWidth)), shot("primary@dark", p.image(61)), shot("Détail", p.image(62)))
	p.add("Forms/Select", design.Shot{ID: "open", Name: markup, Status: design.Error, Problem: &design.Problem{Message: markup, File: "select.tsx", Line: 7}})
	p.add("Portal", design.Shot{ID: "portal", Name: "Default", Status: design.NeedsPreview, Problem: &design.Problem{Message: "needs a Root"}})
	p.write(design.ComponentPath("Button", ".json"), design.Doc{Props: []design.Prop{{Name: "tone", Type: `"calm" | "loud"`, Required: true, Description: markup}}})
	p.files[design.ComponentPath("Button", ".md")] = "# Button\n\n" + markup
	p.files[design.ComponentPath("Button", ".d.ts")] = "export declare const Button: FC"
	p.write(design.TokensPath, []design.Token{
		{Name: "--brand", Value: "var(--blue)", Kind: "color"},
		{Name: "--blue", Value: "#0000c8", Kind: "color", Themes: map[string]string{".dark": markup}},
		{Name: "--loop", Value: "var(--loop) var(--loop)", Kind: "size"},
	})
	return p
}
